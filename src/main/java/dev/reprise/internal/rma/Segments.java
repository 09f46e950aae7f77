package dev.reprise.internal.rma;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.reprise.api.Datatype;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** What a window asks of the user's segments. */
final class Segments {
    private static final Thread STRANGER = Thread.ofVirtual().unstarted(() -> {});

    private Segments() {}

    static void checkReadable(String name, MemorySegment memory) {
        checkState(memory.scope().isAlive(), "the arena of the %s is closed", name);
        checkState(memory.isAccessibleBy(Thread.currentThread()), "the %s is confined to another thread", name);
    }

    static void checkWritable(String name, MemorySegment memory) {
        checkReadable(name, memory);
        checkArgument(!memory.isReadOnly(), "the %s is read-only, and must be writable", name);
    }

    static boolean isConfined(MemorySegment memory) {
        return !memory.isAccessibleBy(STRANGER);
    }

    static boolean overlap(MemorySegment one, MemorySegment other) {
        return one.asOverlappingSlice(other).isPresent();
    }

    /** New memory that holds integers of a type. */
    static MemorySegment ofIntegers(Datatype type, long... values) {
        checkArgument(type.isIntegral(), "%s is not an integer type; getAccumulate takes every type", type);
        MemorySegment memory = MemorySegment.ofArray(new byte[values.length * type.byteSize()]);
        for (int i = 0; i < values.length; i++) {
            long at = (long) i * type.byteSize();
            switch (type) {
                case BYTE -> memory.set(JAVA_BYTE, at, (byte) values[i]);
                case SHORT -> memory.set(ValueLayout.JAVA_SHORT_UNALIGNED, at, (short) values[i]);
                case INT -> memory.set(JAVA_INT_UNALIGNED, at, (int) values[i]);
                default -> memory.set(JAVA_LONG_UNALIGNED, at, values[i]);
            }
            checkArgument(integerAt(memory, at, type) == values[i], "%s does not fit in a %s", values[i], type);
        }
        return memory;
    }

    static long integerAt(MemorySegment memory, long at, Datatype type) {
        return switch (type) {
            case BYTE -> memory.get(JAVA_BYTE, at);
            case SHORT -> memory.get(ValueLayout.JAVA_SHORT_UNALIGNED, at);
            case INT -> memory.get(JAVA_INT_UNALIGNED, at);
            default -> memory.get(JAVA_LONG_UNALIGNED, at);
        };
    }
}

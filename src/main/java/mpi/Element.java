package mpi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A kind of value. An object counts as one byte, so that offsets into its array can be reckoned like any other. */
enum Element {
    BYTE(1, byte.class, dev.reprise.api.Datatype.BYTE),
    CHAR(2, char.class, null),
    SHORT(2, short.class, dev.reprise.api.Datatype.SHORT),
    BOOLEAN(1, boolean.class, null),
    INT(4, int.class, dev.reprise.api.Datatype.INT),
    LONG(8, long.class, dev.reprise.api.Datatype.LONG),
    FLOAT(4, float.class, dev.reprise.api.Datatype.FLOAT),
    DOUBLE(8, double.class, dev.reprise.api.Datatype.DOUBLE),
    OBJECT(1, Object.class, null);

    final int bytes;
    final Class<?> javaType;

    /** Reprise's own, if it has one. */
    final dev.reprise.api.@Nullable Datatype own;

    Element(int bytes, Class<?> javaType, dev.reprise.api.@Nullable Datatype own) {
        this.bytes = bytes;
        this.javaType = javaType;
        this.own = own;
    }

    /** MPJ Express's number for it. */
    int mpjCode() {
        return switch (this) {
            case BYTE -> 1;
            case CHAR -> 2;
            case SHORT -> 3;
            case BOOLEAN -> 4;
            case INT -> 5;
            case LONG -> 6;
            case FLOAT -> 7;
            case DOUBLE -> 8;
            case OBJECT -> 12;
        };
    }

    boolean isFloating() {
        return this == FLOAT || this == DOUBLE;
    }

    /** The bits of a value, widened as its type is. */
    long read(MemorySegment memory, long at) {
        return switch (bytes) {
            case 1 -> memory.get(JAVA_BYTE, at);
            case 2 -> this == CHAR ? memory.get(JAVA_CHAR_UNALIGNED, at) : memory.get(JAVA_SHORT_UNALIGNED, at);
            case 4 -> memory.get(JAVA_INT_UNALIGNED, at);
            default -> memory.get(JAVA_LONG_UNALIGNED, at);
        };
    }

    void write(MemorySegment memory, long at, long bits) {
        switch (bytes) {
            case 1 -> memory.set(JAVA_BYTE, at, (byte) bits);
            case 2 -> memory.set(JAVA_SHORT_UNALIGNED, at, (short) bits);
            case 4 -> memory.set(JAVA_INT_UNALIGNED, at, (int) bits);
            default -> memory.set(JAVA_LONG_UNALIGNED, at, bits);
        }
    }

    /** Only for a floating kind. */
    double toDouble(long bits) {
        return this == FLOAT ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    }

    long toBits(double value) {
        return this == FLOAT ? Float.floatToIntBits((float) value) : Double.doubleToLongBits(value);
    }

    /** Reverses the bytes of each value. */
    void swap(MemorySegment memory, long at, long length) {
        for (long next = at; bytes > 1 && next + bytes <= at + length; next += bytes) {
            write(memory, next, Long.reverseBytes(read(memory, next)) >> (Long.SIZE - Byte.SIZE * bytes));
        }
    }
}

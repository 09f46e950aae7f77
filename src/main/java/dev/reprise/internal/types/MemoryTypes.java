package dev.reprise.internal.types;

import dev.reprise.api.Datatype;
import dev.reprise.internal.jit.Boundary;
import java.lang.foreign.MemorySegment;
import java.util.Locale;

/** The one rule for which datatypes a piece of memory may be used as. */
public final class MemoryTypes {
    // A segment's class tells the type of its array. Asking for the array allocates, and fails if it is read-only.
    private static final Class<?> BYTES = MemorySegment.ofArray(new byte[0]).getClass();
    private static final Class<?> INTS = MemorySegment.ofArray(new int[0]).getClass();
    private static final Class<?> LONGS = MemorySegment.ofArray(new long[0]).getClass();
    private static final Class<?> FLOATS = MemorySegment.ofArray(new float[0]).getClass();
    private static final Class<?> DOUBLES = MemorySegment.ofArray(new double[0]).getClass();

    private MemoryTypes() {}

    /** What {@code allocate} or its array says that it holds, and {@code BYTE} if nothing says. */
    public static Datatype of(MemorySegment memory) {
        if (memory.isNative()) {
            return AllocatedTypes.at(memory.address());
        }
        Class<?> kind = memory.getClass();
        if (kind == DOUBLES) {
            return Datatype.DOUBLE;
        } else if (kind == FLOATS) {
            return Datatype.FLOAT;
        } else if (kind == LONGS) {
            return Datatype.LONG;
        } else if (kind == INTS) {
            return Datatype.INT;
        }
        return kind == BYTES ? Datatype.BYTE : Datatype.SHORT;
    }

    /** Bytes fit anything. Java has no 16-bit float but the bits in a short, so shorts may be used as those. */
    public static boolean fits(Datatype held, Datatype used) {
        return held == used
                || held == Datatype.BYTE
                || used == Datatype.BYTE
                || (held == Datatype.SHORT && used.byteSize() == Short.BYTES);
    }

    /** Throws if a buffer holds another type, or is a slice that begins inside one of its elements. */
    public static void check(String name, MemorySegment memory, Datatype used) {
        if (used == Datatype.BYTE || memory.byteSize() == 0) {
            return;
        }
        Datatype held = of(memory);
        // An allocation begins on a multiple of every size, and an array's address counts from its first element.
        if (!fits(held, used) || (memory.address() & (held.byteSize() - 1)) != 0) {
            throw refusal(name, memory, held, used);
        }
    }

    @Boundary
    private static IllegalArgumentException refusal(String name, MemorySegment memory, Datatype held, Datatype used) {
        if (fits(held, used)) {
            return new IllegalArgumentException(
                    "the %s buffer is misaligned: it begins at byte %d of a %s element; a slice's offset counts bytes"
                            .formatted(name, memory.address() % held.byteSize(), held));
        }
        String origin = memory.isNative()
                ? "was allocated as " + held
                : "is a " + held.name().toLowerCase(Locale.ROOT) + "[]";
        return new IllegalArgumentException(
                "the %s buffer %s, which contradicts the datatype %s; only memory of BYTE may hold any type"
                        .formatted(name, origin, used));
    }
}

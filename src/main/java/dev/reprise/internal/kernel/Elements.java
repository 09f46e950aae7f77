package dev.reprise.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.reprise.internal.memory.NativeAccess;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The bits of elements that lie in an array, or at an address. Callers give the kind and the element's size as
 * constants, so that the JIT keeps one line of each method.
 */
final class Elements {
    private Elements() {}

    /** Null for a segment that is read-only, or a range that begins inside an element. A raw one yields itself. */
    static @Nullable Object arrayOf(SegmentKind kind, MemorySegment segment, long at, long bytes, int size) {
        if (kind.isRaw()) {
            return segment;
        }
        MemorySegment pinned = kind.pin(segment);
        Objects.checkFromIndexSize(at, bytes, pinned.byteSize());
        return (pinned.address() + at) % size == 0 ? pinned.heapBase().orElse(null) : null;
    }

    /** The index in the array, or the address. */
    static long startOf(SegmentKind kind, MemorySegment segment, long at, int size) {
        return kind.isRaw() ? at : (kind.pin(segment).address() + at) / size;
    }

    static long get(SegmentKind kind, Object array, long start, int i, int size) {
        Class<?> element = kind.element();
        int index = (int) start + i;
        if (element == null) {
            return getRaw(start + (long) i * size, size);
        } else if (element == double.class) {
            return Double.doubleToRawLongBits(((double[]) array)[index]);
        } else if (element == float.class) {
            return Float.floatToRawIntBits(((float[]) array)[index]);
        } else if (element == long.class) {
            return ((long[]) array)[index];
        } else if (element == int.class) {
            return ((int[]) array)[index];
        }
        return element == short.class ? ((short[]) array)[index] : ((byte[]) array)[index];
    }

    static void set(SegmentKind kind, Object array, long start, int i, int size, long bits) {
        Class<?> element = kind.element();
        int index = (int) start + i;
        if (element == null) {
            setRaw(start + (long) i * size, size, bits);
        } else if (element == double.class) {
            ((double[]) array)[index] = Double.longBitsToDouble(bits);
        } else if (element == float.class) {
            ((float[]) array)[index] = Float.intBitsToFloat((int) bits);
        } else if (element == long.class) {
            ((long[]) array)[index] = bits;
        } else if (element == int.class) {
            ((int[]) array)[index] = (int) bits;
        } else if (element == short.class) {
            ((short[]) array)[index] = (short) bits;
        } else {
            ((byte[]) array)[index] = (byte) bits;
        }
    }

    private static long getRaw(long address, int size) {
        return switch (size) {
            case Long.BYTES -> NativeAccess.ALL.get(JAVA_LONG_UNALIGNED, address);
            case Integer.BYTES -> NativeAccess.ALL.get(JAVA_INT_UNALIGNED, address);
            case Short.BYTES -> NativeAccess.ALL.get(JAVA_SHORT_UNALIGNED, address);
            default -> NativeAccess.ALL.get(JAVA_BYTE, address);
        };
    }

    private static void setRaw(long address, int size, long bits) {
        switch (size) {
            case Long.BYTES -> NativeAccess.ALL.set(JAVA_LONG_UNALIGNED, address, bits);
            case Integer.BYTES -> NativeAccess.ALL.set(JAVA_INT_UNALIGNED, address, (int) bits);
            case Short.BYTES -> NativeAccess.ALL.set(JAVA_SHORT_UNALIGNED, address, (short) bits);
            default -> NativeAccess.ALL.set(JAVA_BYTE, address, (byte) bits);
        }
    }
}

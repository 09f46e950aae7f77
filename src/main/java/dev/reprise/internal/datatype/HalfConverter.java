package dev.reprise.internal.datatype;

import dev.reprise.api.Datatype;
import dev.reprise.internal.kernel.Halves;
import java.lang.foreign.MemorySegment;

/**
 * One piece of a buffer, both as 16-bit floats and as floats. Arrays that stay in the nearest cache let one plain loop
 * convert for every kind of memory.
 */
final class HalfConverter {
    final MemorySegment halves;
    final MemorySegment floats;
    private final Datatype type;
    private final short[] halfArray;
    private final float[] floatArray;

    /** Here and below, bytes are those of the 16-bit form. */
    HalfConverter(Datatype type, long bytes) {
        this.type = type;
        halfArray = new short[(int) bytes / Short.BYTES];
        floatArray = new float[halfArray.length];
        halves = MemorySegment.ofArray(halfArray);
        floats = MemorySegment.ofArray(floatArray);
    }

    void widen(long bytes) {
        Halves.widen(type, halfArray, floatArray, (int) bytes / Short.BYTES);
    }

    void narrow(long bytes) {
        Halves.narrow(type, floatArray, halfArray, (int) bytes / Short.BYTES);
    }
}

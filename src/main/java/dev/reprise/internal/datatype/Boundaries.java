package dev.reprise.internal.datatype;

import java.util.Arrays;

/** Where each of some tensors begins and ends, if they are packed one after the other. */
public final class Boundaries {
    /** Those of a single run of any length. */
    public static final Boundaries NONE = new Boundaries(new long[] {0, Long.MAX_VALUE});

    /** The position of each tensor, and at last that of the end. */
    private final long[] starts;

    private Boundaries(long[] starts) {
        this.starts = starts;
    }

    /** No length is 0. */
    public static Boundaries of(long[] lengths) {
        long[] starts = new long[lengths.length + 1];
        for (int i = 0; i < lengths.length; i++) {
            starts[i + 1] = starts[i] + lengths[i];
        }
        return new Boundaries(starts);
    }

    /** The tensor that holds a position. */
    public int indexAt(long position) {
        int found = Arrays.binarySearch(starts, position);
        return found >= 0 ? found : -found - 2;
    }

    public long start(int index) {
        return starts[index];
    }

    public long end(int index) {
        return starts[index + 1];
    }
}

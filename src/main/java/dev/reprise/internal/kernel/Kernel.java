package dev.reprise.internal.kernel;

import java.lang.foreign.MemorySegment;

/**
 * One operation on one datatype. Lengths are multiples of the operation's width, and nothing need be aligned. The
 * result may be exactly an operand, and otherwise overlaps neither. A kernel is used by one thread at a time.
 */
public interface Kernel {
    /** From here on it pays to hold allocated memory, whose loop needs no checks and is the one that plans warm. */
    long LEAST_PINNED_BYTES = 512;

    /** Combines memory whose lifetime Reprise controls, by address. */
    void combine(long left, long right, long out, long bytes);

    /**
     * Combines any memory, with checked access. A segment may be {@code NativeAccess.ALL}, with an address as its
     * offset.
     */
    void combine(
            MemorySegment left,
            long leftOffset,
            MemorySegment right,
            long rightOffset,
            MemorySegment out,
            long outOffset,
            long bytes);
}

package dev.reprise.internal.transport.shm;

import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.Link;

/**
 * Frames from one rank to one other. With a single writer, a rank that dies in mid-write blocks nobody else.
 *
 * <pre>
 *   0     head: how many bytes the reader has consumed
 *   128   records, each beginning on a cache line and never wrapping
 *   then  the {@link SharedSlots} that the writer begins with
 *
 *   record:   | stamp: 32 | length, or PADDING: 32 | the frame ... |
 * </pre>
 *
 * The stamp tells a record from those of earlier laps, so the reader writes nothing here but the head.
 */
record Ring(long address, int capacity) {
    static final int LINE = NativeAccess.LINE;
    static final int HEADER = Long.BYTES;

    /** As a record's length, says that the rest of this lap is unused. */
    static final int PADDING = -1;

    static int bytes(int capacity) {
        return NativeAccess.LINE_PAIR + capacity + SharedSlots.EACH * slotBytes(capacity);
    }

    int frameLimit() {
        return frameLimit(capacity);
    }

    /** Returns the largest frame. Several fit the ring at once, so that both ends of a stream work in parallel. */
    private static int frameLimit(int capacity) {
        return Math.max(Link.LEAST_FRAME_LIMIT, capacity / 8 + 2 * LINE);
    }

    private static int slotBytes(int capacity) {
        return (int) NativeAccess.align(HEADER + frameLimit(capacity), NativeAccess.LINE_PAIR);
    }

    long slot(int index) {
        return address + NativeAccess.LINE_PAIR + capacity + (long) index * slotBytes(capacity);
    }

    long head() {
        return address;
    }

    long recordAt(long position) {
        return address + NativeAccess.LINE_PAIR + (position & (capacity - 1));
    }

    long restOfLap(long position) {
        return capacity - (position & (capacity - 1));
    }

    static long header(long position, int length) {
        return (long) stamp(position) << 32 | Integer.toUnsignedLong(length);
    }

    static boolean isWritten(long header, long position) {
        return (int) (header >>> 32) == stamp(position);
    }

    static long recordBytes(int length) {
        return NativeAccess.align(HEADER + length, LINE);
    }

    /** Returns the stamp of a position. It is never 0, so zeroed memory does not pass for a record. */
    private static int stamp(long position) {
        return (int) (position >>> 5) | 1;
    }
}

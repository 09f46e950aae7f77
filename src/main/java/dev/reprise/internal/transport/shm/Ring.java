package dev.reprise.internal.transport.shm;

import dev.reprise.internal.memory.NativeAccess;

/**
 * Messages from one rank to one other. With a single writer, a rank that dies in mid-write blocks nobody else.
 *
 * <pre>
 *  0     head: how many bytes the reader has consumed
 *  128   records, each on a cache line of its own and never wrapping; a long message takes several
 *
 *  record:  | message length: 32 | length of this part: 24 | kind: 8 | the part ... |
 * </pre>
 *
 * The reader zeroes the first word of each line that it consumes, so any other value there is a whole record.
 */
record Ring(long address) {
    static final int CAPACITY = 64 << 10;
    static final int BYTES = NativeAccess.LINE_PAIR + CAPACITY;
    static final int LINE = 64;
    static final int HEADER = Long.BYTES;
    static final int CONTROL = 1;
    static final int ACTIVE = 2;

    long head() {
        return address;
    }

    long recordAt(long position) {
        return address + NativeAccess.LINE_PAIR + (position & (CAPACITY - 1));
    }

    static long header(int messageLength, int partLength, int kind) {
        return (long) messageLength << 32 | (long) partLength << 8 | kind;
    }

    static int messageLength(long header) {
        return (int) (header >>> 32);
    }

    static int partLength(long header) {
        return (int) header >>> 8;
    }

    static int kind(long header) {
        return (int) header & 0xFF;
    }

    static long recordBytes(int partLength) {
        return NativeAccess.align(HEADER + partLength, LINE);
    }
}

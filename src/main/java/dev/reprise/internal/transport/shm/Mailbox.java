package dev.reprise.internal.transport.shm;

import dev.reprise.internal.memory.NativeAccess;

/**
 * The slab through which a rank is reached before any plan exists.
 *
 * <pre>
 *  0      pulse                      written by the owner's heartbeat thread
 *  128    verdict on rank 0, 1, ...  written by the owner while it joins: could it map that rank's mailbox?
 *  page   ring from rank 0           see {@link Ring}; backed by pages only for ranks of this host
 *         ring from rank 1, ...
 * </pre>
 */
record Mailbox(long address, int ranks) {
    static final long UNDECIDED = 0;
    static final long MAPPED = 1;
    static final long OUT_OF_REACH = 2;

    private static final int PAGE = 4096;

    static long headerBytes(int ranks) {
        return NativeAccess.align(NativeAccess.LINE_PAIR + (long) ranks * Long.BYTES, PAGE);
    }

    static long ringOffset(int ranks, int sender) {
        return headerBytes(ranks) + (long) sender * Ring.BYTES;
    }

    long pulse() {
        return address;
    }

    long verdictOn(int rank) {
        return address + NativeAccess.LINE_PAIR + (long) rank * Long.BYTES;
    }

    Ring ringFrom(int sender) {
        return new Ring(address + ringOffset(ranks, sender));
    }
}

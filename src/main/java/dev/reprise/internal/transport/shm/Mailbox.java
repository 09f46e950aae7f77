package dev.reprise.internal.transport.shm;

import dev.reprise.internal.memory.NativeAccess;

/**
 * The slab through which a rank is reached before any plan exists.
 *
 * <pre>
 *   0     pulse          written by the owner's heartbeat thread
 *   128   rings opened   how many ranks have opened a ring to the owner; each adds 1
 *   256   doorbell      see {@link Doorbell}
 *   384   for each rank: verdict   written by the owner as it joins: whether it could map that rank's mailbox
 *                        opened    written by that rank, once its ring to the owner exists
 *                        severed   written by the owner, once it has given up on that rank
 *   page  for each rank: the {@link Ring} to it, backed by pages from its first use
 * </pre>
 */
record Mailbox(long address, int ranks) {
    static final long UNDECIDED = 0;
    static final long MAPPED = 1;
    static final long OUT_OF_REACH = 2;

    private static final int PAGE = 4096;
    private static final int BYTES_PER_RANK = 3 * Long.BYTES;

    static long headerBytes(int ranks) {
        return NativeAccess.align(3 * NativeAccess.LINE_PAIR + (long) ranks * BYTES_PER_RANK, PAGE);
    }

    static long ringOffset(int ranks, int receiver) {
        return headerBytes(ranks) + (long) receiver * Ring.bytes(ringCapacity(ranks));
    }

    /** Returns the capacity of each ring. It is smaller in a large job, where a rank may have many rings. */
    static int ringCapacity(int ranks) {
        return Math.clamp(Integer.highestOneBit((4 << 20) / ranks), 64 << 10, 256 << 10);
    }

    long pulse() {
        return address;
    }

    long ringsOpened() {
        return address + NativeAccess.LINE_PAIR;
    }

    Doorbell doorbell() {
        return new Doorbell(address + 2 * NativeAccess.LINE_PAIR);
    }

    long verdictOn(int rank) {
        return address + 3 * NativeAccess.LINE_PAIR + (long) rank * BYTES_PER_RANK;
    }

    long openedBy(int rank) {
        return verdictOn(rank) + Long.BYTES;
    }

    long severed(int rank) {
        return verdictOn(rank) + 2 * Long.BYTES;
    }

    Ring ringTo(int receiver) {
        return new Ring(address + ringOffset(ranks, receiver), ringCapacity(ranks));
    }
}

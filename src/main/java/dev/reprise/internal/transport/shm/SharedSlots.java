package dev.reprise.internal.transport.shm;

import dev.reprise.internal.memory.NativeAccess;

/**
 * One end of the slots that two ranks write in turn, beside their {@link Ring}s. Whoever has read a frame from a slot
 * holds that slot, and answers in it. Its lines are then in the writer's cache already, where a ring's must first be
 * taken back from the reader: an exchange waits for one trip between the cores instead of two.
 *
 * <p>Each rank begins with {@link #EACH}, and uses what it holds in the order in which it got them. So both know
 * which slot is next. A rank that holds none writes its ring.
 *
 * <pre>
 *   slot:   | the writer's side: 2 | its ring's tail, in lines: 30 | length: 32 | the frame ... |
 * </pre>
 *
 * The tail puts the frame in order among those of the ring.
 */
final class SharedSlots {
    /** How many slots each rank starts with. With two, a rank that is one frame ahead of its peer still holds one. */
    static final int EACH = 2;

    private static final int SIDE_SHIFT = 30;

    /** The addresses of the slots that this rank starts with, and then of those that the peer starts with. */
    private final long[] slots = new long[2 * EACH];

    private final int ownSide;
    private final int peerSide;
    private int written;
    private int read;
    private int length;

    SharedSlots(Ring outgoing, Ring incoming, boolean lowerRank) {
        for (int i = 0; i < EACH; i++) {
            slots[i] = outgoing.slot(i);
            slots[EACH + i] = incoming.slot(i);
        }
        ownSide = lowerRank ? 1 : 2;
        peerSide = lowerRank ? 2 : 1;
    }

    /** Returns the address at which to write a frame, or 0 if this rank holds no slot. */
    long claim() {
        return written - read < EACH ? slotOf(written) + Ring.HEADER : 0;
    }

    void commit(long tail, int bytes) {
        // Release: pairs with the acquire in peek. It also keeps the reads of the slot's last frame before the peer's
        // next write.
        NativeAccess.setRelease(slotOf(written++), (long) stamp(ownSide, tail) << 32 | bytes);
    }

    /** Returns the address of the slot frame that precedes the ring's record at {@code head}, or 0 if there is none. */
    long peek(long head) {
        if (read - written == EACH) {
            return 0; // The peer holds no slot.
        }
        long slot = slotOf(read + EACH);
        // Acquire: pairs with the release in commit.
        long header = NativeAccess.getAcquire(slot);
        length = (int) header;
        return (int) (header >>> 32) == stamp(peerSide, head) ? slot + Ring.HEADER : 0;
    }

    /** The length of the frame that {@link #peek} has found. */
    int length() {
        return length;
    }

    void consume() {
        read++;
    }

    private long slotOf(int turn) {
        return slots[turn & (2 * EACH - 1)];
    }

    private static int stamp(int side, long position) {
        return (side << SIDE_SHIFT) | ((int) (position >>> 6) & ((1 << SIDE_SHIFT) - 1));
    }
}

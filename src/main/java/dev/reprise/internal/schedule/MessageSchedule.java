package dev.reprise.internal.schedule;

import org.jspecify.annotations.Nullable;

/**
 * One rank's part in a collective, as messages. It holds no address, so it serves every call of the same shape. In each
 * round all sends are posted, then the lanes run side by side, and the round ends when they and the sends have.
 *
 * @param sources the peers that send to this rank, ascending
 * @param firstSlots for each source, the slot of its first message; its later ones follow. One more ends the last
 * @param scratchBytes or {@link #SIZE_OF_INPUT}
 * @param partners all peers that it sends to or receives from
 */
public record MessageSchedule(Pass[] rounds, int[] sources, int[] firstSlots, long scratchBytes, int[] partners) {
    public static final long SIZE_OF_INPUT = -1;

    /** The slot of a move that needs no message. */
    public static final int LOCAL = -1;

    public int slots() {
        return firstSlots[sources.length];
    }

    /** One round. */
    public record Pass(Post[] sends, Move[][] lanes) {}

    /**
     * A send.
     *
     * @param atOnce its data must be copied before the lanes run, since one of them overwrites it
     * @param reduced it is the result of the reduction that awaits it, which then only copies
     */
    public record Post(int peer, Ref source, boolean atOnce, boolean reduced) {
        Post(int peer, Ref source) {
            this(peer, source, false, false);
        }
    }

    /**
     * A copy of {@code left}, or if it {@code reduces}, a reduction. An operand that is null is the message in its
     * slot.
     */
    public record Move(
            int peer,
            int slot,
            boolean reduces,
            @Nullable Ref left,
            @Nullable Ref right,
            Ref result) {

        /** Such a move is a lane of its own, and may be done twice. */
        public boolean isLocalCopy() {
            return slot == LOCAL && !reduces;
        }
    }

    /**
     * Some bytes of a buffer.
     *
     * @param block a rank, for that block of the call's, wherever it lies; or {@link #WHOLE} or {@link #FIXED}. The
     * scratch has the blocks of the input
     */
    public record Ref(Area.Kind area, int block, long offset, long bytes) {
        /** The offset and the bytes say where. */
        public static final int FIXED = -1;

        /** All of the buffer, however long it is in this call. */
        public static final int WHOLE = -2;

        static final Ref NOTHING = new Ref(Area.Kind.SCRATCH, FIXED, 0, 0);

        static Ref of(Area.Kind area, int block) {
            return new Ref(area, block, 0, 0);
        }
    }
}

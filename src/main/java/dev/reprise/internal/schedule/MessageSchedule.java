package dev.reprise.internal.schedule;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part in a collective, as messages. It holds no address, so it serves every call of the same shape.
 *
 * <p>Its instructions begin in order, and only a {@link Wait} waits. So a round is its sends, its moves, and a wait for
 * all of them.
 *
 * @param scratchBytes or {@link #SIZE_OF_INPUT}
 * @param partners all peers that it sends to or receives from
 */
public record MessageSchedule(List<Instruction> instructions, long scratchBytes, int[] partners) {
    public static final long SIZE_OF_INPUT = -1;

    /** The peer of a move that needs no message. */
    public static final int LOCAL = -1;

    /** What a rank does next. */
    public sealed interface Instruction {}

    /**
     * A send.
     *
     * @param eager whether its data is copied as it is posted, if that fits a frame
     */
    public record Post(int peer, Ref source, boolean eager, Share share) implements Instruction {}

    /**
     * A copy of {@code left}, or if it {@code reduces}, a reduction. An operand that is null is a message from the
     * peer.
     *
     * @param sequence which of that peer's messages, from 0
     * @param counted whether the message's balance is added to what this rank has heard
     */
    public record Move(
            int peer,
            int sequence,
            boolean counted,
            boolean reduces,
            @Nullable Ref left,
            @Nullable Ref right,
            Ref result)
            implements Instruction {}

    /** Waits for the messages that the moves so far need. */
    public enum Wait implements Instruction {
        /** Within a round, a rank must not wait for its sends: its peers may take them only at a later move. */
        RECEIVES,

        /** At the end of a round it waits for both, since the next round may overwrite what was sent. */
        ROUND
    }

    /**
     * The balance that a message carries. Each rank has a hash of the counts that it sends, less those that it expects.
     * The ranks' counts agree if the sum of these is 0.
     */
    public enum Share {
        OWN,
        HEARD,
        OWN_AND_HEARD
    }

    /**
     * Some bytes of a buffer.
     *
     * @param block a rank, for that block of the call's, wherever it lies; an edge of an exchange; or {@link #WHOLE} or
     *     {@link #FIXED}. The scratch has the blocks of the input
     */
    public record Ref(Area.Kind area, int block, long offset, long bytes) {
        /** The offset and the bytes say where. */
        public static final int FIXED = -1;

        /** All of the buffer, however long it is in this call. */
        public static final int WHOLE = -2;

        /** The data of a message that only shows that its sender has made the call. */
        public static final Ref NOTHING = new Ref(Area.Kind.SCRATCH, FIXED, 0, 0);

        /** A record's own {@code equals} is linked at its first call, which would add 20 ms to every job. */
        public boolean isNothing() {
            return area == NOTHING.area && block == FIXED && offset == 0 && bytes == 0;
        }

        static Ref of(Area.Kind area, int block) {
            return new Ref(area, block, 0, 0);
        }
    }
}

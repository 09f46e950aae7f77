package dev.reprise.internal.transport;

import java.lang.foreign.MemorySegment;

/**
 * Frames to one peer, which arrive whole and in order at its {@link MessageHandler}. A frame is written in place: each
 * successful {@link #claim} is followed by a {@link #commit}, with no call on any transport between.
 *
 * <p>A link that may have to send a frame again keeps it, and a long stream of kept frames leaves the cache. So a
 * sender may <em>lend</em> the array from which it has filled a frame, and the link keeps that in the frame's place.
 */
public interface Link {
    /** Every link takes frames of this size: 16 KiB of data and a header. */
    int LEAST_FRAME_LIMIT = (16 << 10) + 128;

    /** Stands for a loan that was not taken. Later loans have higher numbers. */
    long NO_LOAN = 0;

    int frameLimit();

    /**
     * Where to write a frame, or 0 if there is no room now. Dials if need be. After a sever there may never be room.
     */
    long claim(int bytes);

    /** Whether the next frame would cost less if one of the peer's were read first. */
    default boolean favoursAnswer() {
        return false;
    }

    /** Sends the claimed frame. */
    void commit();

    /**
     * Sends the claimed frame, which ends in a copy of these bytes of an array, and offers the array as a loan. If that
     * is taken, the bytes must not change until the peer has answered the frame, or the loan {@link #isReturned}.
     */
    default long commitLending(MemorySegment array, long offset, int bytes) {
        commit();
        return NO_LOAN;
    }

    /** Whether a loan and all before it are over. If not, the link ends them as soon as it has nothing else to do. */
    default boolean isReturned(long loan) {
        return true;
    }

    /** Ends all loans now, at the cost of a copy. */
    default void recallLoans() {}
}

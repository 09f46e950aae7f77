package dev.reprise.internal.transport;

import java.lang.foreign.MemorySegment;

/**
 * Frames to one peer, which arrive whole and in order at its {@link MessageHandler}. A frame is written in place: each
 * successful {@link #claim} is followed by a {@link #commit}, with no call on any transport between.
 *
 * <p>A link that may have to send a frame again keeps it, and a long stream of kept frames leaves the cache. So a
 * sender may <em>lend</em> the memory from which it has filled a frame, and the link keeps that in the frame's place.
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
     * Sends the claimed frame, which ends in a copy of these bytes, and offers them as a loan. If that is taken, any
     * thread may read them until the loan is over, and they must not change until the peer has read the frame.
     */
    default long commitLending(MemorySegment source, long offset, int bytes) {
        commit();
        return NO_LOAN;
    }

    /** Has the link copy a loan and all before it once it has nothing else to do. Returns whether they are over. */
    default boolean askBack(long loan) {
        return true;
    }

    /** Ends a loan and all before it, because the peer has answered its frame. */
    default void onAnswered(long loan) {}

    /** Ends all loans, by copying them. */
    default void recallLoans() {}
}

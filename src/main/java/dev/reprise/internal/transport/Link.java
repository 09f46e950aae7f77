package dev.reprise.internal.transport;

/**
 * Frames to one peer, which arrive whole and in order at its {@link MessageHandler}. A frame is written in place: each
 * successful {@link #claim} is followed by a {@link #commit}, with no call on any transport between.
 */
public interface Link {
    /** Every link takes frames of this size: 16 KiB of data and a header. */
    int LEAST_FRAME_LIMIT = (16 << 10) + 128;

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
}

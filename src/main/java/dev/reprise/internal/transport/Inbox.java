package dev.reprise.internal.transport;

/** The frames from one peer, for a caller that reads them where they lie instead of polling for them. */
public interface Inbox {

    /** The next frame, or 0 if none has arrived. It stays there, for a poll too, until it is consumed. */
    long peek();

    /** The length of the frame that {@link #peek} has found. */
    int length();

    void consume();
}

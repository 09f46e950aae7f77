package dev.reprise.internal.progress;

/** A transport's way to tell a rank that sleeps that a poll would now find something. */
public interface EventSource {
    /**
     * Makes the next event end {@link #awaitEvent}. Called under the lock. Returns whether an event that is just
     * happening could be missed.
     */
    boolean arm();

    /** Blocks until an event, which disarms it. Called by one thread, without the lock. It may return early. */
    void awaitEvent();

    /** Ends the current {@link #awaitEvent}, or else the next. Any thread may call it. */
    void interrupt();
}

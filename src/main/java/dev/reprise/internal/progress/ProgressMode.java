package dev.reprise.internal.progress;

/** What the progress thread does while it has no work. */
public enum ProgressMode {
    /** It only ticks, so that failures and closes get through. */
    OFF,
    /** It sleeps until a peer or a large call wakes it. */
    WAKE,
    /** It keeps polling. */
    SPIN
}

package dev.reprise.internal.transport;

/** What a transport can find out about the process of a peer that has been given up on. */
public enum Liveness {
    /** Its system says that the process is gone. */
    EXITED,

    /** It lives, or its system does not answer. */
    UNKNOWN,

    /** The answer is not there yet. */
    BEING_CHECKED
}

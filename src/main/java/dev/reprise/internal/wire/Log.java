package dev.reprise.internal.wire;

/**
 * Reprise's logger. Finding it starts the JDK's logging, which is slow, so that waits until there is something to say.
 */
public final class Log {
    private Log() {}

    public static System.Logger get() {
        return System.getLogger("dev.reprise");
    }
}

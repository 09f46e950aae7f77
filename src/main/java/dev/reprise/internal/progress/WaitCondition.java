package dev.reprise.internal.progress;

/** What a caller waits for. */
public interface WaitCondition {
    /** Called under the lock. */
    boolean isReached();

    /** False if only mapped memory stands between now and the goal, so that most polls can skip the transports. */
    default boolean needsTransports() {
        return true;
    }
}

package dev.reprise.internal.progress;

/** What a caller waits for. */
public interface WaitCondition {
    /** Called under the lock. */
    boolean isReached();

    /** False if only mapped memory stands between now and the goal, so that most polls can skip the transports. */
    default boolean needsTransports() {
        return true;
    }

    /** Tries to get there with no poll, at the beginning of a wait. Called under the lock, while it is not reached. */
    default boolean tryWithoutPolls() {
        return false;
    }
}

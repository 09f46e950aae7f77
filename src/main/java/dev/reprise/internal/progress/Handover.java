package dev.reprise.internal.progress;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Gives a large call to the progress thread when its caller goes away. Waking that thread costs a caller who comes
 * straight back its core for a while, which more than doubles the time of a 1 MiB replay. So each call is taken to
 * do what the last one did. All of it is a hint.
 */
public final class Handover {
    /** A smaller call is over before the thread is awake. */
    public static final long LEAST_BYTES = 512 << 10;

    private static final long LEAST_ABSENCE_NANOS = 20_000;

    private volatile @Nullable Thread helper;
    private volatile boolean callerStaysAway = true;
    private volatile boolean requested;

    /** When a large call returned that has not been waited for yet, or 0. */
    private volatile long leftAt;

    /** Whether {@link #leave} would call on the thread now. */
    public boolean isExpected() {
        return callerStaysAway && helper != null;
    }

    /** A call on so many bytes returns unfinished. Called after the unlock, so that the thread finds the lock free. */
    public void leave(long bytes) {
        if (bytes >= LEAST_BYTES) {
            if (isExpected()) {
                // Pairs with takeRequest. If the thread is not asleep yet, the permit ends its next sleep at once.
                requested = true;
                LockSupport.unpark(helper);
            }
            leftAt = System.nanoTime();
        }
    }

    /** A caller tests or waits. */
    void comeBack() {
        long left = leftAt;
        if (left != 0) {
            leftAt = 0;
            callerStaysAway = System.nanoTime() - left > LEAST_ABSENCE_NANOS;
        }
    }

    void helpWith(Thread progressThread) {
        helper = progressThread;
    }

    /** Whether a call has been handed over since the last time. The thread polls afterwards, so none is missed. */
    boolean takeRequest() {
        boolean was = requested;
        if (was) {
            requested = false;
        }
        return was;
    }
}

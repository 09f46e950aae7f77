package dev.reprise.internal.progress;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Gives a large call to the progress thread when its caller goes away. Waking that thread costs a caller who comes
 * straight back some microseconds, so each call is taken to do what the last one did. All of it is a hint.
 */
public final class Handover {
    /** A smaller call is over before the thread is awake. */
    public static final long LEAST_BYTES = 512 << 10;

    private static final long LEAST_ABSENCE_NANOS = 20_000;

    /** A thread that polls so soon is not woken: that costs the caller up to 20 microseconds, and gains little. */
    static final long SOON_NANOS = 100_000;

    private volatile @Nullable Thread helper;
    private volatile boolean callerStaysAway = true;
    private volatile boolean requested;

    /** When a large call returned that has not been waited for yet, or 0. */
    private volatile long leftAt;

    /** When the thread's last sleep ends. */
    private volatile long wakesAt = System.nanoTime();

    /** Whether {@link #leave} would call on the thread now. */
    public boolean isExpected() {
        return callerStaysAway && helper != null;
    }

    /** A call on so many bytes returns unfinished. Called after the unlock, so that the thread finds the lock free. */
    public void leave(long bytes) {
        if (bytes >= LEAST_BYTES) {
            long now = System.nanoTime();
            if (isExpected()) {
                leftAt = 0;
                // Pairs with maySleep: either this sees the thread's sleep, or the thread sees the request.
                requested = true;
                if (wakesAt - now > SOON_NANOS) {
                    LockSupport.unpark(helper);
                    now = System.nanoTime();
                }
            }
            leftAt = now;
        }
    }

    /** The thread is about to sleep until then. It must not if a call has been handed over meanwhile. */
    boolean maySleep(long until) {
        // Pairs with leave.
        wakesAt = until;
        return !requested;
    }

    /** A caller tests or waits. */
    void comeBack() {
        long left = leftAt;
        if (left != 0) {
            leftAt = 0;
            callerStaysAway = System.nanoTime() - left > LEAST_ABSENCE_NANOS;
        }
    }

    /** Whether the caller who woke the thread has yet to return. */
    boolean isCallerInside() {
        return leftAt == 0;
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

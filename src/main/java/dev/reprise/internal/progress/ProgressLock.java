package dev.reprise.internal.progress;

import static com.google.common.base.Preconditions.checkState;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A lock that is held for one poll at a time. Unlocking is a plain store, so no caller ever pays to wake another. */
final class ProgressLock {
    private static final int SPINS = 64;
    private static final int YIELDS = 256;
    private static final long PARK_NANOS = 100_000;
    /** A thread id, or 0. A VarHandle would cost the JIT far more, in every caller. */
    private final AtomicLong owner = new AtomicLong();

    /** Threads that want the lock. A poller that sees one stands back, or it could keep the lock for good. */
    private final AtomicInteger contenders = new AtomicInteger();

    boolean tryLock() {
        // Acquire: pairs with the release in unlock.
        return owner.compareAndSet(0, Thread.currentThread().threadId());
    }

    void lock() {
        if (!tryLock()) {
            contend();
        }
    }

    void unlock() {
        // Release: pairs with the acquire in tryLock.
        owner.setRelease(0);
    }

    boolean isContended() {
        return contenders.get() > 0;
    }

    private void contend() {
        checkState(
                owner.get() != Thread.currentThread().threadId(), "an operation or an algorithm may not call Reprise");
        contenders.incrementAndGet();
        for (long attempt = 0; owner.get() != 0 || !tryLock(); attempt++) {
            if (attempt < SPINS) {
                Thread.onSpinWait();
            } else if (attempt < SPINS + YIELDS) {
                IdleStrategy.yieldCore();
            } else {
                IdleStrategy.park(PARK_NANOS);
            }
        }
        contenders.decrementAndGet();
    }
}

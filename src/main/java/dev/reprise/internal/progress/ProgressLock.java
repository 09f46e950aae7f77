package dev.reprise.internal.progress;

import static com.google.common.base.Preconditions.checkState;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;

/** A lock that is held for one poll at a time. Unlocking is a plain store, so no caller ever pays to wake another. */
final class ProgressLock {
    private static final int SPINS = 64;
    private static final int YIELDS = 256;
    private static final long PARK_NANOS = 100_000;
    private static final VarHandle OWNER;

    static {
        try {
            OWNER = MethodHandles.lookup().findVarHandle(ProgressLock.class, "owner", long.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    /** A thread id, or 0. */
    private volatile long owner;

    /** Threads that want the lock. A poller that sees one stands back, or it could keep the lock for good. */
    private final AtomicInteger contenders = new AtomicInteger();

    boolean tryLock() {
        // Acquire: pairs with the release in unlock.
        return OWNER.compareAndSet(this, 0L, Thread.currentThread().threadId());
    }

    void lock() {
        if (!tryLock()) {
            contend();
        }
    }

    void unlock() {
        // Release: pairs with the acquire in tryLock.
        OWNER.setRelease(this, 0L);
    }

    boolean isContended() {
        return contenders.get() > 0;
    }

    private void contend() {
        checkState(owner != Thread.currentThread().threadId(), "an operation or an algorithm may not call Reprise");
        contenders.incrementAndGet();
        for (long attempt = 0; owner != 0 || !tryLock(); attempt++) {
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

package dev.reprise.internal.progress;

import java.util.function.IntSupplier;

/** The polls of the {@link ProgressThread}, which give way to any caller. One thread uses it. */
public final class BackgroundPoller {
    /** In place of the work done: a caller is inside, and does it all. */
    static final int ATTENDED = -1;

    /** The chores find dead peers, so a caller who always holds the lock may put them off for no longer than this. */
    private static final long OVERDUE_NANOS = 100_000_000;

    private final Progress progress;
    private long lastChores = System.nanoTime();
    private boolean foundActive;
    private boolean leftActive;

    public BackgroundPoller(Progress progress) {
        this.progress = progress;
    }

    /** Runs the chores under the lock, and polls once. Returns the work done, or {@link #ATTENDED}. */
    public int poll(IntSupplier chores) {
        long now = System.nanoTime();
        if (!progress.lockInBackground(now - lastChores > OVERDUE_NANOS)) {
            return ATTENDED;
        }
        lastChores = now;
        try {
            foundActive = progress.hasActiveTask();
            int work = chores.getAsInt();
            if (work > 0) {
                progress.wakeSleepers(); // They may have taken what a caller is waiting for.
            }
            work = progress.callers().arePolling() ? ATTENDED : work + progress.pollAll(false, true);
            leftActive = progress.hasActiveTask();
            return work;
        } finally {
            progress.unlock();
            progress.standBack();
        }
    }

    /** Sleeps until a peer acts. Returns as {@link #poll} does. */
    int sleep(long now, long nanos) {
        return progress.lockInBackground(false)
                ? progress.sleepers().sleep(self -> self.poll(() -> 0), this, now, nanos)
                : ATTENDED;
    }

    /** Whether the last poll began with a task active. */
    boolean hasFoundWork() {
        return foundActive;
    }

    /** Whether the last poll left a task active. */
    boolean hasLeftWork() {
        return leftActive;
    }
}

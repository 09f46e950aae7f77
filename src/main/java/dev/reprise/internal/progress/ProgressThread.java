package dev.reprise.internal.progress;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;

/**
 * The thread that advances a rank while no caller does. It always ticks, so that the hot path never has to wake it: a
 * futex call costs more than a small replay. Heartbeats have a thread of their own, since this one runs the user's
 * operations.
 */
public final class ProgressThread {
    /** After work it stays awake this long, since the next step usually follows within a round trip. */
    private static final long LINGER_NANOS = 100_000;

    /** The longest that a started plan goes without help, unless the rank had been quiet for much longer. */
    private static final long BRISK_TICK_NANOS = 10_000_000;

    private final Progress progress;
    private final IntSupplier chores;
    private final List<Thread> threads;
    private volatile boolean running = true;

    /** Each tick runs {@code chores} under the lock, if that is free. {@code heartbeat} runs without it. */
    public ProgressThread(int rank, Progress progress, IntSupplier chores, Runnable heartbeat, Duration beatInterval) {
        this.progress = progress;
        this.chores = chores;
        threads = List.of(
                daemon("reprise-progress-" + rank, this::run),
                daemon("reprise-heartbeat-" + rank, () -> beat(heartbeat, beatInterval)));
    }

    public void start() {
        threads.forEach(Thread::start);
    }

    public void stop() {
        running = false;
        threads.forEach(LockSupport::unpark);
        threads.forEach(Uninterruptibles::joinUninterruptibly);
    }

    /** Nobody would miss either thread until the job hung, so the end of one fails the rank. */
    private Thread daemon(String name, Runnable loop) {
        return Thread.ofPlatform()
                .name(name)
                .daemon()
                .uncaughtExceptionHandler((_, escaped) -> progress.report(escaped))
                .unstarted(loop);
    }

    private void beat(Runnable heartbeat, Duration interval) {
        while (running) {
            heartbeat.run();
            IdleStrategy.park(interval.toNanos());
        }
    }

    private void run() {
        long lastWork = System.nanoTime();
        long lastUse = lastWork;
        while (running) {
            int work = progress.pollUnattended(chores);
            long now = System.nanoTime();
            lastUse = progress.wasUsed() || work > 0 ? now : lastUse;
            long tick = Math.max(BRISK_TICK_NANOS, IdleStrategy.parkNanos(now - lastUse));
            if (work > 0) {
                lastWork = now;
            } else if (work < 0) {
                LockSupport.parkNanos(tick);
            } else if (now - lastWork < LINGER_NANOS) {
                IdleStrategy.yieldCore();
            } else {
                LockSupport.parkNanos(Math.min(tick, IdleStrategy.parkNanos(4 * (now - lastWork))));
            }
        }
    }
}

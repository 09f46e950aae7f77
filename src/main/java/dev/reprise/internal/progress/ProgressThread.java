package dev.reprise.internal.progress;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;

/**
 * The thread that advances a rank while no caller does. It asks for wake-ups only once the callers have stayed away,
 * since one costs its sender more than a small replay. Until then, and for what wakes nobody, it ticks. Heartbeats have
 * a thread of their own, since this one runs the user's operations.
 */
public final class ProgressThread {
    /** After work it stays awake this long, since the next step usually follows within a round trip. */
    private static final long LINGER_NANOS = 100_000;

    /** The longest that a started plan goes without help, unless the rank had been quiet for much longer. */
    private static final long BRISK_TICK_NANOS = 10_000_000;

    /** Shorter than a waiting caller's, since a small call may leave it a step to take, and wakes nobody. */
    private static final long LONGEST_TICK_NANOS = 30_000_000;

    private final Progress progress;
    private final BackgroundPoller poller;
    private final ProgressMode mode;
    private final IntSupplier chores;
    private final List<Thread> threads;
    private volatile boolean running = true;

    /** Each tick runs {@code chores} under the lock, if that is free. {@code heartbeat} runs without it. */
    public ProgressThread(
            int rank,
            Progress progress,
            ProgressMode mode,
            IntSupplier chores,
            Runnable heartbeat,
            Duration beatInterval) {
        this.progress = progress;
        this.poller = new BackgroundPoller(progress);
        this.mode = mode;
        this.chores = chores;
        threads = List.of(
                daemon("reprise-progress-" + rank, this::run),
                daemon("reprise-heartbeat-" + rank, () -> beat(heartbeat, beatInterval)));
    }

    public void start() {
        if (mode != ProgressMode.OFF) {
            progress.handover().helpWith(threads.getFirst());
        }
        threads.forEach(Thread::start);
    }

    public void stop() {
        running = false;
        threads.forEach(LockSupport::unpark);
        threads.forEach(Uninterruptibles::joinUninterruptibly);
        progress.sleepers().stop();
    }

    /** Nobody would miss either thread until the job hung, so the end of one fails the rank. */
    private Thread daemon(String name, Runnable loop) {
        return Thread.ofPlatform()
                .name(name)
                .daemon()
                .uncaughtExceptionHandler((_, escaped) -> progress.report(escaped))
                .unstarted(loop);
    }

    /** A broken rank falls silent, so its peers find that out even if it cannot tell them. */
    private void beat(Runnable heartbeat, Duration interval) {
        while (running && !progress.isBroken()) {
            heartbeat.run();
            IdleStrategy.park(interval.toNanos());
        }
    }

    /** It polls while that moves something, lingers for a moment, and then sleeps. */
    private void run() {
        long lastWork = System.nanoTime();
        long lastUse = lastWork;
        long lastHandover = lastWork;
        while (running) {
            boolean handedOver = progress.handover().takeRequest();
            boolean called = progress.callers().takeCalled();
            int work = poller.poll(chores);
            long now = System.nanoTime();
            lastHandover = handedOver ? now : lastHandover;
            lastWork = work > 0 || handedOver ? now : lastWork;
            lastUse = progress.callers().takeBeganWork() || work > 0 ? now : lastUse;
            long tick = Math.clamp(IdleStrategy.parkNanos(now - lastUse), BRISK_TICK_NANOS, LONGEST_TICK_NANOS);
            if (work == BackgroundPoller.ATTENDED) {
                // The handover's own permit may end the first of these parks at once, so time decides.
                boolean soon = mode == ProgressMode.SPIN || now - lastHandover < LINGER_NANOS;
                LockSupport.parkNanos(soon ? LINGER_NANOS : tick);
            } else if (work == 0 && (now - lastWork < LINGER_NANOS || mode == ProgressMode.SPIN)) {
                linger(now - lastWork);
            } else if (work == 0 && sleep(now, Math.min(tick, IdleStrategy.parkNanos(4 * (now - lastWork))), called)) {
                lastWork = System.nanoTime();
            }
        }
    }

    private void linger(long idleNanos) {
        if (idleNanos < LINGER_NANOS && progress.isWorthSpinning()) {
            Thread.onSpinWait(); // After a yield, the program or a compiler would keep the core for milliseconds.
        } else {
            IdleStrategy.yieldCore();
        }
    }

    /** Peers are asked to wake it only if no caller has been inside since its last poll. Returns whether work came. */
    private boolean sleep(long now, long nanos, boolean called) {
        if (called || mode == ProgressMode.OFF) {
            LockSupport.parkNanos(nanos);
            return false;
        }
        return poller.sleep(now, nanos) > 0;
    }
}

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

    /**
     * For so long after a plan or collective that was handed over it only ticks quickly. The caller, who may share its
     * core, is about to return, and then need not wake it for the next one. That wake-up would cost half of a 1 MiB
     * replay.
     */
    private static final long STANDBY_NANOS = 1_000_000;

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

    /** When it last worked on a call that was handed over. */
    private long lastHelp = System.nanoTime() - STANDBY_NANOS;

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

    private void run() {
        long lastWork = System.nanoTime();
        long lastUse = lastWork;
        while (running) {
            boolean handedOver = progress.handover().takeRequest();
            if (handedOver && progress.handover().isCallerInside()) {
                // It has taken the core from the caller, who is on the way out. A yield would not give it back.
                LockSupport.parkNanos(1);
            }
            boolean called = progress.callers().takeCalled();
            int work = poller.poll(chores);
            long now = System.nanoTime();
            lastWork = work > 0 || handedOver ? now : lastWork;
            lastUse = progress.callers().takeBeganWork() || work > 0 ? now : lastUse;
            noteHelp(handedOver, now);
            long tick = Math.clamp(IdleStrategy.parkNanos(now - lastUse), BRISK_TICK_NANOS, LONGEST_TICK_NANOS);
            if (work == BackgroundPoller.ATTENDED) {
                park(now, mode == ProgressMode.SPIN || handedOver ? LINGER_NANOS : tick);
            } else if (work == 0 && rest(now, now - lastWork, tick, called) > 0) {
                lastWork = System.nanoTime();
            }
        }
    }

    /** A message is no task, so nothing tells when it is over, and it needs prompt answers until then. */
    private void noteHelp(boolean handedOver, long now) {
        if (poller.hasFoundWork() && (handedOver || isOnStandby(now))) {
            lastHelp = now;
        } else if (handedOver) {
            lastHelp = now - STANDBY_NANOS;
        }
    }

    private boolean isOnStandby(long now) {
        return now - lastHelp < STANDBY_NANOS;
    }

    /** After a poll that found nothing. Returns the work that it did on waking. */
    private int rest(long now, long idleNanos, long tick, boolean called) {
        long nanos = Math.min(tick, IdleStrategy.parkNanos(4 * idleNanos));
        if (mode == ProgressMode.WAKE && isOnStandby(now) && !poller.hasLeftWork()) {
            park(now, Handover.SOON_NANOS);
        } else if (idleNanos < LINGER_NANOS && progress.isWorthSpinning()) {
            Thread.onSpinWait(); // After a yield, the program or a compiler would keep the core for milliseconds.
        } else if (mode == ProgressMode.SPIN || idleNanos < LINGER_NANOS) {
            IdleStrategy.yieldCore();
        } else if (mode == ProgressMode.OFF || called) {
            park(now, nanos); // Peers are asked to wake it only if no caller has been inside since its last poll.
        } else if (progress.handover().maySleep(now + nanos)) {
            return poller.sleep(now, nanos);
        }
        return 0;
    }

    private void park(long now, long nanos) {
        if (progress.handover().maySleep(now + nanos)) {
            LockSupport.parkNanos(now + nanos - System.nanoTime());
        }
    }
}

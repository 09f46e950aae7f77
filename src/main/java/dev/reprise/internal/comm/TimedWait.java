package dev.reprise.internal.comm;

import dev.reprise.internal.control.Stall;
import dev.reprise.internal.profile.Tallies;
import dev.reprise.internal.profile.Tally;
import dev.reprise.internal.progress.Progress;
import org.jspecify.annotations.Nullable;

/**
 * One wait of a rank that keeps a profile. The engine asks whether it is reached before and after its polls, so the
 * time between two such questions was spent waiting, unless a poll moved something. All runs under the lock.
 *
 * <p>Finding out whom it waits for takes microseconds, so that is sampled. The interval carries over from one wait to
 * the next, so that many short waits are seen as well as one long one.
 */
final class TimedWait implements Pending {
    private static final long SAMPLE_NANOS = 100_000;

    /** In a long wait, the interval grows to the wait so far divided by this. */
    private static final int SAMPLE_DIVISOR = 16;

    private final Pending pending;
    private final Progress progress;
    private final Tallies tallies;

    /** Null until there turns out to be something to wait for. */
    private @Nullable Tally tally;

    private int @Nullable [] lastAwaited;
    private long began;
    private long lastLook;

    TimedWait(Pending pending, Progress progress, Tallies tallies) {
        this.pending = pending;
        this.progress = progress;
        this.tallies = tallies;
    }

    @Override
    public boolean isReached() {
        boolean reached = pending.isReached();
        boolean moved = progress.takeMoved();
        long now = System.nanoTime();
        if (tally != null) {
            tally.addWaiting(moved ? 0 : now - lastLook);
            if (!reached && tally.unassignedNanos() >= Math.max(SAMPLE_NANOS, (now - began) / SAMPLE_DIVISOR)) {
                lastAwaited = pending.awaitedRanks();
                tally.assignTo(lastAwaited);
            }
        } else if (!reached) {
            began = now;
            tally = tallies.of(pending.activity());
            tally.enter(now);
        }
        lastLook = now;
        return reached;
    }

    void end() {
        if (tally != null) {
            tally.leave(lastLook);
            if (lastAwaited != null) {
                tally.assignTo(lastAwaited);
            }
        }
    }

    @Override
    public boolean needsTransports() {
        return pending.needsTransports();
    }

    @Override
    public boolean tryWithoutPolls() {
        return pending.tryWithoutPolls();
    }

    @Override
    public String label() {
        return pending.label();
    }

    @Override
    public Stall stall() {
        return pending.stall();
    }
}

package dev.reprise.internal.comm;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.DeadlineException;
import dev.reprise.internal.control.Control;
import dev.reprise.internal.control.Deadlocks;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.control.Stall;
import dev.reprise.internal.control.StallDiagnostics;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.profile.Tallies;
import dev.reprise.internal.progress.Progress;
import dev.reprise.internal.wire.Log;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Waits on behalf of callers. A wait that lasts asks the ranks that it depends on what they are doing, and says so. */
public final class Waiter {
    public static final long FOREVER = Long.MAX_VALUE;

    /** A shorter wait is nobody's business, and allocates nothing. */
    private static final long BRIEF_NANOS = 20_000_000;

    private static final long LEAST_ANSWER_NANOS = 100_000_000;
    private static final long MOST_ANSWER_NANOS = 500_000_000;

    private final Progress progress;
    private final StallDiagnostics diagnostics;
    private final Deadlocks deadlocks;
    private final long reportNanos;
    private final @Nullable Tallies tallies;

    /** How many requests have been settled, so that a wait for any of many need not look at them in each poll. */
    long settlements;

    public Waiter(Progress progress, Control control, Duration reportAfter) {
        this.progress = progress;
        this.diagnostics = control.diagnostics();
        this.deadlocks = control.deadlocks();
        this.reportNanos = reportAfter.toNanos();
        tallies = control.profiler().tallies();
        if (tallies != null) {
            progress.forgoBriefSpins();
        }
    }

    public static long nanos(Duration limit) {
        checkArgument(!limit.isNegative(), "the limit %s is negative", limit);
        return TimeUnit.NANOSECONDS.convert(limit);
    }

    public Progress progress() {
        return progress;
    }

    /**
     * Returns false if the thread is interrupted first.
     *
     * @throws DeadlineException at the limit
     */
    @Boundary
    public boolean await(Pending pending, long limitNanos) {
        return await(pending, limitNanos, true);
    }

    public void awaitUninterruptibly(Pending pending) {
        await(pending, FOREVER, false);
    }

    @CanIgnoreReturnValue
    private boolean await(Pending pending, long limitNanos, boolean interruptible) {
        if (tallies == null) {
            return reach(pending, limitNanos, interruptible);
        }
        TimedWait timed = new TimedWait(pending, progress, tallies);
        try {
            return reach(timed, limitNanos, interruptible);
        } finally {
            progress.locked(timed::end);
        }
    }

    private boolean reach(Pending pending, long limitNanos, boolean interruptible) {
        Progress.Outcome outcome = progress.await(pending, Math.min(limitNanos, BRIEF_NANOS), interruptible);
        if (outcome == Progress.Outcome.TIMED_OUT) {
            outcome = awaitLong(pending, limitNanos, interruptible);
        }
        return outcome == Progress.Outcome.REACHED;
    }

    private Progress.Outcome awaitLong(Pending pending, long limitNanos, boolean interruptible) {
        long began = System.nanoTime() - Math.min(limitNanos, BRIEF_NANOS);
        String label = progress.lockedGet(pending::label);
        progress.locked(() -> {
            diagnostics.enterWait(label);
            if (limitNanos == FOREVER) {
                deadlocks.enterWait(
                        label,
                        () -> progress.callers().areOneThread() && !pending.isReached() ? pending.stall() : null);
            }
        });
        try {
            for (long until = Math.min(reportNanos, limitNanos); ; until = limitNanos) {
                Progress.Outcome outcome = progress.await(pending, until - (System.nanoTime() - began), interruptible);
                if (outcome != Progress.Outcome.TIMED_OUT) {
                    return outcome;
                }
                String report = investigate(pending, until);
                if (report == null) {
                    return Progress.Outcome.REACHED;
                }
                if (until == limitNanos) {
                    throw new DeadlineException(report);
                }
                Log.get().log(System.Logger.Level.WARNING, report);
            }
        } finally {
            progress.locked(() -> {
                diagnostics.leaveWait(label);
                deadlocks.leaveWait();
            });
        }
    }

    /** Who waits for whom, or null if the wait has ended meanwhile. */
    private @Nullable String investigate(Pending pending, long waitedNanos) {
        Stall stall;
        StallDiagnostics.Inquiry inquiry;
        progress.lock();
        try {
            if (pending.isReached()) {
                return null;
            }
            stall = pending.stall();
            inquiry = diagnostics.ask(stall);
        } finally {
            progress.unlock();
        }
        long patience = Math.clamp(waitedNanos, LEAST_ANSWER_NANOS, MOST_ANSWER_NANOS);
        progress.await(() -> inquiry.isAnswered() || pending.isReached(), patience, true);
        String answers = progress.lockedGet(inquiry::close);
        if (progress.test(pending)) {
            return null;
        }
        Group group = stall.context().group();
        List<Integer> ranks =
                Arrays.stream(stall.awaited()).mapToObj(group::worldRank).toList();
        String wait = "%s: rank %d has waited %s s in %s"
                .formatted(
                        progress.lockedGet(pending::label),
                        group.ownWorldRank(),
                        TimeUnit.NANOSECONDS.toMillis(waitedNanos) / 1000.0,
                        stall.where());
        return ranks.isEmpty() ? wait : wait + ", for ranks " + ranks + ": " + answers;
    }
}

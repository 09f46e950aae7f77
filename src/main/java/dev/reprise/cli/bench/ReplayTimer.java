package dev.reprise.cli.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.RepriseException;
import dev.reprise.api.Sync;
import dev.reprise.internal.config.Values;
import java.time.Duration;
import java.util.Arrays;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * Times replays. Before each one, untimed, the input is rewritten and the ranks meet at a barrier. The result is
 * checked before and after. All ranks make the same calls in the same order.
 *
 * {@snippet :
 * try (ReplayTimer timer = new ReplayTimer(world)) {
 *     timer.warmUp(Trial.of(Kind.ALLREDUCE, 8), Duration.ofSeconds(1));
 *     Trial ring = Trial.of(Kind.ALLREDUCE, 4096).withAlgorithm("ring").withSync(Sync.PSCW);
 *     double micros = timer.measure(ring, Duration.ofMillis(50)).mean();
 * }
 * }
 */
public final class ReplayTimer implements AutoCloseable {
    private static final Pattern CHOICE = Pattern.compile("(?ms)^algorithm: (.+?) \\(.*?^sync: (\\w+)");
    private static final int SETUPS = 5;
    private static final int FEWEST_REPLAYS = 5;
    private static final int BATCH = 100;
    private static final double NANOS_PER_MICRO = 1e3;

    private final Communicator world;
    private final Calls calls;
    private final Plan barrier;
    private final Histogram nanos = new Histogram(Duration.ofHours(1).toNanos(), 3);

    /**
     * How long to measure.
     *
     * @param time about how long the replays take together, where their number is left open
     * @param warmUps the number of untimed replays; by default, they take half as long again
     */
    public record Effort(Duration time, OptionalInt warmUps, OptionalInt replays) {}

    public ReplayTimer(Communicator world) {
        this(world, Calls.PERSISTENT);
    }

    ReplayTimer(Communicator world, Calls calls) {
        this.calls = calls;
        this.world = world;
        this.barrier = world.init(Collective.barrier().withName("bench"));
    }

    /** Replays a trial for about so long, for the sake of the JIT. */
    public void warmUp(Trial trial, Duration time) {
        try (Workload work = new Workload(world, trial, calls);
                Plan plan = planFor(work)) {
            Runnable step = calls.step(world, work.collective(), plan);
            replayFor(time, work, step);
        }
    }

    /** Measures for about so long, after warming up for half as long. */
    public Measurement measure(Trial trial, Duration time) {
        return measure(trial, new Effort(time, OptionalInt.empty(), OptionalInt.empty()));
    }

    /**
     * Measures a trial.
     *
     * @throws IllegalArgumentException if its algorithm cannot apply
     * @throws RepriseException if a result is wrong
     */
    public Measurement measure(Trial trial, Effort effort) {
        try (Workload work = new Workload(world, trial, calls)) {
            double setup = calls == Calls.PERSISTENT ? medianSetupNanos(work) : 0;
            try (Plan plan = planFor(work)) {
                Runnable step = calls.step(world, work.collective(), plan);
                replayAndCheck(work, step);
                long replays = warm(work, step, effort);
                nanos.reset();
                long spent = replay(work, step, replays);
                double mean = most((double) spent / replays);
                double p50 = most((double) nanos.getValueAtPercentile(50));
                double p99 = most((double) nanos.getValueAtPercentile(99));
                work.check();
                replayAndCheck(work, step);

                String explanation = plan == null ? "" : plan.explain();
                Matcher choice = CHOICE.matcher(explanation);
                checkState(plan == null || choice.find(), "no algorithm and sync mode in: %s", explanation);
                return new Measurement(
                        trial.bytes(),
                        plan == null ? calls.toString() : choice.group(1),
                        plan == null ? Sync.AUTO : Values.sync(choice.group(2)),
                        replays,
                        mean / NANOS_PER_MICRO,
                        p50 / NANOS_PER_MICRO,
                        p99 / NANOS_PER_MICRO,
                        most((double) work.bufferBytes()) / mean,
                        most(work.busBytes()) / mean,
                        setup / NANOS_PER_MICRO);
            }
        }
    }

    @Override
    public void close() {
        barrier.close();
    }

    private @Nullable Plan planFor(Workload work) {
        return calls == Calls.PERSISTENT ? world.init(work.collective()) : null;
    }

    private double medianSetupNanos(Workload work) {
        Collective collective = work.collective();
        double[] times = new double[SETUPS];
        for (int i = 0; i < SETUPS; i++) {
            barrier.run();
            long begin = System.nanoTime();
            try (Plan plan = world.init(collective)) {
                plan.setup().await();
                times[i] = most((double) (System.nanoTime() - begin));
            }
        }
        Arrays.sort(times);
        return times[SETUPS / 2];
    }

    /** Returns how many replays to time. */
    private long warm(Workload work, Runnable step, Effort effort) {
        double nanosEach = effort.warmUps().isPresent()
                ? pace(work, step, effort.warmUps().getAsInt())
                : replayFor(effort.time().dividedBy(2), work, step);
        if (effort.replays().isPresent()) {
            return effort.replays().getAsInt();
        }
        return Math.max(FEWEST_REPLAYS, (long) (effort.time().toNanos() / nanosEach));
    }

    /** Returns the pace at the end. */
    @CanIgnoreReturnValue
    private double replayFor(Duration time, Workload work, Runnable step) {
        double left = (double) time.toNanos();
        for (long replays = 1; ; ) {
            double nanosEach = pace(work, step, replays);
            left -= nanosEach * replays;
            if (left < nanosEach) {
                return nanosEach;
            }
            replays = Math.clamp((long) (left / nanosEach), 1, 2 * replays);
        }
    }

    /** The nanoseconds from one replay to the next, untimed work included. With no replay to go by, infinite. */
    private double pace(Workload work, Runnable step, long replays) {
        long begin = System.nanoTime();
        replay(work, step, replays);
        return most(System.nanoTime() - begin + 1.0) / replays;
    }

    private void replayAndCheck(Workload work, Runnable step) {
        work.poison();
        replay(work, step, 1);
        work.check();
    }

    /** Goes in batches, so that the JIT compiles the timed loop as an ordinary method. Returns the time in replays. */
    @CanIgnoreReturnValue
    private long replay(Workload work, Runnable step, long replays) {
        long spent = 0;
        for (long left = replays; left > 0; left -= BATCH) {
            spent += batch(work, step, (int) Math.min(left, BATCH));
        }
        return spent;
    }

    private long batch(Workload work, Runnable step, int replays) {
        long spent = 0;
        for (int i = 0; i < replays; i++) {
            work.rewrite();
            barrier.run();
            long begin = System.nanoTime();
            step.run();
            long time = System.nanoTime() - begin;
            nanos.recordValue(Math.min(time, nanos.getHighestTrackableValue()));
            spent += time;
        }
        return spent;
    }

    private double most(double mine) {
        return world.allreduce(mine, Op.MAX);
    }
}

package dev.reprise.internal.elastic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Checkpoint;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.internal.elastic.SimulatedJob.Process;
import dev.reprise.internal.wire.Hashes;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** {@code -Dsimulation.seeds=1000} runs more seeds, and {@code -Dsimulation.seed=N} begins with another. */
@Timeout(3600)
class SimulatedRecoveryTest {
    private static final int SEEDS = Integer.getInteger("simulation.seeds", 25);
    private static final Logger LOG = Logger.getLogger("dev.reprise");
    private static final int LOSSES = 20;
    private static final int SAMPLES = 12;
    private static final Duration STEP_TIME = Duration.ofMillis(1);

    private long lastStep;
    private long furthestStep;

    /** Each of the thousands of losses would log a warning. */
    @BeforeEach
    void silenceTheLog() {
        LOG.setFilter(_ -> false);
    }

    @AfterEach
    void restoreTheLog() {
        LOG.setFilter(null);
    }

    @Test
    void aSolverWithOwnStateEndsWithTheSameBits() {
        forEachSeed(seed -> {
            int size = 2 + (int) (seed % 5);
            try (SimulatedJob job = new SimulatedJob(size, seed, Solver::new)) {
                Fate fate = new Fate(job, size, true);
                job.run(fate::strike);

                assertThat(fate.losses).isGreaterThanOrEqualTo(LOSSES);
                assertThat(finishers(job)).allSatisfy(process -> {
                    assertThat(process.failure).isNull();
                    assertSolved(process, size);
                });
            }
        });
    }

    @Test
    void aTrainingLoopWithSharedStateEndsWithTheSameBits() {
        forEachSeed(seed -> {
            int size = 2 + (int) (seed % 5);
            try (SimulatedJob job = new SimulatedJob(size, seed, Training::new)) {
                Fate fate = new Fate(job, size, false);
                job.run(fate::strike);

                long weight = 1;
                for (long step = 0; step < lastStep; step++) {
                    weight += gradient(weight, step, 0, 1);
                }
                long[] expected = {weight};
                assertThat(fate.losses).isGreaterThanOrEqualTo(LOSSES);
                assertThat(finishers(job)).allSatisfy(process -> {
                    assertThat(process.failure).isNull();
                    assertThat(((Training) process.program).weight).isEqualTo(expected);
                });
            }
        });
    }

    @Test
    void lossesThatComeTooFastGiveTheRightBitsOrTheSameErrorOnAllRanks() {
        BitSet outcomes = new BitSet();
        forEachSeed(seed -> {
            try (SimulatedJob job = new SimulatedJob(5, seed, Solver::new)) {
                lastStep = 8;
                int first = job.random.nextInt(5);
                long time = job.random.nextLong(40_000_000);
                List<Process> founders = List.copyOf(job.processes());
                for (int rank : new int[] {first, (first + 1) % 5}) {
                    job.timeline.at(time, () -> {
                        founders.get(rank).kill(false);
                        job.startNewcomer(rank);
                    });
                    time += job.random.nextLong(30_000_000);
                }
                job.run(() -> {});

                boolean lost = finishers(job).getFirst().failure != null;
                outcomes.set(lost ? 1 : 0);
                assertThat(finishers(job)).allSatisfy(process -> {
                    if (lost) {
                        assertThat(process.failure).hasMessageContaining("ranks [" + first + "] is lost, and so is");
                    } else {
                        assertThat(process.failure).isNull();
                        assertSolved(process, 5);
                    }
                });
            }
        });
        assertThat(outcomes.cardinality()).as("both outcomes are met").isEqualTo(2);
    }

    @Test
    void theFirstStateIsRankZerosEvenIfThatIsLostAtOnce() {
        forEachSeed(seed -> {
            try (SimulatedJob job = new SimulatedJob(3, seed, Training::new)) {
                lastStep = 1;
                Process first = job.processes().getFirst();
                job.processes().subList(1, 3).forEach(other -> ((Training) other.program).weight[0] = -7);
                job.timeline.at(job.random.nextLong(8_000_000), () -> first.kill(false));
                job.timeline.at(50_000_000, () -> job.startNewcomer(0));
                job.run(() -> {});

                assertThat(finishers(job))
                        .allSatisfy(process -> assertThat(((Training) process.program).weight)
                                .containsExactly(1 + gradient(1, 0, 0, 1)));
            }
        });
    }

    private void forEachSeed(LongConsumer test) {
        long first = Long.getLong("simulation.seed", 0);
        for (long seed = first; seed < first + SEEDS; seed++) {
            lastStep = Long.MAX_VALUE;
            furthestStep = 0;
            try {
                test.accept(seed);
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("-Dsimulation.seed=" + seed + ": " + e, e);
            }
        }
    }

    private static List<Process> finishers(SimulatedJob job) {
        List<Process> finishers =
                job.processes().stream().filter(process -> process.ended).toList();
        assertThat(finishers).isNotEmpty();
        return finishers;
    }

    private void assertSolved(Process process, int size) {
        long[] cells = LongStream.range(0, size).toArray();
        long total = 0;
        for (long step = 0; step < lastStep; step++) {
            long[] before = cells.clone();
            total = Hashes.mix(total, Arrays.stream(before).sum());
            Arrays.setAll(cells, rank -> Hashes.mix(before[rank], before[(rank + 1) % size]));
        }
        Solver solver = (Solver) process.program;
        assertThat(solver.cell[0]).isEqualTo(cells[process.rank]);
        assertThat(solver.total[0]).isEqualTo(total);
    }

    private static long gradient(long weight, long step, int rank, int size) {
        return IntStream.range(0, SAMPLES)
                .filter(sample -> sample % size == rank)
                .mapToLong(sample -> Hashes.mix(weight + sample, step))
                .sum();
    }

    /** Checks that a commit which has returned is never undone. */
    private abstract class Loop implements SimulatedJob.Program {
        final Checkpoint state = Checkpoint.create();

        abstract void step(Process process, Communicator world, Runnable next);

        @Override
        public Checkpoint state() {
            return state;
        }

        @Override
        public void run(Process process, Communicator world, Runnable done) {
            assertThat(state.step()).isGreaterThanOrEqualTo(furthestStep);
            loop(process, world, done);
        }

        private void loop(Process process, Communicator world, Runnable done) {
            furthestStep = Math.max(furthestStep, state.step());
            if (state.step() >= lastStep) {
                done.run();
            } else {
                Runnable commit = () -> process.commit(() -> loop(process, world, done));
                step(process, world, () -> process.pause(STEP_TIME, commit));
            }
        }
    }

    /** Each rank has a cell that depends on its neighbour's, and all share a digest of every step's cells. */
    private final class Solver extends Loop {
        final long[] cell = new long[1];
        final long[] total = new long[1];

        Solver() {
            state.own(MemorySegment.ofArray(cell)).shared(MemorySegment.ofArray(total));
        }

        @Override
        void step(Process process, Communicator world, Runnable next) {
            cell[0] = state.step() == 0 ? world.rank() : cell[0];
            long[] all = new long[world.size()];
            process.run(world, Collective.allgather(cell, all), () -> {
                cell[0] = Hashes.mix(cell[0], all[(world.rank() + 1) % all.length]);
                total[0] = Hashes.mix(total[0], Arrays.stream(all).sum());
                next.run();
            });
        }
    }

    /** It sums by a plan that it never closes. Sums of longs do not depend on the number of ranks. */
    private final class Training extends Loop {
        final long[] weight = {1};
        final long[] gradient = new long[1];
        Plan sum;

        Training() {
            state.shared(MemorySegment.ofArray(weight));
        }

        @Override
        public void run(Process process, Communicator world, Runnable done) {
            sum = world.init(Collective.allreduce(gradient, Op.SUM));
            super.run(process, world, done);
        }

        @Override
        void step(Process process, Communicator world, Runnable next) {
            gradient[0] = gradient(weight[0], state.step(), world.rank(), world.size());
            sum.start();
            process.awaitUntil(sum::test, () -> {
                weight[0] += gradient[0];
                next.run();
            });
        }
    }

    /**
     * Kills processes at random moments, in commits and recoveries too, and replaces them. It spares only the last
     * holder of some state, and the quorum. The last loss falls around the job's end, or after it.
     */
    private final class Fate {
        final SimulatedJob job;
        final int size;
        final boolean ownState;

        /** The ranks that were lost since all last ran the program. */
        final BitSet exposed = new BitSet();

        int losses;
        int countdown;
        Process victim;
        boolean silent;

        Fate(SimulatedJob job, int size, boolean ownState) {
            this.job = job;
            this.size = size;
            this.ownState = ownState;
            countdown = job.random.nextInt(150 * size);
        }

        void strike() {
            boolean calm = victim == null
                    && job.processes().size() == size
                    && job.processes().stream().allMatch(process -> process.running);
            if (calm) {
                exposed.clear();
                silent = false;
            }
            if (--countdown >= 0 || losses > LOSSES) {
                return;
            }
            if (victim != null) {
                kill();
            } else if (!silent) {
                choose(calm);
            }
        }

        private void choose(boolean calm) {
            List<Process> candidates = new ArrayList<>(job.processes());
            candidates.removeIf(process -> process.ended || !isExpendable(process));
            if (!candidates.isEmpty()) {
                victim = candidates.get(job.random.nextInt(candidates.size()));
                silent = calm && size > 2 && job.random.nextInt(4) == 0;
                victim.weaken(job.random.nextInt(4), silent);
                countdown = job.random.nextInt(10);
            }
        }

        private void kill() {
            victim.kill(silent);
            int origin = victim.origin;
            exposed.set(origin);
            job.timeline.at(job.timeline.now() + job.random.nextLong(10_000_000), () -> job.startNewcomer(origin));
            victim = null;
            countdown = job.random.nextInt(150 * size);
            if (++losses == LOSSES) {
                lastStep = furthestStep + 1 + job.random.nextInt(2);
                countdown *= 2;
            }
        }

        private boolean isExpendable(Process process) {
            int rank = process.origin; // A replacement gets the rank that it was started with.
            return job.processes().stream().anyMatch(other -> !other.equals(process) && other.rank >= 0)
                    && !(ownState && (exposed.get((rank + 1) % size) || exposed.get((rank + size - 1) % size)));
        }
    }
}

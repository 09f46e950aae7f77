package dev.reprise.internal.kernel;

import static dev.reprise.internal.kernel.TieredLoop.BYTES_BEFORE_TRIALS;
import static dev.reprise.internal.kernel.TieredLoop.BYTES_BETWEEN_CHECKS;
import static dev.reprise.internal.kernel.TieredLoop.EMPTY_CALLS_PER_TRIAL;
import static dev.reprise.internal.kernel.TieredLoop.MOST_TRIALS;
import static dev.reprise.internal.kernel.TieredLoop.PAUSE_NANOS;
import static dev.reprise.internal.kernel.TieredLoop.SHORTEST_SLICE_BYTES;
import static dev.reprise.internal.kernel.TieredLoop.SLICE_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The hand-over from plain loops to vectors, on a clock that only the loops move. */
class TieredLoopTest {
    private static final long RUN_BYTES = 8 * SLICE_BYTES;
    private static final MemorySegment LEFT = MemorySegment.ofAddress(8);
    private static final MemorySegment RIGHT = MemorySegment.ofAddress(16);
    private static final MemorySegment OUT = MemorySegment.ofAddress(24);

    private final List<Run> runs = new ArrayList<>();
    private final List<Loop> successors = new ArrayList<>();
    private final TimedLoop plain = new TimedLoop(1_000);
    private final TimedLoop vectors = new TimedLoop(50_000);

    /** Close to where a clock of nanoseconds wraps. */
    private long now = Long.MAX_VALUE - 100_000;

    private int definitions;
    private final TieredLoop tiered =
            new TieredLoop(plain, BYTES_BEFORE_TRIALS, this::defineVectors, () -> now, successors::add);

    private record Run(Loop loop, long leftAt, long rightAt, long outAt, long bytes) {}

    private final class TimedLoop extends Loop {
        private long nanos;
        private int emptyCalls;

        TimedLoop(long nanos) {
            this.nanos = nanos;
        }

        @Override
        void run(MemorySegment l, long leftAt, MemorySegment r, long rightAt, MemorySegment o, long outAt, long bytes) {
            if (bytes == 0) {
                emptyCalls++;
                return;
            }
            assertThat(List.of(l, r, o)).isEqualTo(List.of(LEFT, RIGHT, OUT));
            runs.add(new Run(this, leftAt, rightAt, outAt, bytes));
            now += nanos;
        }
    }

    private Loop defineVectors() {
        definitions++;
        return vectors;
    }

    private List<Run> run(long bytes) {
        runs.clear();
        tiered.run(LEFT, 1, RIGHT, 2, OUT, 3, bytes);
        return runs;
    }

    @Test
    void aShortJobNeverDefinesTheVectorLoop() {
        assertThat(run(BYTES_BEFORE_TRIALS - 8)).containsExactly(new Run(plain, 1, 2, 3, BYTES_BEFORE_TRIALS - 8));
        assertThat(run(8)).containsExactly(new Run(plain, 1, 2, 3, 8));
        assertThat(definitions).isZero();
    }

    @Test
    void aTrialTakesTheFirstSliceAndLeavesTheRest() {
        run(BYTES_BEFORE_TRIALS);
        assertThat(run(RUN_BYTES))
                .containsExactly(
                        new Run(vectors, 1, 2, 3, SLICE_BYTES),
                        new Run(plain, 1 + SLICE_BYTES, 2 + SLICE_BYTES, 3 + SLICE_BYTES, RUN_BYTES - SLICE_BYTES));
        now += PAUSE_NANOS;
        assertThat(run(1024)).containsExactly(new Run(vectors, 1, 2, 3, 1024));
        assertThat(definitions).isOne();
        assertThat(vectors.emptyCalls).isEqualTo(2 * EMPTY_CALLS_PER_TRIAL);
    }

    @Test
    void aRunTooShortToTimeIsNoTrial() {
        run(BYTES_BEFORE_TRIALS);
        long bytes = SHORTEST_SLICE_BYTES - 64;
        assertThat(run(bytes)).containsExactly(new Run(plain, 1, 2, 3, bytes));
    }

    @Test
    void aLongRunHasSeveralTrialsAndCoversEachByteOnce() {
        run(BYTES_BEFORE_TRIALS);
        plain.nanos = PAUSE_NANOS / 2;
        long bytes = 10 * BYTES_BETWEEN_CHECKS + 64;
        long at = 0;
        for (Run run : run(bytes)) {
            assertThat(run).isEqualTo(new Run(run.loop(), 1 + at, 2 + at, 3 + at, run.bytes()));
            at += run.bytes();
        }
        assertThat(at).isEqualTo(bytes);
        assertThat(runs).filteredOn(run -> run.loop() == vectors).hasSize(5);
    }

    @Test
    void slowTrialsTakeLittleOfTheTimeAndAQuickOneTakesOver() {
        run(BYTES_BEFORE_TRIALS);
        long began = now;
        long inTrials = 0;
        for (int i = 0; i < 15_000; i++) {
            inTrials += run(RUN_BYTES).getFirst().loop() == vectors ? vectors.nanos : 0;
        }
        assertThat((double) inTrials / (now - began)).isBetween(0.01, 0.02);
        assertThat(successors).isEmpty();

        vectors.nanos = 200;
        now += PAUSE_NANOS;
        run(10 * BYTES_BETWEEN_CHECKS);
        assertThat(successors).containsExactly(vectors);
    }

    @Test
    void aTrialThatLostItsCoreDoesNotHoldUpTheNext() {
        run(BYTES_BEFORE_TRIALS);
        vectors.nanos = 1_000_000_000;
        run(RUN_BYTES);
        now += PAUSE_NANOS;
        assertThat(run(RUN_BYTES).getFirst().loop()).isSameAs(vectors);
    }

    @Test
    void vectorsThatAreNeverCompiledAreGivenUp() {
        run(BYTES_BEFORE_TRIALS);
        for (int trial = 0; trial < MOST_TRIALS; trial++) {
            assertThat(successors).isEmpty();
            now += PAUSE_NANOS;
            run(RUN_BYTES);
        }
        assertThat(successors).containsExactly(plain);
    }
}

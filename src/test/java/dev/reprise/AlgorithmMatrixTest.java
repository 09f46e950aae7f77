package dev.reprise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Sync;
import dev.reprise.internal.schedule.Limits;
import dev.reprise.spi.Topology;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import dev.reprise.testing.Matrix;
import dev.reprise.testing.Matrix.Cell;
import dev.reprise.testing.Placement;
import dev.reprise.testing.Trial;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the cells of the {@link Matrix} on the engine, against the sequential reference, and proves each as well. */
class AlgorithmMatrixTest {
    /** The third replay is the first to reuse a slot of a small transfer. */
    private static final int REPLAYS = 3;

    private static final int ALL = Integer.MAX_VALUE;
    private static final List<Link> LINKS = List.of(Link.SHM, Link.CHAOS, Link.MIXED, Link.TCP);

    /** Every rank count over shared memory; up to 9, and 13 and 17, over one more link in turn. */
    static Stream<Arguments> jobs() {
        return Matrix.RANK_COUNTS.stream().flatMap(ranks -> {
            Link other = LINKS.get(1 + ranks % (LINKS.size() - 1));
            return Stream.of(Arguments.of(ranks, Link.SHM), Arguments.of(ranks, other))
                    .limit(ranks > 9 && ranks % 4 != 1 ? 1 : 2);
        });
    }

    @ParameterizedTest(name = "{0} ranks over {1}")
    @CsvSource({"3, SHM", "5, SHM", "3, CHAOS"})
    void everyAlgorithmGivesTheReferenceResultInBothSyncModes(int ranks, Link link) {
        run(ranks, link, 1, 1 << 19);
    }

    @Tag("heavy")
    @Timeout(600)
    @ParameterizedTest(name = "{0} ranks over {1}")
    @MethodSource("jobs")
    void everyAlgorithmGivesTheReferenceResultForEveryRankCount(int ranks, Link link) {
        run(ranks, link, 1, 4 << 20);
    }

    @Tag("heavy")
    @Timeout(600)
    @ParameterizedTest(name = "{0} ranks over {1}")
    @CsvSource({"3, SHM", "2, CHAOS"})
    void everyAlgorithmGivesTheReferenceResultAtEveryThreshold(int ranks, Link link) {
        run(ranks, link, ALL, Long.MAX_VALUE);
    }

    /**
     * Draws so many cells for each algorithm and sync mode, of those whose buffers take at most so many bytes in all.
     */
    private static void run(int ranks, Link link, int draws, long mostBytes) {
        Topology topology = Placement.over(link).of(ranks);
        RandomGenerator random = new SplittableRandom(Objects.hash(ranks, link.name()));
        List<Cell> drawn = new ArrayList<>();
        for (Matrix.Entry entry : Matrix.entries()) {
            List<Cell> cells = new ArrayList<>(Matrix.transferCells(entry, topology, Limits.DEFAULT));
            cells.addAll(Matrix.sliceCells(entry, topology, Limits.DEFAULT));
            cells.removeIf(cell -> bytesOf(cell) > mostBytes || (draws != ALL && isEmpty(cell)));
            Collections.shuffle(cells, random);
            for (Sync sync : Matrix.SYNCS) {
                List<Cell> some = cells.stream()
                        .filter(cell -> cell.sync() == sync)
                        .limit(draws)
                        .toList();
                assertThat(some).as("cells of %s in %s", entry, sync).isNotEmpty();
                drawn.addAll(some);
            }
        }
        drawn.parallelStream().forEach(Cell::prove);
        List<Trial> trials = drawn.stream().map(AlgorithmMatrixTest::trialOf).toList();
        List<Trial> calls = drawn.stream()
                .map(cell -> new Trial(
                        cell.workload(),
                        collective -> cell.sync() == Sync.PSCW
                                ? collective
                                : collective.withAlgorithm(cell.algorithm().name())))
                .toList();
        Job.of(ranks).over(link).seed(ranks).run(world -> {
            trials.forEach(trial -> trial.replay(world, REPLAYS));
            calls.forEach(trial -> trial.call(world, 2));
        });
    }

    private static Trial trialOf(Cell cell) {
        return new Trial(
                cell.workload(),
                collective -> collective.withAlgorithm(cell.algorithm().name()).withSync(cell.sync()));
    }

    private static boolean isEmpty(Cell cell) {
        return bytesOf(cell) == 0 && cell.workload().spec().kind() != Kind.BARRIER;
    }

    private static long bytesOf(Cell cell) {
        return cell.workload().shapes().stream()
                .mapToLong(shape -> shape.input().bytes() + shape.output().bytes())
                .sum();
    }
}

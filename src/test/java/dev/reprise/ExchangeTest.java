package dev.reprise;

import static dev.reprise.api.Communicator.NO_RANK;
import static dev.reprise.testing.Eventually.assertNothingHeld;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.CancelledException;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Edge;
import dev.reprise.api.Grid;
import dev.reprise.api.MismatchException;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Region;
import dev.reprise.api.Request;
import dev.reprise.api.Sync;
import dev.reprise.api.View;
import dev.reprise.api.Window;
import dev.reprise.internal.algorithm.Catalog;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.internal.schedule.Compiler;
import dev.reprise.internal.schedule.Limits;
import dev.reprise.internal.schedule.PackedEdge;
import dev.reprise.internal.schedule.RmaSchedule;
import dev.reprise.internal.schedule.Shape;
import dev.reprise.internal.schedule.verify.Verifier;
import dev.reprise.spi.Algorithm;
import dev.reprise.spi.Topology;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.EveryLink;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Views, exchanges and halos. */
class ExchangeTest {
    private static View ints(int... values) {
        return View.of(MemorySegment.ofArray(values), Datatype.INT);
    }

    @ParameterizedTest
    @CsvSource({"25, 2, '[5, 5]'", "361, 2, '[19, 19]'", "72, 2, '[9, 8]'", "16, 3, '[4, 2, 2]'", "7, 3, '[7, 1, 1]'"})
    void aBalancedGridIsAsSquareAsCanBe(int ranks, int dimensions, String shape) {
        assertThat(Arrays.toString(Grid.balance(ranks, dimensions))).isEqualTo(shape);
    }

    @Test
    void aRankCanBeItsOwnNeighbour() {
        Reprise.runLocal(1, world -> {
            int[] line = {-1, 1, 2, 3, -1};
            world.run(Grid.of(world, new int[] {1}, true).halo(ints(line), 1, false));
            assertThat(line).containsExactly(3, 1, 2, 3, 1);
        });
    }

    @EveryLink
    void edgesPairUpInTheirOrderWhereOnePeerLiesOnBothSides(Link link) {
        Job.of(2).over(link).run(world -> {
            Grid grid = Grid.of(world, new int[] {2, 1}, true, true);
            int[] got = new int[4];
            List<Edge> sends = new ArrayList<>();
            List<Edge> receives = new ArrayList<>();
            for (int slot = 0; slot < 4; slot++) {
                int step = slot % 2 == 0 ? -1 : 1;
                sends.add(new Edge(grid.neighbour(slot / 2, step), ints(10 * world.rank() + slot)));
                receives.add(new Edge(grid.neighbour(slot / 2, -step), ints(got).slice(0, slot ^ 1, (slot ^ 1) + 1)));
            }
            Collective call = Collective.exchange(sends, receives);
            for (Runnable way : List.<Runnable>of(
                    () -> world.run(call),
                    () -> world.irun(call).await(),
                    () -> world.init(call).run())) {
                Arrays.fill(got, -1);
                way.run();
                assertThat(got).isEqualTo(world.rank() == 0 ? new int[] {11, 10, 3, 2} : new int[] {1, 0, 13, 12});
            }
        });
    }

    @EveryLink
    @Tag("slow")
    void everyGhostCellHoldsThePointThatItStandsFor(Link link) {
        for (int ranks : new int[] {1, 2, 4, 6}) {
            Job.of(ranks).over(link).run(world -> {
                for (int seed = 0; seed < 16; seed++) {
                    checkHalo(world, 1 + seed % 4, new Random(seed * 7919L + ranks));
                }
            });
        }
    }

    /**
     * Blocks grow by one point from each rank to the next along a dimension. Each point holds its place in the whole.
     */
    private static void checkHalo(Communicator world, int dimensions, Random random) {
        int[] shape = Grid.balance(world.size(), dimensions);
        int width = 1 + random.nextInt(dimensions < 4 ? 3 : 2);
        int least = width + random.nextInt(new int[] {5, 3000, 60, 3}[dimensions - 1]) / (dimensions == 2 ? 10 : 1);
        boolean corners = random.nextBoolean();
        boolean[] periodic = new boolean[dimensions];
        IntStream.range(0, dimensions).forEach(d -> periodic[d] = random.nextBoolean());
        Grid grid = Grid.of(world, shape, periodic);
        int[] at = grid.coordinates();
        long[] lengths = IntStream.range(0, dimensions)
                .mapToLong(d -> least + at[d] + 2 * width)
                .toArray();
        IntUnaryOperator before = blocks -> blocks * least + blocks * (blocks - 1) / 2;
        int points = (int) LongStream.of(lengths).reduce(1, (a, b) -> a * b);
        long[] expected = new long[points];
        BitSet ghosts = new BitSet();
        for (int i = 0; i < points; i++) {
            int outside = 0;
            boolean exists = true;
            for (int d = dimensions - 1, rest = i; d >= 0; rest /= (int) lengths[d--]) {
                long local = rest % lengths[d] - width;
                long global = before.applyAsInt(at[d]) + local;
                int whole = before.applyAsInt(shape[d]);
                outside += local < 0 || local >= least + at[d] ? 1 : 0;
                exists &= periodic[d] || (global >= 0 && global < whole);
                expected[i] = expected[i] * whole + Math.floorMod(global, whole);
            }
            ghosts.set(i, outside > 0);
            expected[i] = exists && (corners || outside <= 1) ? expected[i] : -1;
        }
        try (BufferKind.Source source = new BufferKind.Source(world)) {
            MemorySegment array = source.create(
                    BufferKind.values()[(random.nextInt(4) + world.rank() / 2) % 4], Datatype.LONG, points);
            Sync sync = random.nextBoolean() ? Sync.PSCW : Sync.PASSIVE;
            try (Plan plan = world.init(grid.halo(View.of(array, Datatype.LONG, lengths), width, corners)
                    .withSync(sync))) {
                for (int replay = 1; replay <= 3; replay++) {
                    long scale = replay;
                    array.copyFrom(MemorySegment.ofArray(IntStream.range(0, points)
                            .mapToLong(i -> scale * (ghosts.get(i) ? -1 : expected[i]))
                            .toArray()));
                    plan.run();
                    assertThat(Arrays.mismatch(
                                    array.toArray(JAVA_LONG),
                                    LongStream.of(expected)
                                            .map(value -> scale * value)
                                            .toArray()))
                            .as(plan::explain)
                            .isEqualTo(-1);
                }
            }
        }
    }

    @EveryLink
    @Tag("slow")
    void viewsOfAnyShapesMeetInExchangesMessagesAndWindows(Link link) {
        Job.of(2).over(link).run(world -> {
            int peer = 1 - world.rank();
            Window window = world.icreateWindow().await();
            List<Region> regions = window.iexchange(window.attach(world.allocate(Datatype.INT, 60_000)))
                    .await();
            for (int seed = 0; seed < 25; seed++) {
                int rows = seed % 2 == 0 ? 5 : 600;
                View sent = draw(world, seed / 5, rows);
                View target = draw(world, seed % 5, rows);
                LongStream.range(0, sent.count())
                        .forEach(i -> sent.memory().setAtIndex(JAVA_INT, sent.index(i), (int) (2 * i + world.rank())));
                List<Runnable> ways = List.of(
                        () -> world.run(
                                Collective.exchange(List.of(new Edge(peer, sent)), List.of(new Edge(peer, target)))),
                        () -> Request.awaitAll(List.of(world.ireceive(target, peer, 0), world.isend(sent, peer, 0))),
                        () -> {
                            window.fence();
                            window.put(sent, regions.get(world.rank()), 0);
                            window.fence();
                            window.get(target, regions.get(peer), 0);
                            window.fence();
                        });
                for (Runnable way : ways) {
                    target.memory().fill((byte) 0);
                    way.run();
                    int[] expected = new int[(int) (target.memory().byteSize() / 4)];
                    LongStream.range(0, target.count())
                            .forEach(i -> expected[(int) target.index(i)] = (int) (2 * i + peer));
                    assertThat(Arrays.mismatch(target.memory().toArray(JAVA_INT), expected))
                            .as("seed %d", seed)
                            .isEqualTo(-1);
                }
            }
            window.close();
        });
    }

    /** So many rows of 90 ints, laid out in one of five ways. */
    private static View draw(Communicator world, int way, int rows) {
        MemorySegment memory =
                way % 2 == 0 ? world.allocate(Datatype.INT, rows * 200L) : MemorySegment.ofArray(new int[rows * 200]);
        return switch (way) {
            case 0 -> View.of(memory, Datatype.INT, rows, 200).slice(1, 7, 97);
            case 1 -> View.of(memory, Datatype.INT, 100, rows).slice(0, 10, 100).transpose(1, 0);
            case 2 ->
                View.indexed(
                        memory,
                        Datatype.INT,
                        LongStream.range(0, rows * 90L)
                                .map(i -> rows * 199L - 2 * i)
                                .toArray());
            case 3 -> View.of(memory, Datatype.INT).slice(0, 3, 3 + rows * 90L);
            default -> View.of(memory, Datatype.INT, rows, 10, 20).slice(2, 1, 10);
        };
    }

    @EveryLink
    void anAccumulatingExchangeCombinesInTheOrderOfItsReceives(Link link) {
        double[] terms = {1e16, 1, -1e16, 1};
        Job.of(4).over(link).run(world -> {
            double[] sums = new double[100_000];
            double[] mine = new double[sums.length];
            List<Edge> sends = IntStream.range(0, 4)
                    .mapToObj(peer -> new Edge(peer, View.of(MemorySegment.ofArray(mine), Datatype.DOUBLE)))
                    .toList();
            List<Edge> receives = new ArrayList<>(IntStream.range(0, 4)
                    .mapToObj(peer -> new Edge(peer, View.of(MemorySegment.ofArray(sums), Datatype.DOUBLE)))
                    .toList());
            try (Plan plan = world.init(Collective.exchange(sends, receives, Op.SUM))) {
                for (int replay = 0; replay < 5; replay++) {
                    Arrays.fill(mine, terms[world.rank()]);
                    Arrays.fill(sums, 4 * replay);
                    plan.run();
                    assertThat(DoubleStream.of(sums).distinct())
                            .containsExactly(4 * replay + terms[0] + terms[1] + terms[2] + terms[3]);
                }
            }
            int[] counts = {5, 5};
            world.run(Collective.exchange(
                    List.of(new Edge(world.rank(), ints(1, 2, 3))),
                    List.of(new Edge(world.rank(), View.indexed(MemorySegment.ofArray(counts), Datatype.INT, 1, 1, 0))),
                    Op.SUM));
            assertThat(counts).containsExactly(8, 8);
        });
    }

    @Test
    void aWrongEdgeIsNamedOnAllRanks() {
        Reprise.runLocal(3, world -> {
            List<Edge> sends =
                    world.rank() == 0 ? List.of(new Edge(NO_RANK, ints(0)), new Edge(1, ints(1, 2))) : List.of();
            Map<String, List<Edge>> cases = new LinkedHashMap<>();
            cases.put("rank 1 has no further receive from rank 0", List.of());
            cases.put("receive 0 of rank 1 has 3 elements of INT", List.of(new Edge(0, ints(0, 0, 0))));
            cases.put(
                    "2 elements of FLOAT",
                    List.of(new Edge(0, View.of(MemorySegment.ofArray(new float[2]), Datatype.FLOAT))));
            cases.forEach((message, receives) -> assertThatThrownBy(
                            () -> world.run(Collective.exchange(sends, world.rank() == 1 ? receives : List.of())))
                    .isInstanceOf(MismatchException.class)
                    .hasMessageContainingAll("send 1 of rank 0 has 2 elements of INT to rank 1", message));
        });
    }

    @Test
    void badInputIsRefusedWithTheValueAndTheLimit() {
        Reprise.runLocal(1, world -> {
            MemorySegment memory = MemorySegment.ofArray(new int[12]);
            View array = View.of(memory, Datatype.INT, 3, 4);
            Edge column = new Edge(0, array.slice(1, 1, 2));
            Edge row = new Edge(0, array.slice(0, 2, 3));
            assertThatThrownBy(() -> View.of(memory, Datatype.INT, 4, 4)).hasMessageContainingAll("16", "12");
            assertThatThrownBy(() -> View.indexed(memory, Datatype.INT, 12)).hasMessageContaining("index 12");
            assertThatThrownBy(() -> array.slice(1, 2, 5)).hasMessageContainingAll("5", "length 4");
            assertThatThrownBy(() -> Grid.of(world, new int[] {2, 1})).hasMessageContainingAll("2 x 1", "has 1");
            assertThatThrownBy(() -> world.init(Grid.of(world, new int[] {1}).halo(ints(new int[5]), 2, false)))
                    .hasMessageContainingAll("layer of 2", "which is 1");
            assertThatThrownBy(() -> world.init(Collective.exchange(List.of(), List.of(column, row))))
                    .hasMessageContainingAll("receive 0", "receive 1", "overlap");
            assertThatThrownBy(() -> world.init(Collective.exchange(List.of(column), List.of(row), Op.SUM)))
                    .hasMessageContainingAll("send 0", "receive 0", "overlap");
            assertThatThrownBy(() -> world.init(Collective.exchange(List.of(new Edge(1, array)), List.of())))
                    .hasMessageContaining("peer 1 of send 0");
            assertThatThrownBy(() -> world.receive(View.indexed(memory, Datatype.INT, 1, 0, 1), 0, 0))
                    .hasMessageContaining("twice");
        });
    }

    @EveryLink
    void anExchangeIsExplainedCanBeCancelledAndLeavesNothingBehind(Link link) {
        Job.of(2).over(link).run(world -> {
            try (Arena arena = Arena.ofConfined()) {
                View array = View.of(world.allocate(Datatype.LONG, 3 * 20 * 100, arena), Datatype.LONG, 3, 20, 100);
                try (Plan plan = world.init(
                        Grid.of(world, new int[] {2, 1, 1}, true, true, true).halo(array, 1, false))) {
                    assertThat(plan.explain()).contains("exchange on rank", "18 runs, allocated");
                    plan.run();
                    if (world.rank() == 1) {
                        assertThatThrownBy(plan::run).isInstanceOf(CancelledException.class);
                    }
                }
            }
            assertNothingHeld(world, 0);
        });
    }

    @Test
    void theVerifierProvesExchangesOfRandomEdges() {
        Algorithm direct = Catalog.load(Optional.empty()).named(Collective.Kind.ALLTOALLV, "direct");
        Random random = new Random(3);
        for (int trial = 0; trial < 200; trial++) {
            int ranks = 1 + random.nextInt(5);
            boolean mapped = random.nextBoolean();
            List<List<PackedEdge>> sides = Stream.<List<PackedEdge>>generate(ArrayList::new)
                    .limit(2L * ranks)
                    .toList();
            for (int edge = random.nextInt(12); edge > 0; edge--) {
                int[] ends = {random.nextInt(ranks), random.nextInt(ranks)};
                long bytes = 1 + random.nextInt(300);
                for (int end = 0; end < 2; end++) {
                    List<PackedEdge> side = sides.get(2 * ends[end] + end);
                    side.add(new PackedEdge(
                            ends[1 - end],
                            Shape.Side.of(side).bytes(),
                            bytes,
                            end == 0 && mapped && random.nextBoolean()));
                }
            }
            List<Shape> shapes = IntStream.range(0, ranks)
                    .mapToObj(rank -> new Shape(
                            rank,
                            1,
                            Shape.Side.of(sides.get(2 * rank)),
                            Shape.Side.of(sides.get(2 * rank + 1)),
                            OptionalLong.empty()))
                    .toList();
            Topology topology = Topology.of(
                    IntStream.range(0, ranks).map(rank -> mapped ? 0 : rank).toArray(), "tcp", mapped);
            AgreedFacts facts = new AgreedFacts(Collective.Kind.ALLTOALLV, 300, 8, true, 0, false, false, topology);
            List<RmaSchedule> schedules =
                    Compiler.compileAll(direct, facts, shapes, trial % 2 == 0 ? Sync.PSCW : Sync.PASSIVE, Limits.TINY);
            assertThatCode(() -> Verifier.verify(facts, shapes, schedules)).doesNotThrowAnyException();
        }
    }

    @Test
    void aFenceIsRefusedInsideAnotherEpochAndGivesWayToOneIfItIsIdle() {
        Reprise.runLocal(2, world -> {
            Window window = world.icreateWindow().await();
            long[] cell = new long[1];
            Region other = window.iexchange(window.attach(MemorySegment.ofArray(cell)))
                    .await()
                    .get(1 - world.rank());
            window.fence();
            window.put(MemorySegment.ofArray(new long[] {7}), other, 0);
            assertThatThrownBy(window::lockAll).hasMessageContaining("inside an epoch opened by fence");
            window.fence();
            assertThat(cell).containsExactly(7);
            window.lockAll();
            assertThatThrownBy(window::fence).hasMessageContaining("fence inside an epoch opened by lockAll");
            window.unlockAll();
            Request<?> call = world.rank() == 0
                    ? window.ifence()
                    : window.iexchange(window.attach(MemorySegment.ofArray(new long[1])));
            assertThatThrownBy(call::await)
                    .isInstanceOf(MismatchException.class)
                    .hasMessageContaining("fence");
        });
    }

    /**
     * Their copies are paired, and so are puts to one peer, unless they combine. Each is longer than all of its slots.
     */
    @ParameterizedTest
    @CsvSource({
        "SHM, 3, 1, false",
        "SHM, 3, 3, false",
        "TCP, 3, 1, false",
        "CHAOS, 3, 2, false",
        "SHM, 3, 1, true",
        "TCP, 3, 1, true",
        "TCP, 2, 1, false",
        "TCP, 2, 5, false",
        "CHAOS, 2, 5, false"
    })
    void longOppositeFacesArrive(Link link, int ranks, int width, boolean combine) {
        int rows = 150_001;
        Job.of(ranks).over(link).run(world -> {
            MemorySegment array = world.allocate(Datatype.LONG, 4L * width * rows);
            View all = View.of(array, Datatype.LONG, rows, 4, width);
            int left = (world.rank() + ranks - 1) % ranks;
            int right = (world.rank() + 1) % ranks;
            List<Edge> sends = List.of(new Edge(left, all.slice(1, 1, 2)), new Edge(right, all.slice(1, 2, 3)));
            List<Edge> receives = List.of(new Edge(right, all.slice(1, 3, 4)), new Edge(left, all.slice(1, 0, 1)));
            Plan plan = world.init(
                    combine ? Collective.exchange(sends, receives, Op.SUM) : Collective.exchange(sends, receives));
            for (int replay = 1; replay <= 2; replay++) {
                long[] expected = new long[4 * width * rows];
                for (int i = 0; i < expected.length; i++) {
                    int column = i / width % 4;
                    array.setAtIndex(JAVA_LONG, i, column % 3 == 0 ? 0 : 10L * replay * i + world.rank());
                    expected[i] = column == 0
                            ? 10L * replay * (i + 2L * width) + left
                            : column == 3 ? 10L * replay * (i - 2L * width) + right : array.getAtIndex(JAVA_LONG, i);
                }
                plan.run();
                assertThat(array.mismatch(MemorySegment.ofArray(expected))).isEqualTo(-1);
            }
        });
    }
}

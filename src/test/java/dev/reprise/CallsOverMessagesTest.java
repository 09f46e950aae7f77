package dev.reprise;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Collective;
import dev.reprise.api.Datatype;
import dev.reprise.api.Edge;
import dev.reprise.api.Edges;
import dev.reprise.api.Grid;
import dev.reprise.api.MismatchException;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.View;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a one-shot call does with no plan: exchanges, large reductions, and the check that all ranks agree. */
class CallsOverMessagesTest {
    @ParameterizedTest
    @CsvSource({"SHM, 3", "TCP, 3", "TCP, 5"})
    void aLargeSumHasAPlansBitsWhicheverRanksWorkInPlace(Link link, int ranks) {
        int count = 1_400_003;
        Job.of(ranks).over(link).run(world -> {
            double[] input =
                    new SplittableRandom(world.rank()).doubles(count, -1, 1).toArray();
            List<BiFunction<double[], double[], Collective>> sums = List.of(
                    (in, out) -> Collective.allreduce(in, out, Op.SUM).withAlgorithm("circulant"),
                    (in, out) -> Collective.allreduce(in, out, Op.SUM).withAlgorithm("rabenseifner"),
                    (in, out) -> Collective.allreduce(in, out, Op.SUM),
                    (in, out) -> Collective.scan(in, out, Op.SUM));
            for (BiFunction<double[], double[], Collective> sum : sums) {
                double[] planned = new double[count];
                try (Plan plan = world.init(sum.apply(input, planned))) {
                    plan.run();
                }
                double[] called = input.clone();
                world.run(sum.apply(world.rank() % 2 == 0 ? called : input, called));
                assertThat(Arrays.mismatch(called, planned)).isEqualTo(-1);
            }
        });
    }

    @Test
    void haloesAndLargeScansMakeNoPlan() {
        Job.of(2).run(world -> {
            double[] cube = new double[1000];
            double[] values = new double[1 << 20];
            View view = View.of(MemorySegment.ofArray(cube), Datatype.DOUBLE, 10, 10, 10);
            world.barrier();
            long before = world.counters().get("control.messages");
            for (int step = 0; step < 100; step++) {
                Arrays.fill(cube, step + world.rank());
                world.run(Grid.of(world, new int[] {2, 1, 1}, true, true, true).halo(view, 1, false));
                world.run(Collective.scan(values, values, Op.SUM));
                assertThat(cube[55]).isEqualTo(step + 1 - world.rank());
            }
            // A plan's setup takes several, and a call only a few if it stalls.
            assertThat(world.counters().get("control.messages") - before).isLessThan(100);
        });
    }

    @Test
    void haloesOfOneArrayThatDifferInOneThingAreToldApart() {
        Job.of(2).run(world -> {
            for (int choice = 0; choice < 2 * 32; choice++) {
                int[] shape = (choice & 1) == 0 ? new int[] {2, 1} : new int[] {1, 2};
                Grid grid = Grid.of(world, shape, true, (choice & 2) == 0);
                int width = (choice & 4) == 0 ? 1 : 2;
                boolean corners = (choice & 8) == 0;
                boolean backwards = (choice & 16) == 0;
                Function<int[], Collective> halo = array -> {
                    View view = View.of(MemorySegment.ofArray(array), Datatype.INT, 8, 8);
                    Edges edges = grid.halo(view, width, corners).edges().orElseThrow();
                    return backwards
                            ? Collective.exchange(edges.receives(), edges.sends(), Op.SUM)
                            : Collective.exchange(edges.sends(), edges.receives(), Op.SUM);
                };
                int[] called = new Random(world.rank()).ints(64).toArray();
                int[] planned = called.clone();
                world.run(halo.apply(called));
                try (Plan plan = world.init(halo.apply(planned))) {
                    plan.run();
                }
                assertThat(called).isEqualTo(planned);
            }
        });
    }

    @Test
    void anExchangeOfTheSameShapeIsStillRefusedOnceItsArraysOverlap() {
        Job.of(1).run(world -> {
            MemorySegment one = MemorySegment.ofArray(new int[] {1, 2});
            MemorySegment other = MemorySegment.ofArray(new int[2]);
            for (boolean readOnly : List.of(false, true)) {
                MemorySegment source = readOnly ? one.asReadOnly() : one;
                world.run(toSelf(source, other.fill((byte) 0)));
                assertThat(other.toArray(JAVA_INT)).containsExactly(1, 2);

                assertThatThrownBy(() -> world.run(toSelf(source, one))).hasMessageContaining("overlap");
            }
        });
    }

    @Test
    void anExchangeOnOtherNativeBuffersUsesThoseAndIsRefusedOnceTheyOverlap() {
        Job.of(1).run(world -> {
            for (int round = 0; round < 3; round++) {
                MemorySegment memory = world.allocate(Datatype.INT, 4).fill((byte) 0);
                memory.set(JAVA_INT, 0, round + 1);
                world.run(toSelf(memory.asSlice(0, 8), memory.asSlice(8, 8)));
                assertThat(memory.toArray(JAVA_INT)).containsExactly(round + 1, 0, round + 1, 0);

                assertThatThrownBy(() -> world.run(toSelf(memory.asSlice(0, 8), memory.asSlice(4, 8))))
                        .hasMessageContaining("overlap");
            }
        });
    }

    /** Five ranks on a network are checked in rounds, in which no rank may be counted twice or left out. */
    @ParameterizedTest
    @ValueSource(ints = {2, 4, 5, 6, 7, 11})
    void anEdgeThatNobodyExpectsIsToldToEveryRank(int ranks) {
        Job.of(ranks).over(Link.TCP).run(world -> {
            for (int sender = 0; sender < ranks; sender++) {
                Edge next =
                        new Edge((world.rank() + 1) % ranks, View.of(MemorySegment.ofArray(new int[1]), Datatype.INT));
                Edge previous = new Edge(
                        (world.rank() + ranks - 1) % ranks, View.of(MemorySegment.ofArray(new int[1]), Datatype.INT));
                List<Edge> sends = world.rank() == sender ? List.of(next, next) : List.of(next);
                world.run(Collective.exchange(List.of(next), List.of(previous)));

                assertThatThrownBy(() -> world.run(Collective.exchange(sends, List.of(previous))))
                        .isInstanceOf(MismatchException.class)
                        .hasMessageContaining("send 1 of rank " + sender);
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"SHM, ALLOCATED", "SHM, HEAP", "TCP, HEAP"})
    void aTiledTransposeOfPairsPutsEveryElementInItsPlace(Link link, BufferKind kind) {
        int side = 36;
        int own = side / 2;
        Job.of(2).over(link).run(world -> {
            long[] input = LongStream.range(0, 2L * own * side * side)
                    .map(i -> i + 2L * own * side * side * world.rank())
                    .toArray();
            MemorySegment from = (kind == BufferKind.HEAP
                            ? MemorySegment.ofArray(input.clone())
                            : world.allocate(Datatype.LONG, input.length))
                    .copyFrom(MemorySegment.ofArray(input));
            long[] output = new long[input.length];
            List<Edge> sends = new ArrayList<>();
            List<Edge> receives = new ArrayList<>();
            for (int peer = 0; peer < 2; peer++) {
                sends.add(new Edge(
                        peer, View.of(from, Datatype.LONG, own, side, side, 2).slice(1, peer * own, (peer + 1) * own)));
                receives.add(new Edge(
                        peer,
                        View.of(MemorySegment.ofArray(output), Datatype.LONG, own, side, side, 2)
                                .slice(2, peer * own, (peer + 1) * own)
                                .transpose(2, 0, 1, 3)));
            }
            long[] expected = new long[output.length];
            Arrays.setAll(
                    expected,
                    i -> 2L * (i / 2 % side * side * side + world.rank() * own * side + i / 2 / side) + i % 2);

            try (Plan plan = world.init(Collective.exchange(sends, receives))) {
                plan.run();
            }
            assertThat(Arrays.mismatch(output, expected)).isEqualTo(-1);
            Arrays.fill(output, -1);
            world.run(Collective.exchange(sends, receives));
            assertThat(Arrays.mismatch(output, expected)).isEqualTo(-1);
        });
    }

    private static Collective toSelf(MemorySegment from, MemorySegment to) {
        return Collective.exchange(
                List.of(new Edge(0, View.of(from, Datatype.INT))), List.of(new Edge(0, View.of(to, Datatype.INT))));
    }
}

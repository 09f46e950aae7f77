package dev.reprise;

import static dev.reprise.api.Datatype.DOUBLE;
import static dev.reprise.api.Datatype.FLOAT;
import static dev.reprise.testing.Floats.RUN_AND_INIT;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.CancelledException;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.MismatchException;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Sync;
import dev.reprise.api.View;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.Eventually;
import dev.reprise.testing.EveryLink;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An allreduce of a list of tensors gives the bits of one buffer that holds them all. */
class TensorsTest {
    private static final int[] LENGTHS = {6, 0, 2, 70_000, 2, 2, 1022, 0, 150_002, 18, 4096, 0};

    @EveryLink
    void inAnyMemoryAndLayout(Link link) {
        Job.of(link == Link.MIXED ? 4 : 3).over(link).run(world -> {
            try (BufferKind.Source source = new BufferKind.Source(world)) {
                SplittableRandom random = new SplittableRandom(world.rank());
                List<View> tensors = IntStream.of(LENGTHS)
                        .mapToObj(length -> anyView(source, random, length))
                        .toList();
                assertBitsOfOneBuffer(world, tensors, Op.SUM, UnaryOperator.identity());
                assertBitsOfOneBuffer(world, tensors, Op.AVERAGE, UnaryOperator.identity());
                assertBitsOfOneBuffer(world, tensors, Op.AVERAGE, call -> call.withWireType(Datatype.BFLOAT16));
            }
        });
    }

    /** The last rank's tensors are arrays, so some ranks are pulled from and one is not. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4})
    void inAllocatedMemoryByEveryKindOfAlgorithm(int ranks) {
        Job.of(ranks).run(world -> {
            List<View> tensors = IntStream.of(LENGTHS)
                    .mapToObj(length -> world.rank() == 3
                            ? View.of(new float[length])
                            : View.of(world.allocate(FLOAT, length + 3), FLOAT).slice(0, 3, length + 3))
                    .toList();
            for (String algorithm : List.of("direct", "two-shot", "ring", "recursive-doubling", "circulant")) {
                Sync sync = algorithm.length() % 4 == 0 ? Sync.PSCW : Sync.AUTO;
                assertBitsOfOneBuffer(
                        world,
                        tensors,
                        Op.SUM,
                        call -> call.withAlgorithm(algorithm).withSync(sync));
            }
            assertBitsOfOneBuffer(world, tensors, Op.AVERAGE, UnaryOperator.identity());
        });
    }

    /** Rank 1 has its tensors in one run, so the ranks' runs differ. Rank 3 has arrays, so nothing is pushed to it. */
    @EveryLink
    void whenTheyArePushedOverANetwork(Link link) {
        Job.of(4).over(link).run(world -> {
            View all = View.of(world.allocate(FLOAT, IntStream.of(LENGTHS).sum()), FLOAT);
            List<View> tensors = new ArrayList<>();
            int at = 0;
            for (int length : LENGTHS) {
                tensors.add(
                        switch (world.rank()) {
                            case 1 -> all.slice(0, at, at + length);
                            case 3 -> View.of(new float[length]);
                            default ->
                                View.of(world.allocate(FLOAT, length + 3), FLOAT)
                                        .slice(0, 3, length + 3);
                        });
                at += length;
            }
            assertBitsOfOneBuffer(world, tensors, Op.SUM, call -> call.withAlgorithm("recursive-doubling"));
            assertBitsOfOneBuffer(world, tensors, Op.AVERAGE, call -> call.withAlgorithm("ring"));
            assertBitsOfOneBuffer(world, tensors, Op.SUM, call -> call.withAlgorithm("two-level"));
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"SHM", "CHAOS"})
    void whenTheyAreCutIntoSlices(Link link) {
        Job.of(3).over(link).run(world -> {
            List<View> tensors = IntStream.of(900_001, 7, 1_400_000)
                    .mapToObj(length -> View.of(world.allocate(FLOAT, length), FLOAT))
                    .toList();
            assertBitsOfOneBuffer(world, tensors, Op.SUM, call -> call.withAlgorithm("recursive-doubling"));
        });
    }

    private static View anyView(BufferKind.Source source, SplittableRandom random, int length) {
        MemorySegment memory = source.create(BufferKind.values()[random.nextInt(4)], FLOAT, 2L * length);
        return switch (random.nextInt(4)) {
            case 0 -> View.of(memory, FLOAT, length, 2).slice(1, 1, 2);
            case 1 -> View.of(memory, FLOAT, length / 2, 2).transpose(1, 0);
            case 2 ->
                View.indexed(
                        memory,
                        FLOAT,
                        LongStream.range(0, length)
                                .map(i -> 2 * (length - 1 - i))
                                .toArray());
            default -> View.of(memory, FLOAT).slice(0, length, 2L * length);
        };
    }

    private static void assertBitsOfOneBuffer(
            Communicator world, List<View> tensors, Op op, UnaryOperator<Collective> options) {
        SplittableRandom random = new SplittableRandom(world.rank());
        float[] own = new float[(int) tensors.stream().mapToLong(View::count).sum()];
        for (int i = 0; i < own.length; i++) {
            own[i] = random.nextFloat(-1, 1);
        }
        float[] expected = own.clone();
        world.run(options.apply(Collective.allreduce(expected, op)));

        Collective call = options.apply(Collective.allreduce(tensors, op));
        try (Plan plan = world.init(call)) {
            for (Runnable way : List.<Runnable>of(
                    plan::run, () -> world.run(call), () -> world.irun(call).await())) {
                int at = 0;
                for (View tensor : tensors) {
                    for (long i = 0; i < tensor.count(); i++) {
                        tensor.memory().setAtIndex(JAVA_FLOAT, tensor.index(i), own[at++]);
                    }
                }
                way.run();
                assertThat(Arrays.mismatch(packed(tensors, own.length), expected))
                        .isEqualTo(-1);
            }
        }
    }

    private static float[] packed(List<View> tensors, int count) {
        float[] all = new float[count];
        int at = 0;
        for (View tensor : tensors) {
            for (long i = 0; i < tensor.count(); i++) {
                all[at++] = tensor.memory().getAtIndex(JAVA_FLOAT, tensor.index(i));
            }
        }
        return all;
    }

    @Test
    void arraysOfEveryTypeAreViewsAndOnlyTheirElementsChange() {
        Job.of(2).run(world -> {
            byte[] bytes = {1, 2, 3};
            short[] shorts = {1, 2, 3};
            char[] chars = {1, 2, 3};
            int[] ints = {1, 2, 3};
            long[] longs = {1, 2, 3};
            float[] floats = {1, 2, 3};
            double[] doubles = {1, 2, 3, 4};
            for (View all : List.of(
                    View.of(bytes), View.of(shorts), View.of(chars), View.of(ints), View.of(longs), View.of(floats))) {
                world.run(Collective.allreduce(List.of(all.slice(0, 0, 1), all.slice(0, 2, 3)), Op.SUM));
            }
            world.run(Collective.allreduce(List.of(View.of(doubles, 2, 2).slice(1, 1, 2)), Op.SUM));
            world.run(Collective.allreduce(List.of(), Op.AVERAGE));
            assertThat(bytes).containsExactly(2, 2, 6);
            assertThat(shorts).containsExactly(2, 2, 6);
            assertThat(chars).containsExactly('\2', '\2', '\6');
            assertThat(ints).containsExactly(2, 2, 6);
            assertThat(longs).containsExactly(2, 2, 6);
            assertThat(floats).containsExactly(2, 2, 6);
            assertThat(doubles).containsExactly(1, 4, 3, 8);
        });
    }

    @Test
    void aProgramsOwnOperationSeesWholeAlignedValuesInRankOrder() {
        Op append = Op.of("append", 3, false, (left, right, out) -> {
            assertThat(out.byteSize() % 24).isZero();
            for (long i = 0; i < out.byteSize() / Long.BYTES; i += 3) {
                long shift = right.getAtIndex(JAVA_LONG, i + 1);
                out.setAtIndex(JAVA_LONG, i, left.getAtIndex(JAVA_LONG, i) * shift + right.getAtIndex(JAVA_LONG, i));
                out.setAtIndex(JAVA_LONG, i + 1, left.getAtIndex(JAVA_LONG, i + 1) * shift);
                out.setAtIndex(JAVA_LONG, i + 2, 0);
            }
        });
        Job.of(3).over(Link.TCP).run(world -> {
            for (var executor : RUN_AND_INIT) {
                long[][] arrays = {new long[3], new long[30_000], new long[6]};
                for (long[] array : arrays) {
                    Arrays.setAll(array, i -> i % 3 == 0 ? world.rank() + 1 : 10);
                }
                executor.accept(
                        world,
                        Collective.allreduce(Arrays.stream(arrays).map(View::of).toList(), append));
                for (long[] array : arrays) {
                    assertThat(array)
                            .startsWith(123, 1000, 0)
                            .endsWith(123, 1000, 0)
                            .containsOnly(123, 1000, 0);
                }
            }
        });
    }

    @Test
    void aCallThatWasCompiledTakesOtherTensorsButNotOnesThatOverlap() {
        Job.of(1).run(world -> {
            float[] one = {1, 2};
            world.run(Collective.allreduce(List.of(View.of(one), View.of(new float[2])), Op.SUM));
            assertThatThrownBy(() -> world.run(Collective.allreduce(List.of(View.of(one), View.of(one)), Op.SUM)))
                    .hasMessageContainingAll("tensor 0", "tensor 1", "overlap");
        });
        Job.of(2).run(world -> {
            for (int call = 0; call < 3; call++) {
                float[] first = {call, 1};
                float[] second = {world.rank()};
                world.run(Collective.allreduce(List.of(View.of(first), View.of(second)), Op.SUM));
                assertThat(first).containsExactly(2 * call, 2);
                assertThat(second).containsExactly(1);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 200})
    void otherLengthsWithTheSameTotalAreAMismatch(int count) {
        Job.of(2).run(world -> {
            List<View> tensors = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                tensors.add(View.of(new float[i == world.rank() ? 5 : 3]));
            }
            float[] flat = new float[3 * count + 2];
            for (var executor : RUN_AND_INIT) {
                Collective list = Collective.allreduce(tensors, Op.SUM);
                for (Collective call : List.of(list, world.rank() == 0 ? list : Collective.allreduce(flat, Op.SUM))) {
                    assertThatThrownBy(() -> executor.accept(world, call))
                            .isInstanceOf(MismatchException.class)
                            .hasMessageContaining("list of tensors");
                }
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"SHM", "CHAOS", "TCP"})
    void aPlanThatIsClosedInMidReplayEndsOnAllRanksAndHoldsNoTensor(Link link) {
        Job.of(3).over(link).run(world -> {
            try (Arena arena = Arena.ofShared()) {
                List<View> tensors = IntStream.of(LENGTHS)
                        .mapToObj(length -> View.of(world.allocate(FLOAT, length, arena), FLOAT))
                        .toList();
                Collective mean = Collective.allreduce(tensors, Op.AVERAGE).withAlgorithm("ring");
                world.run(mean);
                try (Plan plan = world.init(mean)) {
                    plan.run();
                    if (world.rank() == 0) {
                        plan.start();
                    } else {
                        assertThatThrownBy(() -> {
                                    plan.run();
                                    plan.run();
                                })
                                .isInstanceOf(CancelledException.class);
                    }
                }
            }
            Eventually.assertNothingHeld(world, 0);
        });
    }

    @Test
    void aClosedArenaIsNamed() {
        Job.of(1).run(world -> {
            Arena arena = Arena.ofShared();
            List<View> tensors = List.of(View.of(new double[2]), View.of(arena.allocate(16, 8), DOUBLE));
            Plan plan = world.init(Collective.allreduce(tensors, Op.SUM));
            plan.run();
            assertThat(plan.explain()).contains("2 tensors");
            arena.close();
            assertThatThrownBy(plan::run).hasMessageContaining("tensor 1 buffer's arena is closed");
        });
    }
}

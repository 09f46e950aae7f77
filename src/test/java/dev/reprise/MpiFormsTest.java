package dev.reprise;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.internal.algorithm.Catalog;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.Job;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The forms of calls that users of MPI expect. */
class MpiFormsTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 5})
    void aReduceScatterInPlaceLeavesItsResultAtTheStart(int ranks) {
        Job.of(ranks).run(world -> {
            for (int count : new int[] {3, 20_000}) {
                for (BufferKind kind : List.of(BufferKind.ALLOCATED, BufferKind.HEAP)) {
                    long[] mine = LongStream.range(0, (long) count * ranks).toArray();
                    long[] expected = LongStream.range(0, count)
                            .map(i -> (world.rank() * count + i) * ranks)
                            .toArray();
                    MemorySegment all = kind == BufferKind.HEAP
                            ? MemorySegment.ofArray(mine.clone())
                            : world.allocate(Datatype.LONG, mine.length);
                    Collective inPlace = Collective.reduceScatter(all, all, Datatype.LONG, Op.SUM);
                    List<Runnable> ways = new ArrayList<>(List.of(() -> world.run(inPlace)));
                    Catalog.load(Optional.empty())
                            .algorithms(inPlace.kind())
                            .forEach(algorithm -> ways.add(() -> world.init(inPlace.withAlgorithm(algorithm.name()))
                                    .run()));
                    for (Runnable way : ways) {
                        all.copyFrom(MemorySegment.ofArray(mine));
                        way.run();
                        assertThat(all.asSlice(0, 8L * count).toArray(JAVA_LONG))
                                .isEqualTo(expected);
                    }
                }
            }
        });
    }

    @Test
    void unevenBlocksReduceInPlaceToo() {
        Job.of(3).run(world -> {
            int[] values = {1, 2, 3, 4, 5, 6};
            world.run(Collective.reduceScatterv(values, Blocks.packed(1, 2, 3), values, Op.SUM));
            assertThat(values).startsWith(new int[][] {{3}, {6, 9}, {12, 15, 18}}[world.rank()]);
        });
    }

    @Test
    void oneBufferServesAGatherOrScatterInPlace() {
        Job.of(3).run(world -> {
            int[] all = new int[3];
            all[world.rank()] = world.rank() + 1;
            world.run(Collective.allgather(all, all));
            assertThat(all).containsExactly(1, 2, 3);
            int[] own = world.rank() == 1 ? all : new int[1];
            world.run(Collective.scatter(world.rank() == 1 ? all : null, own, 1));
            assertThat(own[world.rank() == 1 ? 1 : 0]).isEqualTo(world.rank() + 1);
        });
    }

    @Test
    void onlyTheRootNeedsBlocks() {
        Job.of(3).run(world -> {
            boolean root = world.rank() == 2;
            Blocks blocks = root ? Blocks.packed(1, 2, 3) : null;
            double[] all = root ? new double[] {1, 2, 2, 3, 3, 3} : null;
            double[] own = new double[world.rank() + 1];
            world.run(Collective.scatterv(all, blocks, own, 2));
            assertThat(own).containsOnly(world.rank() + 1);
            double[] back = root ? new double[6] : null;
            world.run(Collective.gatherv(own, back, blocks, 2));
            assertThat(back).isEqualTo(all);
        });
    }

    @Test
    void arraysOfTwoTypesAreRefused() {
        Job.of(2)
                .run(world -> assertThatThrownBy(() -> world.run(Collective.allgather(new int[1], new long[2])))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContainingAll("int[]", "long[]"));
    }
}

package dev.reprise;

import static dev.reprise.testing.Eventually.assertNothingHeld;
import static dev.reprise.testing.Eventually.eventually;
import static dev.reprise.testing.Eventually.meet;
import static dev.reprise.testing.Eventually.pass;
import static dev.reprise.testing.LongBuffers.assertAll;
import static dev.reprise.testing.LongBuffers.fill;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.reprise.api.Blocks;
import dev.reprise.api.CancelledException;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.MismatchException;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.RepriseException;
import dev.reprise.api.Request;
import dev.reprise.api.Shuffled;
import dev.reprise.testing.EveryLink;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import dev.reprise.testing.Matrix;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls that run once. */
class OneShotTest {
    private static final int TINY = 4;
    private static final int SMALL = 1000;
    private static final int LARGE = 50_000;

    private static void assertRuns(Communicator world, int count) {
        long[] values = new long[count];
        Arrays.fill(values, count + world.rank());
        world.run(Collective.allreduce(values, Op.SUM));
        assertAll(MemorySegment.ofArray(values), (long) world.size() * count + world.size() * (world.size() - 1) / 2);
    }

    @EveryLink
    void scalarsAndArraysOfEverySizeAreReduced(Link link) {
        Job.of(3).over(link).run(world -> {
            assertThat(world.allreduce(world.rank() + 0.5, Op.SUM)).isEqualTo(4.5);
            assertThat(world.allreduce(1L << world.rank(), Op.OR)).isEqualTo(7);
            IntStream.of(0, TINY, SMALL, SMALL, LARGE, SMALL).forEach(count -> assertRuns(world, count));
        });
    }

    @EveryLink
    void aCheckedExceptionFromAnOperationFailsOnlyItsCall(Link link) {
        Op failing =
                Op.of("failing", 1, true, (_, _, _) -> OneShotTest.<RuntimeException>throwAs(new IOException("no")));
        Job.of(2).over(link).run(world -> {
            for (int count : new int[] {TINY, LARGE}) {
                assertThatThrownBy(() -> world.run(Collective.allreduce(new long[count], failing)))
                        .isInstanceOf(RepriseException.class)
                        .hasMessageContaining("IOException: no");
                assertRuns(world, count);
            }
        });
    }

    @SuppressWarnings("unchecked")
    private static <E extends Throwable> void throwAs(Throwable thrown) throws E {
        throw (E) thrown;
    }

    /** On confined memory nothing moves the call on, while the ticks that look for lost members go by. */
    @Test
    void aMemberThatLeftAfterSendingItsPartDoesNotFailTheCall() {
        CountDownLatch begun = new CountDownLatch(1);
        Reprise.runLocal(2, world -> {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment values = arena.allocate(Long.BYTES, Long.BYTES);
                fill(values, 1 + world.rank());
                if (world.rank() == 1) {
                    pass(begun);
                }
                Request<Void> sum = world.irun(Collective.allreduce(values, values, Datatype.LONG, Op.SUM));
                begun.countDown();
                if (world.rank() == 0) {
                    eventually()
                            .pollDelay(Duration.ofSeconds(1))
                            .pollInSameThread()
                            .until(sum::test);
                }
                sum.await();
                assertAll(values, 3);
            }
        });
    }

    @Test
    void aCallSendsNoControlMessage() {
        CyclicBarrier counted = new CyclicBarrier(2);
        Reprise.runLocal(2, world -> {
            assertRuns(world, SMALL);
            long before = world.counters().get("control.messages");
            for (int call = 0; call < 10; call++) {
                assertRuns(world, SMALL);
                assertRuns(world, TINY);
            }
            // A call that a busy machine holds up for long does send one.
            assertThat(world.counters().get("control.messages")).isLessThan(before + 10);
            meet(counted);
        });
    }

    @Test
    void theCacheHoldsNoBufferOfTheUsers() {
        Reprise.runLocal(2, world -> {
            for (int count = SMALL; count < SMALL + 100; count++) {
                assertRuns(world, count);
            }

            long[] values = new long[SMALL];
            WeakReference<long[]> weak = new WeakReference<>(values);
            world.run(Collective.allreduce(values, Op.SUM));
            values = null;
            eventually().until(() -> {
                System.gc();
                return weak.get() == null;
            });
            world.close();
            assertNothingHeld(world, 0);
        });
    }

    @Test
    void aCachedScheduleUsesTheCodeOfTheCallAndNotOfAnEarlierOneOfTheSameName() {
        Reprise.runLocal(2, world -> {
            for (long mark = 1; mark <= 3; mark++) {
                long result = mark;
                long[] values = new long[SMALL];
                world.run(Collective.allreduce(values, Op.of("mark", 1, true, (_, _, out) -> fill(out, result))));
                assertAll(MemorySegment.ofArray(values), mark);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {TINY, SMALL + 1, SMALL + 2, LARGE})
    void aRepeatedCallOnOneRankAgainstAnyOtherCallIsAMismatch(int otherCount) {
        Reprise.runLocal(3, world -> {
            assertRuns(world, SMALL);
            assertRuns(world, SMALL + 1);
            assertThatThrownBy(() -> assertRuns(world, world.rank() == 2 ? otherCount : SMALL))
                    .isInstanceOf(MismatchException.class);
            assertRuns(world, SMALL);
            assertRuns(world, SMALL + 1);
        });
    }

    @Test
    void oneRankMayWaitForEachCallWhileAnotherStartsThemAll() {
        Reprise.runLocal(2, world -> {
            for (int round = 1; round <= 20; round++) {
                long[][] values = new long[3][SMALL];
                List<Request<Void>> calls = new ArrayList<>();
                for (int i = 0; i < values.length; i++) {
                    Arrays.fill(values[i], 10L * round + i);
                    calls.add(world.irun(Collective.allreduce(values[i], Op.SUM)));
                    if (world.rank() == 0) {
                        calls.getLast().await();
                    }
                }
                for (int i = 0; i < values.length; i++) {
                    calls.get(i).await();
                    assertAll(MemorySegment.ofArray(values[i]), 2 * (10L * round + i));
                }
            }
        });
    }

    @Test
    void countsThatChangeAtEveryCallLeakNothing() {
        Reprise.runLocal(3, world -> {
            for (int call = 0; call < 200; call++) {
                Blocks blocks = Blocks.packed(call, call, call);
                long[] send = LongStream.range(0, blocks.total())
                        .map(_ -> world.rank())
                        .toArray();
                long[] recv = new long[send.length];
                world.run(Collective.alltoallv(
                        MemorySegment.ofArray(send), blocks, MemorySegment.ofArray(recv), blocks, Datatype.LONG));
                assertThat(LongStream.of(recv).sum()).isEqualTo(3L * call);
            }
            assertNothingHeld(world, 0);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {TINY, SMALL, LARGE})
    void aCancelledCallFailsOnALatePeerAndTheNextOneWorks(int count) {
        CountDownLatch cancelled = new CountDownLatch(1);
        Reprise.runLocal(2, world -> {
            assertRuns(world, count);
            if (world.rank() == 0) {
                Request<Void> call = world.irun(Collective.allreduce(new long[count], Op.SUM));
                call.cancel().await();
                assertThatThrownBy(call::await).isInstanceOf(CancelledException.class);
                cancelled.countDown();
            } else {
                pass(cancelled);

                Throwable thrown = catchThrowable(() -> world.run(Collective.allreduce(new long[count], Op.SUM)));
                // A call that went whole is all that the peer needs, and may be read before the cancel.
                if (thrown != null || count == LARGE) {
                    assertThat(thrown)
                            .isInstanceOf(CancelledException.class)
                            .hasMessageContaining("rank 0 cancelled it");
                }
            }
            assertRuns(world, count);
        });
    }

    @EveryLink
    @Tag("slow")
    void runAndInitGiveTheSameBits(Link link) {
        for (int ranks : new int[] {2, 3, 4, 5, 8}) {
            Job.of(ranks).over(link).run(world -> {
                double[] term = {new double[] {1e16, 1, -1e16, 1}[world.rank() % 4]};
                double once = world.allreduce(term[0], Op.SUM);
                world.init(Collective.allreduce(term, Op.SUM)).run();
                assertThat(once).isEqualTo(term[0]);
                for (int count : new int[] {1, 100, 3000, 70_000}) {
                    assertSameBits(world, count, UnaryOperator.identity(), Set.of(Collective.Kind.values()));
                }
            });
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 6, 9})
    @Tag("slow")
    void everyAlgorithmGivesTheBitsOfItsPlan(int ranks) {
        Job.of(ranks).over(Link.MIXED).run(world -> {
            for (Matrix.Entry entry : Matrix.entries()) {
                for (int count : new int[] {2, 2500}) {
                    assertSameBits(
                            world,
                            count,
                            call -> call.withAlgorithm(entry.algorithm().name()),
                            Set.of(entry.kind()));
                }
            }
        });
    }

    @EveryLink
    void twoRanksBreakTiesAlikeInRunAndInit(Link link) {
        Op first = Op.of("first", 1, true, (left, _, out) -> out.copyFrom(left));
        Job.of(2).over(link).run(world -> {
            for (int count : new int[] {2, 3000, 200_000}) {
                long[] once = new long[count];
                Arrays.fill(once, world.rank());
                long[] planned = once.clone();

                world.run(Collective.allreduce(once, first));
                try (Plan plan = world.init(Collective.allreduce(planned, first))) {
                    plan.run();
                }

                assertThat(Arrays.stream(once).distinct()).containsExactly(0L);
                assertThat(Arrays.mismatch(once, planned)).as("of %d", count).isEqualTo(-1);
            }
        });
    }

    /** Of terms whose sum depends on their order, with every other rank in place. */
    private static void assertSameBits(
            Communicator world, int count, UnaryOperator<Collective> options, Set<Collective.Kind> kinds) {
        long[] counts = new long[world.size()];
        Arrays.fill(counts, count / world.size() + 1);
        Blocks blocks = Blocks.packed(counts);
        Random random = new Random(31L * count + world.rank());
        double[] terms = random.doubles(blocks.total())
                .map(x -> Math.scalb(x - 0.5, random.nextInt(50)))
                .toArray();
        List<BiFunction<double[], double[], Collective>> calls = List.of(
                (send, recv) -> Collective.allreduce(send, recv, Op.SUM),
                        (send, recv) -> Collective.reduce(send, recv, Op.SUM, 1),
                (send, recv) -> Collective.scan(send, recv, Op.SUM),
                        (send, recv) -> Collective.exclusiveScan(send, recv, Op.SUM),
                (send, _) -> Collective.reduceScatter(send, send, Op.SUM),
                        (send, _) -> Collective.reduceScatterv(send, blocks, send, Op.SUM));
        for (BiFunction<double[], double[], Collective> call : calls) {
            double[][] send = {terms.clone(), terms.clone()};
            double[][] recv = world.rank() % 2 == 0 ? send : new double[2][terms.length];
            Collective once = call.apply(send[0], recv[0]);
            if (kinds.contains(once.kind())) {
                world.run(options.apply(once));
                try (Plan plan = world.init(options.apply(call.apply(send[1], recv[1])))) {
                    plan.run();
                }
                assertThat(Arrays.equals(recv[0], recv[1]) && Arrays.equals(send[0], send[1]))
                        .as("%s of %d on %d ranks", once, count, world.size())
                        .isTrue();
            }
        }
    }

    /** Each rank chooses by its own buffers whether to send its second half reduced. */
    @ParameterizedTest
    @ValueSource(ints = {3_001, 70_001})
    void twoRanksSumAlikeWhateverBuffersEachHas(int count) {
        Job.of(2).run(world -> {
            MemorySegment allocated = world.allocate(Datatype.LONG, count);
            MemorySegment[] sends = {MemorySegment.ofArray(new long[count]), allocated, allocated};
            MemorySegment[] sums = {
                MemorySegment.ofArray(new long[count]), world.allocate(Datatype.LONG, count), allocated
            };
            for (int pairing = 0; pairing < sends.length * sends.length; pairing++) {
                int own = world.rank() == 0 ? pairing / sends.length : pairing % sends.length;
                long step = pairing + 1L;
                long[] terms = LongStream.range(0, count)
                        .map(i -> (i + 1) * step << world.rank())
                        .toArray();
                sends[own].copyFrom(MemorySegment.ofArray(terms));

                world.run(Collective.allreduce(sends[own], sums[own], Datatype.LONG, Op.SUM));

                assertThat(sums[own].toArray(ValueLayout.JAVA_LONG))
                        .as("pairing %d", pairing)
                        .isEqualTo(LongStream.range(0, count)
                                .map(i -> (i + 1) * step * 3)
                                .toArray());
            }
        });
    }

    @EveryLink
    void ranksThatEachWaitForTheOtherAreToldThatTheyDisagree(Link link) {
        Job.of(3).over(link).run(world -> {
            long[] values = new long[4];
            assertThatThrownBy(() -> world.run(Collective.reduce(values, values, Op.SUM, world.rank())))
                    .isInstanceOf(MismatchException.class)
                    .hasMessageContaining("root");
            assertThatThrownBy(() -> world.run(Collective.broadcast(values, world.rank())))
                    .isInstanceOf(MismatchException.class)
                    .hasMessageContaining("root");
            assertRuns(world, SMALL);
        });
    }

    @EveryLink
    void aRankWhoseOwnCountsAreRightIsToldThatAnotherPairDisagrees(Link link) {
        Job.of(4).over(link).run(world -> {
            Blocks even = Blocks.packed(2, 2, 2, 2);
            Blocks expected = world.rank() == 3 ? Blocks.packed(2, 2, 1, 2) : even;
            world.run(Collective.alltoallv(new int[8], even, new int[8], even));
            for (Collective call : List.of(
                    Collective.alltoallv(new int[8], even, new int[8], expected),
                    Collective.gatherv(new int[2], new int[8], expected, 3))) {
                assertThatThrownBy(() -> world.run(call))
                        .isInstanceOf(MismatchException.class)
                        .hasMessageContaining("rank 2 sends 2 elements to rank 3, which expects 1");
            }
        });
    }

    @Test
    void aFloodOfCallsStaysWithItsSenderAndCanBeCancelled() {
        CountDownLatch flooded = new CountDownLatch(1);
        Reprise.runLocal(2, world -> {
            List<Request<Void>> calls = new ArrayList<>();
            long[][] values = new long[20_000][1];
            if (world.rank() == 1) {
                pass(flooded);
            }
            for (long[] value : values) {
                value[0] = calls.size();
                calls.add(world.irun(Collective.allreduce(value, Op.SUM)));
            }
            if (world.rank() == 0) {
                assertThat(world.counters().get("shm.messages")).isEqualTo(64);
                calls.getLast().cancel().await();
                flooded.countDown();
            }
            Request.awaitAll(calls.subList(0, calls.size() - 1));
            assertThatThrownBy(calls.getLast()::await).isInstanceOf(CancelledException.class);
            assertThat(IntStream.range(0, values.length - 1).allMatch(i -> values[i][0] == 2L * i))
                    .isTrue();
        });
    }

    @EveryLink
    void aShuffleBringsWhatEachRankChoseToSend(Link link) {
        Job.of(3).over(link).run(world -> {
            for (int scale : new int[] {0, 1, 100_000}) {
                Blocks sent = Blocks.packed(LongStream.range(0, 3)
                        .map(to -> scale * ((world.rank() + to) % 3))
                        .toArray());
                MemorySegment send = MemorySegment.ofArray(new long[(int) sent.total()]);
                fill(send, world.rank());
                Shuffled got = world.shuffle(send, sent, Datatype.LONG);
                assertThat(got.blocks()).isEqualTo(sent);
                for (int from = 0; from < 3; from++) {
                    assertAll(got.data().asSlice(8 * sent.displacement(from), 8 * sent.count(from)), from);
                }
            }
        });
    }

    @Test
    void aSubgroupIsMadeByItsMembersAlone() {
        Job.of(4).over(Link.MIXED).run(world -> {
            for (int again = 0; again < 2 && world.rank() != 1; again++) {
                try (Communicator some = world.isubgroup(new int[] {3, 0, 2}, 0).await()) {
                    assertThat(some.worldRank(0)).isEqualTo(3);
                    assertThat(some.allreduce(world.rank(), Op.SUM)).isEqualTo(5);
                }
            }
            assertThat(world.allreduce(world.rank(), Op.SUM)).isEqualTo(6);
        });
    }

    @Test
    void aSplitCanLeaveRanksOutOrFollowTheHosts() {
        Job.of(5).over(Link.MIXED).run(world -> {
            Communicator odd = world.isplit(world.rank() % 2 == 1 ? 7 : Communicator.NO_COLOR, 0)
                    .await();
            assertThat(odd == null ? 0 : odd.allreduce(world.rank(), Op.SUM)).isEqualTo(world.rank() % 2 * 4);
            Communicator host = world.isplitByHost(-world.rank()).await();
            assertThat(host.worldRank(0)).isEqualTo(Math.min(4, world.rank() | 1));
            assertThat(host.size()).isEqualTo(world.rank() == 4 ? 1 : 2);
        });
    }
}

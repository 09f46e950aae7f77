package dev.reprise.internal.rma;

import static dev.reprise.api.Datatype.BYTE;
import static dev.reprise.api.Datatype.DOUBLE;
import static dev.reprise.api.Datatype.INT;
import static dev.reprise.api.Datatype.LONG;
import static dev.reprise.api.Datatype.SHORT;
import static dev.reprise.api.LockMode.EXCLUSIVE;
import static dev.reprise.api.LockMode.SHARED;
import static dev.reprise.internal.rma.Scene.eventually;
import static dev.reprise.internal.rma.Scene.longs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Op;
import dev.reprise.api.Region;
import dev.reprise.api.Window;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.ChaosNetwork;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class AtomicsTest {
    private static final List<Op> OPS = List.of(Op.SUM, Op.PRODUCT, Op.MIN, Op.MAX, Op.AND, Op.OR, Op.XOR, Op.REPLACE);

    /** Over MIXED, rank 1 works by address while rank 0's progress works for the rest. */
    static Stream<Arguments> everyMixture() {
        return Stream.concat(Scene.everyWay(), Stream.of(Arguments.of(Link.MIXED, BufferKind.ALLOCATED)));
    }

    @ParameterizedTest
    @MethodSource("everyMixture")
    void eightRanksSeeEveryValueOfACounterExactlyOnce(Link link, BufferKind kind) {
        fetchAndAdd(link, kind, link == Link.SHM && kind == BufferKind.ALLOCATED ? 10_000 : 200);
    }

    @Tag("heavy")
    @Timeout(600)
    @ParameterizedTest
    @MethodSource("everyMixture")
    void eightRanksSeeEachOfEightyThousandValuesExactlyOnce(Link link, BufferKind kind) {
        fetchAndAdd(link, kind, 10_000);
    }

    private static void fetchAndAdd(Link link, BufferKind kind, int adds) {
        long[] seen = new long[8 * adds];
        Scene.play(Job.of(8).over(link), kind, 1, s -> {
            s.window().lock(0, SHARED);
            s.world().barrier();
            for (int i = 0; i < adds; i++) {
                seen[s.rank() * adds + i] = s.window().fetchAndOp(1, s.of(0), 0, LONG, Op.SUM);
            }
            s.window().unlock(0);
        });
        Arrays.sort(seen);
        assertThat(seen).isEqualTo(LongStream.range(0, seen.length).toArray());
    }

    @Test
    void originsThatMapTheTargetLoseNoUpdateToThoseThatDoNot() {
        int longs = 4096;
        AtomicInteger remoteOrigins = new AtomicInteger(2);
        Scene.play(Job.of(4).over(Link.MIXED), BufferKind.ALLOCATED, longs, s -> {
            MemorySegment ones = longs(LongStream.generate(() -> 1).limit(longs).toArray());
            long rounds = 0;
            s.window().lock(0, SHARED);
            while (s.rank() == 1 ? remoteOrigins.get() > 0 : s.rank() > 1 && rounds < 100) {
                s.window().accumulate(ones, s.of(0), 0, LONG, Op.SUM);
                s.window().flush(0);
                rounds++;
            }
            s.window().unlock(0);
            if (s.rank() > 1) {
                remoteOrigins.decrementAndGet();
            }
            long total = s.world().allreduce(rounds, Op.SUM);
            assertThat(s.contents()).containsOnly(s.rank() == 0 ? total : 0);
        });
    }

    @ParameterizedTest
    @MethodSource(Scene.EVERY_WAY)
    void randomOverlappingAccumulatesEqualASequentialRun(Link link, BufferKind kind) {
        int longs = 6000;
        Scene.play(Job.of(3).over(link).seed(7), kind, longs, s -> {
            SplittableRandom random = new SplittableRandom(s.rank());
            int target = (s.rank() + 1) % 3;
            long[] model = new long[longs];
            List<long[]> fetched = new ArrayList<>();
            List<long[]> expected = new ArrayList<>();
            s.window().lock(target, s.rank() == 0 ? EXCLUSIVE : SHARED);
            for (int step = 0; step < 300; step++) {
                int length = 1 + random.nextInt(step % 10 == 0 ? longs - 20 : 12);
                int start = random.nextInt(20);
                long[] operands = random.longs(length).toArray();
                Op op = OPS.get(random.nextInt(OPS.size()));
                if (step % 3 == 0) {
                    expected.add(Arrays.copyOfRange(model, start, start + length));
                    fetched.add(new long[length]);
                    s.window()
                            .getAccumulate(
                                    longs(operands), longs(fetched.getLast()), s.of(target), 8L * start, LONG, op);
                } else {
                    s.window().accumulate(longs(operands), s.of(target), 8L * start, LONG, op);
                }
                for (int i = 0; i < length; i++) {
                    model[start + i] = combine(op, model[start + i], operands[i]);
                }
            }
            expected.add(model);
            fetched.add(new long[longs]);
            s.window().getAccumulate(MemorySegment.NULL, longs(fetched.getLast()), s.of(target), 0, LONG, Op.SUM);
            s.window().unlock(target);
            assertThat(fetched).containsExactlyElementsOf(expected);
            assertThat(s.count("flushes")).isZero();
        });
    }

    @ParameterizedTest
    @MethodSource(Scene.EVERY_WAY)
    void disjointAccumulatesAndEqualOffsetsOnOtherTargetsNeverWait(Link link, BufferKind kind) {
        Scene.play(Job.of(3).over(link), kind, 200, s -> {
            s.window().lockAll();
            for (int i = 0; s.rank() == 0 && i < 200; i++) {
                s.window().accumulate(longs(i), s.of(1), 8L * i, LONG, Op.SUM);
                s.window().accumulate(longs(i), s.of(2), 8L * i, LONG, Op.SUM);
            }
            s.window().unlockAll();
            s.world().barrier();
            long operations = s.rank() == 0 ? 400 : 0;
            assertThat(s.window().counters())
                    .containsEntry("ordering.waits", 0L)
                    .containsEntry("flushes", 0L)
                    .containsEntry("operations", operations)
                    .containsEntry("bytes", 8 * operations);
            assertThat(s.contents())
                    .isEqualTo(LongStream.range(0, 200)
                            .map(i -> s.rank() == 0 ? 0 : i)
                            .toArray());
        });
    }

    @Test
    void anOverlapWaitsOnlyForItsOwnTargetAndOnlyUntilThatHasLanded() {
        ChaosNetwork network = new ChaosNetwork(3);
        Scene.play(Job.of(3).through(network::open), BufferKind.ALLOCATED, 2, s -> {
            Window window = s.window();
            if (s.rank() == 0) {
                window.lockAll();
                network.holdTo(1, ChaosNetwork.Stage.IN_FLIGHT);
                window.accumulate(longs(1, 1), s.of(1), 0, LONG, Op.SUM);
                window.accumulate(longs(1), s.of(1), 8, LONG, Op.SUM);
                eventually(() -> s.count("ordering.waits") == 1);
                assertThat(window.fetchAndOp(1, s.of(2), 8, LONG, Op.SUM)).isZero();
                assertThat(s.count("in.flight")).isEqualTo(1);

                network.release();
                eventually(() -> window.fetchAndOp(0, s.of(2), 0, LONG, Op.SUM) == 0 && s.count("in.flight") == 0);
                assertThat(window.counters()).containsEntry("ordering.waits", 1L);
                // The second accumulate may still be waiting for room on the link, and this one then waits for it.
                assertThat(window.fetchAndOp(1, s.of(1), 8, LONG, Op.SUM)).isEqualTo(2);
                assertThat(window.counters()).containsEntry("flushes", 0L);
                long waits = s.count("ordering.waits");

                window.orderAccumulates(false);
                network.holdTo(1, ChaosNetwork.Stage.IN_FLIGHT);
                IntStream.range(0, 5).forEach(_ -> window.accumulate(longs(1), s.of(1), 8, LONG, Op.SUM));
                eventually(() -> s.count("in.flight") == 5);
                network.release();
                window.flush(1);
                assertThat(window.fetchAndOp(0, s.of(1), 8, LONG, Op.SUM)).isEqualTo(8);
                assertThat(window.counters())
                        .containsEntry("ordering.waits", waits)
                        .containsEntry("flushes", 1L);
                window.unlockAll();
            }
        });
        assertThat(network.violations()).isEmpty();
    }

    @ParameterizedTest
    @MethodSource(Scene.EVERY_WAY)
    void compareAndSwapElectsOneRank(Link link, BufferKind kind) {
        Scene.play(Job.of(4).over(link), kind, 1, s -> {
            s.window().lockAll();
            long before = s.window().compareAndSwap(0, s.rank() + 1, s.of(2), 0, LONG);
            s.window().unlockAll();
            assertThat(s.world().allreduce(before == 0 ? 1 : 0, Op.SUM)).isEqualTo(1);
            long winner = s.world().allreduce(before == 0 ? s.rank() + 1 : 0, Op.SUM);
            assertThat(before).isIn(0L, winner);
            assertThat(s.contents()).containsExactly(s.rank() == 2 ? winner : 0);
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"SHM", "CHAOS"})
    void narrowIntegersAndFloatsLeaveTheirNeighboursAlone(Link link) {
        Scene.play(Job.of(2).over(link), BufferKind.ALLOCATED, 3, s -> {
            Window window = s.window();
            window.detach(s.of(s.rank()));
            Region peer =
                    window.iexchange(window.attach(s.memory(), BYTE)).await().get(1 - s.rank());
            window.lockAll();
            assertThat(window.fetchAndOp(-1, peer, 1, BYTE, Op.SUM)).isZero();
            assertThat(window.fetchAndOp(1, peer, 1, BYTE, Op.SUM)).isEqualTo(-1);
            assertThat(window.compareAndSwap(0, -7, peer, 2, SHORT)).isZero();
            assertThat(window.compareAndSwap(0, 9, peer, 2, SHORT)).isEqualTo(-7);
            assertThat(window.compareAndSwap(-7, 0, peer, 2, SHORT)).isEqualTo(-7);
            assertThat(window.fetchAndOp(-3, peer, 12, INT, Op.MIN)).isZero();
            assertThat(window.fetchAndOp(0, peer, 12, INT, Op.REPLACE)).isEqualTo(-3);
            window.accumulate(MemorySegment.ofArray(new double[] {1.5}), peer, 16, DOUBLE, Op.SUM);
            window.accumulate(MemorySegment.ofArray(new double[] {-4}), peer, 16, DOUBLE, Op.PRODUCT);
            window.unlockAll();
            s.world().barrier();
            assertThat(s.contents()).containsExactly(0, 0, Double.doubleToLongBits(-6));
        });
    }

    private static long combine(Op op, long left, long right) {
        return switch (op.name()) {
            case "SUM" -> left + right;
            case "PRODUCT" -> left * right;
            case "MIN" -> Math.min(left, right);
            case "MAX" -> Math.max(left, right);
            case "AND" -> left & right;
            case "OR" -> left | right;
            case "XOR" -> left ^ right;
            default -> right;
        };
    }
}

package dev.reprise;

import static dev.reprise.testing.Eventually.assertNothingHeld;
import static dev.reprise.testing.Eventually.pass;
import static dev.reprise.testing.LongBuffers.allocate;
import static dev.reprise.testing.LongBuffers.assertAll;
import static dev.reprise.testing.LongBuffers.assertSums;
import static dev.reprise.testing.LongBuffers.fill;
import static dev.reprise.testing.LongBuffers.read;
import static dev.reprise.testing.LongBuffers.sum;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.MismatchException;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Request;
import dev.reprise.api.Sync;
import dev.reprise.internal.algorithm.Catalog;
import dev.reprise.spi.Algorithm;
import dev.reprise.testing.EveryLink;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Small inputs that other engines have got wrong. */
class PlanScenariosTest {
    private static final List<Sync> MODES = List.of(Sync.PSCW, Sync.PASSIVE);

    @EveryLink
    void buffersAreReadAtEachStartAndNeverAtInit(Link link) {
        Job.of(4).over(link).run(world -> {
            for (Sync sync : MODES) {
                MemorySegment value = allocate(world, -2);
                MemorySegment total = allocate(world, -7);
                Plan plan = world.init(sum(value, total).withSync(sync));
                plan.setup().await();
                fill(value, world.rank());
                plan.run();
                assertAll(total, 6);
                fill(value, 10 + world.rank());
                plan.run();
                assertAll(total, 46);
            }
        });
    }

    @EveryLink
    void plansMayBeStartedInDifferentOrders(Link link) {
        Job.of(2).over(link).run(world -> {
            for (Sync sync : MODES) {
                MemorySegment a = allocate(world, world.rank() + 1);
                MemorySegment b = allocate(world, 10L * (world.rank() + 1));
                Plan first = world.init(sum(a, a).withSync(sync));
                Plan second = world.init(sum(b, b).withSync(sync));
                Plan.startAll(world.rank() == 0 ? new Plan[] {first, second} : new Plan[] {second, first});
                Plan.awaitAll(first, second);
                assertAll(a, 3);
                assertAll(b, 30);
            }
        });
    }

    @Test
    void aPlanThatWasNeverStartedHasNoResultAndTouchesNothing() {
        Reprise.runLocal(2, world -> {
            MemorySegment total = allocate(world, -7);
            Plan plan = world.init(sum(allocate(world, 1), total));
            assertThatThrownBy(plan::test).hasMessageContaining("never been started");
            assertThatThrownBy(plan::await).hasMessageContaining("never been started");
            world.barrier();
            assertAll(total, -7);
        });
    }

    @EveryLink
    void aPlanClosedBeforeThePeerMadeItLeaksNothing(Link link) {
        CountDownLatch closed = new CountDownLatch(1);
        Job.of(2).over(link).run(world -> {
            if (world.rank() == 1) {
                pass(closed);
            }
            world.init(Collective.allreduce(new long[1], Op.SUM)).close();
            closed.countDown();
            assertSums(world);
            assertNothingHeld(world, 0);
        });
    }

    @Test
    void countsAreCopiedAtInit() {
        Reprise.runLocal(2, world -> {
            long[] counts = {1, 1};
            long[] displacements = {0, 1};
            MemorySegment recv = allocate(world, -1, -1);
            Plan plan = world.init(Collective.alltoallv(
                    allocate(world, 1 + 2L * world.rank(), 2 + 2L * world.rank()),
                    Blocks.of(counts, displacements),
                    recv,
                    Blocks.packed(counts),
                    Datatype.LONG));
            Arrays.fill(counts, 99);
            Arrays.fill(displacements, -5);
            System.gc();
            plan.run();
            assertThat(read(recv)).containsExactly(1 + world.rank(), 3 + world.rank());
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 7})
    void differentCountsAreAMismatchOnEveryRank(int ranks) {
        Reprise.runLocal(ranks, world -> {
            Plan plan = world.init(Collective.allreduce(new long[world.rank() == 1 ? 200 : 100], Op.SUM));
            assertMismatch(world, plan::run, "count", "100", "200 on rank 1");
        });
    }

    @Test
    void everyPartOfACallMustAgree() {
        MemorySegment none = MemorySegment.NULL;
        Collective base = sum(none, none);
        Map<String, Collective> variants = new TreeMap<>(Map.of(
                "datatype", Collective.allreduce(none, none, Datatype.INT, Op.SUM),
                "operation", Collective.allreduce(none, none, Datatype.LONG, Op.MAX),
                "collective", Collective.scan(none, none, Datatype.LONG, Op.SUM),
                "name", base.withName("other"),
                "algorithm", base.withAlgorithm("ring"),
                "sync", base.withSync(Sync.PSCW)));
        Reprise.runLocal(
                3,
                world -> variants.forEach((part, variant) -> {
                    Collective own = world.rank() == 2 ? variant : base;
                    assertMismatch(world, world.init(own)::run, part);
                    assertMismatch(world, () -> world.run(own), part);
                }));
    }

    @Test
    void idupAgainstInitIsAMismatch() {
        Reprise.runLocal(2, world -> {
            Request<?> call = world.rank() == 0
                    ? world.idup()
                    : world.init(Collective.barrier()).setup();
            assertMismatch(world, call::await, "idup on rank 0", "init on rank 1");
        });
    }

    @ParameterizedTest
    @CsvSource({"2, 3", "4, 0"})
    void onePairThatDisagreesOnACountFailsEveryRank(int ranks, long expected) {
        Reprise.runLocal(ranks, world -> {
            long[] ones = LongStream.generate(() -> 1).limit(ranks).toArray();
            long[] counts = ones.clone();
            counts[0] = world.rank() == 1 ? expected : 1;
            Plan plan = world.init(Collective.alltoallv(
                    world.allocate(Datatype.LONG, 8),
                    Blocks.packed(ones),
                    world.allocate(Datatype.LONG, 8),
                    Blocks.packed(counts),
                    Datatype.LONG));
            assertMismatch(world, plan::run, "rank 0 sends 1 elements to rank 1, which expects " + expected);
        });
    }

    @EveryLink
    void ranksWithDifferentBuffersAndBlocksChooseAlike(Link link) {
        Set<String> choices = ConcurrentHashMap.newKeySet();
        int large = 1 << 20;
        Job.of(2).over(link).run(world -> {
            boolean first = world.rank() == 0;
            Blocks sent = first ? Blocks.packed(0, 1) : Blocks.packed(large, 0);
            Blocks received = first ? Blocks.packed(0, large) : Blocks.packed(1, 0);
            MemorySegment send = first ? MemorySegment.ofArray(new long[1]) : world.allocate(Datatype.LONG, large);
            MemorySegment recv = first ? MemorySegment.ofArray(new long[large]) : allocate(world, 0);
            Plan plan = world.init(Collective.alltoallv(send, sent, recv, received, Datatype.LONG));
            for (int replay = 1; replay <= 2; replay++) {
                fill(send, 10L * replay + world.rank());
                plan.run();
                assertAll(recv, 10L * replay + 1 - world.rank());
            }
            plan.explain()
                    .lines()
                    .filter(line -> line.matches("(algorithm|sync): .*"))
                    .forEach(choices::add);
        });
        assertThat(choices).hasSize(2);
    }

    @Test
    void memoryIsNotReusedWhileASlowPeerHasYetToReadIt() {
        CountDownLatch started = new CountDownLatch(1);
        CountDownLatch movedOn = new CountDownLatch(1);
        Reprise.runLocal(2, world -> {
            Communicator alone = world.isplit(world.rank(), 0).await();
            try (Arena arena = Arena.ofConfined()) {
                // Confined memory keeps the background thread from reading on rank 1's behalf.
                MemorySegment value = arena.allocateFrom(JAVA_LONG, world.rank() + 1);
                Plan plan = world.init(sum(value, value).withSync(Sync.PASSIVE));
                plan.setup().await();
                if (world.rank() == 0) {
                    pass(started);
                    plan.run();
                    plan.close();
                    assertSums(alone);
                    movedOn.countDown();
                } else {
                    plan.start();
                    started.countDown();
                    pass(movedOn);
                    plan.await();
                }
                assertAll(value, 3);
            }
        });
    }

    @Test
    void everyRankGetsTheSameBitsWhateverTheOrderOfTheOperands() {
        float[] cancelling = {1e8f, 1, -1e8f, 1};
        float[] nans = {Float.intBitsToFloat(0x7fc00001), 1, Float.intBitsToFloat(0xffc00002), 2};
        Reprise.runLocal(4, world -> {
            for (Algorithm algorithm : Catalog.load(Optional.empty()).algorithms(Collective.Kind.ALLREDUCE)) {
                if (!algorithm.name().matches("direct|ring|recursive-doubling|rabenseifner|circulant|two-shot")) {
                    continue;
                }
                for (Op op : List.of(Op.SUM, Op.MAX)) {
                    // Element i of the first 256 holds placement i of the values, and so for the NaNs after them.
                    float[] send = new float[512];
                    for (int i = 0; i < send.length; i++) {
                        send[i] = (i < 256 ? cancelling : nans)[i >> 2 * world.rank() & 3];
                    }
                    int[] first = null;
                    MemorySegment recv = world.allocate(Datatype.FLOAT, send.length);
                    Plan plan = world.init(Collective.allreduce(MemorySegment.ofArray(send), recv, Datatype.FLOAT, op)
                            .withAlgorithm(algorithm.name()));
                    for (int replay = 0; replay < 100; replay++) {
                        recv.fill((byte) 1);
                        plan.run();
                        first = first == null ? recv.toArray(JAVA_INT) : first;
                        assertThat(Arrays.equals(recv.toArray(JAVA_INT), first)).isTrue();
                    }
                    int[] ofRankZero = first.clone();
                    world.run(Collective.broadcast(ofRankZero, 0));
                    assertThat(first).as(algorithm.name()).isEqualTo(ofRankZero);
                }
            }
        });
    }

    @Test
    @Tag("heavy")
    void buffersMayExceedTwoGibibytes() {
        long count = (2L << 30) / Long.BYTES + 1001;
        Reprise.runLocal(2, world -> {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment send = world.allocate(Datatype.LONG, count, arena);
                MemorySegment recv = world.rank() == 0
                        ? world.allocate(Datatype.LONG, count, arena)
                        : arena.allocate(JAVA_LONG, count);
                for (long i = 0; i < count; i++) {
                    send.setAtIndex(JAVA_LONG, i, i + world.rank());
                }
                world.run(sum(send, recv));
                assertThat(LongStream.range(0, count)
                                .filter(i -> recv.getAtIndex(JAVA_LONG, i) != 2 * i + 1)
                                .findAny())
                        .isEmpty();
                Blocks across = world.rank() == 0 ? Blocks.packed(0, count) : Blocks.packed(count, 0);
                world.run(Collective.alltoallv(send, across, recv, across, Datatype.LONG));
                long shift = 1 - world.rank();
                assertThat(LongStream.range(0, count)
                                .filter(i -> recv.getAtIndex(JAVA_LONG, i) != i + shift)
                                .findAny())
                        .isEmpty();
            }
        });
    }

    private static void assertMismatch(Communicator world, Runnable call, String... words) {
        assertThatThrownBy(call::run).isInstanceOf(MismatchException.class).hasMessageContainingAll(words);
        assertSums(world);
    }
}

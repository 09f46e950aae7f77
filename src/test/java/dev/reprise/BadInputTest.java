package dev.reprise;

import static dev.reprise.testing.Eventually.pass;
import static dev.reprise.testing.LongBuffers.allocate;
import static dev.reprise.testing.LongBuffers.assertAll;
import static dev.reprise.testing.LongBuffers.assertSums;
import static dev.reprise.testing.LongBuffers.sum;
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
import dev.reprise.api.RepriseException;
import dev.reprise.api.View;
import dev.reprise.testing.Job;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each misuse names the value and the rule, touches no buffer, and leaves the communicator working. */
class BadInputTest {
    private static final Datatype LONG = Datatype.LONG;

    private static Arguments refused(String words, Function<MemorySegment, Collective> call) {
        return Arguments.of(words, call);
    }

    private static MemorySegment longs(MemorySegment memory, int from, int count) {
        return memory.asSlice(8L * from, 8L * count);
    }

    private static Collective tensors(Op op, View... tensors) {
        return Collective.allreduce(List.of(tensors), op);
    }

    static Stream<Arguments> refusals() {
        Blocks ones = Blocks.packed(1, 1);
        Op wide = Op.of("wide", 3, true, (left, _, out) -> out.copyFrom(left));
        float[] floats = new float[4];
        MemorySegment halves = MemorySegment.ofArray(new short[4]);
        Collective floatSum = Collective.allreduce(floats, Op.SUM);
        return Stream.of(
                refused("holds 3 elements (24 bytes), and must hold", m -> sum(longs(m, 0, 4), longs(m, 4, 3))),
                refused("read-only", m -> sum(longs(m, 0, 4), longs(m, 4, 4).asReadOnly())),
                refused("overlap by 16 bytes", m -> sum(longs(m, 0, 4), longs(m, 2, 4))),
                refused("7 bytes are not a whole number of LONG", m -> sum(m.asSlice(0, 7), m.asSlice(8, 7))),
                refused("XOR", m -> Collective.allreduce(m, m, Datatype.DOUBLE, Op.XOR)),
                refused("windows only", m -> Collective.allreduce(m, m, LONG, Op.REPLACE)),
                refused("8 is not a multiple of the width", m -> Collective.allreduce(m, m, LONG, wide)),
                refused(
                        "float[], which contradicts the datatype LONG",
                        m -> sum(MemorySegment.ofArray(new float[16]), m)),
                refused("a segment needs a Datatype", m -> Collective.allreduce(m, m, Op.SUM)),
                refused("a float[], but the receive buffer a int[]", _ -> Collective.allgather(floats, new int[8])),
                refused("both arrays are null", _ -> Collective.gather(null, null, 0)),
                refused("AVERAGE needs a floating type", m -> Collective.allreduce(m, m, LONG, Op.AVERAGE)),
                refused("one pair at a time", _ -> Collective.exchange(List.of(), List.of(), Op.AVERAGE)),
                refused("needs FLOAT or DOUBLE", _ -> Collective.scan(halves, halves, Datatype.FLOAT16, Op.AVERAGE)),
                refused("needs FLOAT buffers, not LONG", m -> sum(m, m).withWireType(Datatype.FLOAT16)),
                refused("BFLOAT16 or FLOAT16, not SHORT", _ -> floatSum.withWireType(Datatype.SHORT)),
                refused(
                        "'two-shot'",
                        _ -> floatSum.withWireType(Datatype.FLOAT16).withAlgorithm("ring")),
                refused(
                        "not for broadcast",
                        _ -> Collective.broadcast(floats, 0).withWireType(Datatype.FLOAT16)),
                refused(
                        "a built-in operation",
                        _ -> Collective.allreduce(floats, wide).withWireType(Datatype.FLOAT16)),
                refused("tensor 1 is of FLOAT", m -> tensors(Op.SUM, View.of(m, LONG), View.of(floats))),
                refused("list shared weights once", m -> tensors(Op.SUM, View.of(m, LONG), View.of(m, LONG, 1))),
                refused("tensor 0 buffer is read-only", m -> tensors(Op.SUM, View.of(m.asReadOnly(), LONG))),
                refused("tensor 0 names an element twice", m -> tensors(Op.SUM, View.indexed(m, LONG, 1, 1))),
                refused("8 of tensor 0 is not a multiple of the width", m -> tensors(wide, View.of(m, LONG))),
                refused("rang", m -> sum(m, m).withAlgorithm("rang")),
                refused("missing.sched", m -> sum(m, m).withSchedule(Path.of("missing.sched"))),
                refused("root 2 is not a rank of 0..1", m -> Collective.broadcast(m, LONG, 2)),
                refused("must hold 2 blocks of 3", m -> Collective.allgather(longs(m, 0, 3), longs(m, 3, 5), LONG)),
                refused("3 elements are not 2 equal", m -> Collective.alltoall(longs(m, 0, 3), longs(m, 3, 3), LONG)),
                refused(
                        "3 send blocks for 2 ranks",
                        m -> Collective.alltoallv(m, Blocks.packed(1, 1, 1), m, ones, LONG)),
                refused("blocks reach to 9", m -> Collective.alltoallv(m, ones, m, Blocks.packed(1, 8), LONG)),
                refused("too short", m -> Collective.alltoallv(m, Blocks.packed(1, 1L << 62), m, ones, LONG)),
                refused(
                        "receive block 1 and receive block 0 overlap by 8 bytes",
                        m -> Collective.alltoallv(m, ones, m, Blocks.of(new int[] {2, 2}, new int[] {4, 5}), LONG)),
                refused(
                        "send block 1 and receive block 0 overlap",
                        m -> Collective.alltoallv(m, ones, m, Blocks.of(new int[] {1, 1}, new int[] {1, 2}), LONG)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("refusals")
    void aRefusedCallThrowsThereAndFailsThePeers(String words, Function<MemorySegment, Collective> call) {
        Reprise.runLocal(2, world -> {
            MemorySegment memory = allocate(world, 7, 7, 7, 7, 7, 7, 7, 7);
            if (world.rank() == 0) {
                assertThatThrownBy(() -> world.init(call.apply(memory)))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining(words);
            } else {
                assertThatThrownBy(world.init(sum(memory, memory))::run)
                        .isInstanceOf(MismatchException.class)
                        .hasMessageContainingAll("refused on rank 0", words);
            }
            assertAll(memory, 7);
            assertSums(world);
        });
    }

    @Test
    void countsMayBeNeitherNegativeNorTooLarge() {
        assertThatThrownBy(() -> Blocks.packed(1, -2)).hasMessage("count -2 of block 1 is negative");
        assertThatThrownBy(() -> Blocks.packed(Long.MAX_VALUE, 1, 1)).hasMessageContaining("overflows");
        assertThatThrownBy(() -> Blocks.of(new int[] {1}, new int[] {-1})).hasMessageContaining("displacement -1");
        Reprise.runLocal(1, world -> {
            assertThatThrownBy(() -> world.allocate(LONG, -1)).hasMessage("count -1 is negative");
            assertThatThrownBy(() -> world.allocate(LONG, 1L << 61)).hasMessageContaining("overflow");
            assertThatThrownBy(() -> world.allocate(LONG, 1L << 50))
                    .isInstanceOf(RepriseException.class)
                    .hasMessageContaining("cannot get");
            assertThatThrownBy(() -> world.isplit(-1, 0)).hasMessage("color -1 is negative");
        });
    }

    @Test
    void aHaloExchangeWithinOneArrayIsLegal() {
        Reprise.runLocal(2, world -> {
            long[] cells = {-1, 10 + world.rank(), -1};
            MemorySegment memory = MemorySegment.ofArray(cells);
            Blocks sent = Blocks.of(new int[] {1, 1}, new int[] {1, 1});
            world.run(Collective.alltoallv(memory, sent, memory, Blocks.of(new int[] {1, 1}, new int[] {2, 0}), LONG));
            assertThat(cells).containsExactly(11, 10 + world.rank(), 10);
        });
    }

    @Test
    void aSecondStartIsRefusedAndTheFirstGoesOn() {
        Reprise.runLocal(2, world -> {
            MemorySegment value = allocate(world, 1);
            Plan plan = world.init(sum(value, value).withName("twice"));
            plan.start();
            assertThatThrownBy(plan::start)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("'twice' is already active");
            plan.await();
            assertAll(value, 2);
        });
    }

    @Test
    void aSecondStartIsRefusedAsSuchAfterThePeerHasLeft() {
        Reprise.runLocal(2, world -> {
            MemorySegment value = allocate(world, 1);
            Plan plan = world.init(sum(value, value));
            plan.start();
            if (world.rank() == 0) {
                assertThatThrownBy(world::barrier).hasMessageContaining("rank 1 closed Reprise");
                assertThatThrownBy(plan::start).isInstanceOf(IllegalStateException.class);
            }
            plan.await();
            assertAll(value, 2);
        });
    }

    @Test
    void nothingWorksAfterClose() {
        Reprise reprise = Reprise.join();
        Communicator world = reprise.world();
        MemorySegment value = allocate(world, 5);
        Plan closed = world.init(sum(value, value));
        Plan open = world.init(sum(value, value));
        closed.close();
        closed.close();
        reprise.close();
        reprise.close();
        List<Runnable> uses = List.of(
                closed::start,
                closed::await,
                closed::test,
                closed::explain,
                open::start,
                world::barrier,
                world::idup,
                () -> world.allocate(LONG, 1),
                () -> world.init(sum(value, value)));
        uses.forEach(use -> assertThatThrownBy(use::run)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("is closed"));
        assertAll(value, 5);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBufferWhoseArenaIsClosedFailsThePlanEverywhere(boolean allocated) {
        Reprise.runLocal(2, world -> {
            Arena arena = Arena.ofShared();
            MemorySegment value = allocated ? world.allocate(LONG, 1, arena) : arena.allocate(JAVA_LONG);
            Plan plan = world.init(sum(value, value));
            plan.run();
            if (world.rank() == 0) {
                arena.close();
            }
            assertThatThrownBy(plan::run)
                    .isInstanceOf(world.rank() == 0 ? IllegalStateException.class : RepriseException.class)
                    .hasMessageContaining("arena is closed");
        });
    }

    @Test
    void anArenaClosedInTheMiddleOfAReplayIsAnExceptionAndNoCrash() {
        CountDownLatch closed = new CountDownLatch(1);
        Reprise.runLocal(2, world -> {
            Arena arena = Arena.ofShared();
            MemorySegment values = arena.allocate(JAVA_LONG, 1 << 18);
            Plan plan = world.init(sum(values, values));
            if (world.rank() == 0) {
                plan.start();
                arena.close();
                closed.countDown();
            } else {
                pass(closed);
            }
            assertThatThrownBy(world.rank() == 0 ? plan::await : plan::run)
                    .isInstanceOf(RepriseException.class)
                    .hasMessageContainingAll("on rank 0", "closed");
        });
    }

    @Test
    void confinedMemoryIsDrivenByItsOwnerAlone() {
        Reprise.runLocal(1, world -> {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment value = arena.allocate(JAVA_LONG);
                Plan plan = world.init(sum(value, value));
                assertThat(plan.explain()).contains("overlap: none");
                assertThatThrownBy(CompletableFuture.runAsync(plan::run)::join)
                        .hasCauseInstanceOf(IllegalStateException.class)
                        .hasMessageContaining("confined");
                assertThatThrownBy(world.irun(sum(value, value))::toCompletableFuture)
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageContaining("confined");
            }
        });
    }

    @Test
    void anOperationThatThrowsFailsItsPlanOnEveryRank() {
        Reprise.runLocal(3, world -> {
            Op op = Op.of("fussy", 1, true, (left, _, out) -> {
                if (world.rank() == 1) {
                    throw new ArithmeticException("no thanks");
                }
                out.copyFrom(left);
            });
            Plan plan = world.init(Collective.allreduce(new long[3], op).withAlgorithm("ring"));
            assertThatThrownBy(plan::run)
                    .isInstanceOf(RepriseException.class)
                    .hasMessageContainingAll("on rank 1", "no thanks");
            assertSums(world);
        });
    }

    @Test
    void anOperationThatCallsRepriseIsAnErrorAndNoDeadlock() {
        Reprise.runLocal(2, world -> {
            Op op = Op.of("nosy", 1, true, (_, _, _) -> world.counters());
            assertThatThrownBy(() -> world.allreduce(1L, op)).hasMessageContaining("may not call Reprise");
        });
    }

    @Test
    void anAlgorithmThatCannotApplyIsAnErrorOnEveryRank() {
        Reprise.runLocal(3, world -> {
            Op ordered = Op.of("first", 1, false, (left, _, out) -> out.copyFrom(left));
            assertThatThrownBy(world.init(
                            Collective.allreduce(new long[3], ordered).withAlgorithm("ring"))::run)
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("ring");
        });
    }

    @Test
    void ranksThatCannotReachEachOtherOrDisagreeOnTransportsSaySo() {
        assertThatThrownBy(() -> Job.of(2).with(1, "host", "elsewhere").run(Communicator::barrier))
                .hasMessageContaining("tcp is not among REPRISE_TRANSPORTS");
        assertThatThrownBy(() -> Job.of(2).with(1, "transports", "tcp").run(Communicator::barrier))
                .isInstanceOf(MismatchException.class);
        assertThatThrownBy(() -> Job.of(2).with(1, "interface", "nonesuch").run(Communicator::barrier))
                .hasMessageContaining("no interface 'nonesuch'");
    }
}

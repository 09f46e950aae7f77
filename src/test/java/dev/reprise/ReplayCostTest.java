package dev.reprise;

import static dev.reprise.testing.Eventually.meet;
import static dev.reprise.testing.LongBuffers.allocate;
import static dev.reprise.testing.LongBuffers.fill;
import static dev.reprise.testing.LongBuffers.read;
import static dev.reprise.testing.LongBuffers.sum;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Grid;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Sync;
import dev.reprise.api.View;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a warm replay does not do. */
class ReplayCostTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final int REPLAYS_PER_BATCH = 500;

    @ParameterizedTest
    @CsvSource({
        "PASSIVE, 1, false",
        "PSCW, 1, false",
        "PASSIVE, 2048, false",
        "PSCW, 2048, false",
        "PASSIVE, 2048, true"
    })
    void aWarmReplayAllocatesNothingAndSendsNoControlMessage(Sync sync, int count, boolean heap) {
        CyclicBarrier counted = new CyclicBarrier(2);
        Reprise.runLocal(2, world -> {
            MemorySegment send =
                    heap ? MemorySegment.ofArray(new long[2 * count]) : world.allocate(Datatype.LONG, 2 * count);
            MemorySegment recv = world.allocate(Datatype.LONG, 2 * count);
            Blocks blocks = Blocks.packed(count, count);
            Plan sum = world.init(sum(send, recv).withSync(sync));
            Plan exchange = world.init(Collective.alltoallv(send, blocks, recv, blocks, Datatype.LONG)
                    .withSync(sync));
            MemorySegment worst = allocate(world, 1);
            Plan vote = world.init(Collective.allreduce(worst, worst, Datatype.LONG, Op.MAX));
            vote.setup().await();
            sum.run();
            exchange.run();
            long messages = world.counters().get("control.messages");
            // Warm means compiled: until then vectors are objects. The time limit ends a replay that always allocates.
            while (read(worst)[0] > 0) {
                long before = THREADS.getCurrentThreadAllocatedBytes();
                for (int replay = 0; replay < REPLAYS_PER_BATCH; replay++) {
                    sum.run();
                    exchange.run();
                }
                fill(worst, THREADS.getCurrentThreadAllocatedBytes() - before);
                vote.run();
            }
            assertThat(world.counters()).containsEntry("control.messages", messages);
            meet(counted);
        });
    }

    @Test
    void warmMessagesAndScalarsAllocateNothingAndRunLittle() {
        Reprise.runLocal(2, world -> {
            int peer = 1 - world.rank();
            MemorySegment small = world.allocate(Datatype.LONG, 2);
            MemorySegment large = world.allocate(Datatype.LONG, 4096);
            // Each receive returns a status, which the JIT drops only where it inlines the call.
            awaitGarbageBelow(2 * 32 + 1, world, () -> {
                for (int turn = 0; turn < 4; turn++) {
                    if (turn % 2 == world.rank()) {
                        world.send(turn < 2 ? small : large, Datatype.LONG, peer, 0);
                    } else {
                        world.receive(turn < 2 ? small : large, Datatype.LONG, peer, 0);
                    }
                }
            });
            awaitGarbageBelow(1, world, () -> {
                world.barrier();
                world.allreduce(1.5, Op.SUM);
            });
            awaitGarbageBelow(200, world, () -> world.run(sum(small, small)));
        });
    }

    @Test
    void aCallThatIsDescribedAfreshAllocatesOnlyItsDescription() {
        Reprise.runLocal(1, world -> {
            MemorySegment send = MemorySegment.ofArray(new long[2]);
            MemorySegment recv = world.allocate(Datatype.LONG, 2);
            int[] counts = {2};
            int[] starts = {0};
            awaitGarbageBelow(100, world, () -> world.run(sum(send, recv)));
            awaitGarbageBelow(
                    400,
                    world,
                    () -> world.run(Collective.alltoallv(
                            send, Blocks.of(counts, starts), recv, Blocks.of(counts, starts), Datatype.LONG)));
        });
    }

    @Test
    void aWarmHaloAllocatesNothing() {
        Reprise.runLocal(2, world -> {
            View array = View.of(world.allocate(Datatype.DOUBLE, 6 * 6 * 40), Datatype.DOUBLE, 6, 6, 40);
            Plan halo = world.init(
                    Grid.of(world, new int[] {2, 1, 1}, true, true, true).halo(array, 1, true));
            awaitGarbageBelow(1, world, halo::run);
        });
    }

    @Test
    void warmTensorsAndMeansAllocateNothing() {
        Reprise.runLocal(3, world -> {
            List<View> tensors = List.of(
                    View.of(new float[700]),
                    View.of(world.allocate(Datatype.FLOAT, 60), Datatype.FLOAT, 6, 10)
                            .slice(1, 2, 5),
                    View.of(world.allocate(Datatype.FLOAT, 3000), Datatype.FLOAT));
            Collective mean = Collective.allreduce(tensors, Op.AVERAGE);
            awaitGarbageBelow(1, world, world.init(mean)::run);
            awaitGarbageBelow(1, world, world.init(mean.withWireType(Datatype.BFLOAT16))::run);
        });
    }

    /** The time limit ends a call that always allocates. */
    private static void awaitGarbageBelow(long bytesPerCall, Communicator world, Runnable call) {
        long garbage;
        do {
            assertThat(Thread.currentThread().isInterrupted()).as("out of time").isFalse();
            long before = THREADS.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < REPLAYS_PER_BATCH; i++) {
                call.run();
            }
            garbage = world.allreduce(THREADS.getCurrentThreadAllocatedBytes() - before, Op.MAX);
        } while (garbage >= bytesPerCall * REPLAYS_PER_BATCH);
    }
}

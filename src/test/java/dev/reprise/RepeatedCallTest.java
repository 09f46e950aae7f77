package dev.reprise;

import static dev.reprise.api.Datatype.DOUBLE;
import static dev.reprise.api.Datatype.LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import dev.reprise.api.RepriseException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A call that is repeated is remembered, and nothing but its cost may show that. */
@Timeout(60)
class RepeatedCallTest {
    /** So many that a call is all but sure to be remembered. */
    private static final int REPEATS = 1000;

    @Test
    void aDescriptionHasItsOwnArgumentsAfterAnotherWasRepeated() {
        List<MemorySegment> buffers = List.of(MemorySegment.ofArray(new long[2]), MemorySegment.ofArray(new long[2]));
        List<Blocks> blocks = List.of(Blocks.packed(1, 1), Blocks.packed(2, 0));
        for (int changed = 0; changed < 7; changed++) {
            for (int repeat = 0; repeat <= REPEATS; repeat++) {
                int choice = repeat == REPEATS ? 1 << changed : 0;
                MemorySegment send = buffers.get(choice & 1);
                MemorySegment recv = buffers.get(choice >> 1 & 1);
                Blocks sent = blocks.get(choice >> 2 & 1);
                Blocks received = blocks.get(choice >> 3 & 1);
                var type = List.of(LONG, DOUBLE).get(choice >> 4 & 1);
                Op op = List.of(Op.SUM, Op.MAX).get(choice >> 5 & 1);
                int root = choice >> 6;

                assertThat(Collective.reduce(send, recv, type, op, root))
                        .extracting(
                                Collective::send,
                                Collective::recv,
                                Collective::type,
                                c -> c.op().get(),
                                Collective::root)
                        .containsExactly(send, recv, type, op, root);
                assertThat(Collective.alltoallv(send, sent, recv, received, type))
                        .extracting(c -> c.sent().get(), c -> c.received().get())
                        .containsExactly(sent, received);
            }
        }
    }

    @Test
    void itsBuffersAreNotKept() {
        Reprise.runLocal(2, world -> awaitCollected(repeatOnArray(world)));
    }

    @Test
    void itIsRefusedOnceItsArenaHasClosed() {
        Reprise.runLocal(1, world -> {
            Collective sum;
            try (Arena arena = Arena.ofShared()) {
                sum = Collective.allreduce(arena.allocate(8, 8), MemorySegment.ofArray(new long[1]), LONG, Op.SUM);
                for (int repeat = 0; repeat < REPEATS; repeat++) {
                    world.run(sum);
                }
            }
            assertThatThrownBy(() -> world.run(sum))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("the send buffer's arena is closed");
        });
    }

    @Test
    void aNullCallFailsThePeerAfterAnEarlierOneWasCollected() {
        Reprise.runLocal(2, world -> {
            awaitCollected(repeatOnArray(world));
            if (world.rank() == 0) {
                assertThatThrownBy(() -> world.run(null)).isInstanceOf(NullPointerException.class);
            } else {
                assertThatThrownBy(world::barrier)
                        .isInstanceOf(RepriseException.class)
                        .hasMessageContaining("refused on rank 0");
            }
        });
    }

    private static void awaitCollected(WeakReference<long[]> array) {
        await().until(() -> {
            System.gc();
            return array.refersTo(null);
        });
    }

    private static WeakReference<long[]> repeatOnArray(Communicator world) {
        long[] array = new long[4];
        MemorySegment memory = MemorySegment.ofArray(array);
        for (int repeat = 0; repeat < REPEATS; repeat++) {
            array[0] = repeat;
            world.run(Collective.allreduce(memory, memory, LONG, Op.SUM));
            assertThat(array[0]).isEqualTo(2L * repeat);
        }
        return new WeakReference<>(array);
    }
}

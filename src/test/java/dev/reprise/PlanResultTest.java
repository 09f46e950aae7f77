package dev.reprise;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.reprise.api.CancelledException;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Region;
import dev.reprise.api.Window;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A wait for a plan gives a result or an exception, and either way leaves the buffers to the program. */
class PlanResultTest {
    private static final int BYTES = 8 << 20;

    /** Rank 2 never starts, so the gather cannot finish before it is cancelled, however fast rank 1's block arrives. */
    @ParameterizedTest
    @ValueSource(strings = {"TCP", "CHAOS"})
    void noPeerWritesTheBufferAfterAwaitHasThrown(Link link) {
        MemorySegment sevens = MemorySegment.ofArray(new byte[3 * BYTES]).fill((byte) 7);
        Job.of(3).over(link).run(world -> {
            MemorySegment block = world.allocate(Datatype.BYTE, BYTES).fill((byte) 1);
            MemorySegment all = world.allocate(Datatype.BYTE, 3 * BYTES);
            for (int round = 0; round < 10; round++) {
                all.fill((byte) 0);
                try (Plan plan = world.init(Collective.gather(block, all, Datatype.BYTE, 0))) {
                    if (world.rank() == 0) {
                        plan.start();
                        while (all.get(JAVA_BYTE, BYTES) == 0) {
                            plan.test();
                        }
                        plan.cancel();
                        assertThatThrownBy(plan::await).isInstanceOf(CancelledException.class);
                    } else if (world.rank() == 1) {
                        assertThat(catchThrowable(plan::run))
                                .matches(thrown -> thrown == null || thrown instanceof CancelledException);
                    }
                    all.fill((byte) 7);
                    world.barrier();
                }
                world.barrier();
                assertThat(all.mismatch(sevens)).isEqualTo(-1);
            }
        });
    }

    /** The network reads a source late, and the fragments go from the buffer itself, or else through two rooms. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noFragmentIsReadAfterItsSourceHasBeenReused(boolean allocated) {
        int count = 200_000;
        Job.of(2).over(Link.CHAOS).run(world -> {
            MemorySegment buffer = allocated && world.rank() == 0
                    ? world.allocate(Datatype.LONG, count)
                    : MemorySegment.ofArray(new long[count]);
            try (Plan plan = world.init(Collective.broadcast(buffer, Datatype.LONG, 0))) {
                for (int round = 0; round < 20; round++) {
                    MemorySegment sent =
                            MemorySegment.ofArray(new Random(round).longs(count).toArray());
                    if (world.rank() == 0) {
                        buffer.copyFrom(sent);
                    }
                    plan.run();
                    assertThat(world.rank() == 0 ? -1 : buffer.mismatch(sent)).isEqualTo(-1);
                    buffer.fill((byte) 0);
                }
            }
        });
    }

    @Test
    void aPlanThatWasNeverStartedHasNoResult() {
        Job.of(2).run(world -> {
            float[] values = {1};
            try (Plan sum = world.init(Collective.allreduce(values, Op.SUM))) {
                for (Runnable wait : List.<Runnable>of(sum::await, sum::test, () -> Plan.awaitAll(sum))) {
                    assertThatThrownBy(wait::run)
                            .isInstanceOf(IllegalStateException.class)
                            .hasMessageContaining("never been started");
                }
                sum.run();
                sum.await();
                assertThat(values).containsExactly(2);
            }
        });
    }

    @Test
    void awaitAllLetsGoOfEveryPlanAndNeedsNoPeerToStartIt() {
        Job.of(2).run(world -> {
            Plan failing = world.init(Collective.barrier());
            Plan sum = world.init(Collective.allreduce(new long[1], Op.SUM));
            if (world.rank() == 0) {
                Plan.startAll(failing, sum);
                world.barrier();
                assertThatThrownBy(() -> Plan.awaitAll(failing, sum)).hasMessageContaining("rank 1 cancelled");
            } else {
                world.barrier();
                failing.cancel().await();
            }
            world.barrier();
            assertThatThrownBy(sum::run).hasMessageContaining("rank 0 cancelled");
        });
    }

    @Test
    void noPeerWritesAWindowAfterAWaitHasThrown() {
        MemorySegment sevens = MemorySegment.ofArray(new byte[BYTES]).fill((byte) 7);
        Job.of(2).over(Link.TCP).run(world -> {
            MemorySegment buffer = world.allocate(Datatype.BYTE, BYTES);
            for (int round = 0; round < 10; round++) {
                buffer.fill((byte) (1 - world.rank()));
                try (Window window = world.icreateWindow().await()) {
                    Region target =
                            window.iexchange(window.attach(buffer)).await().getLast();
                    window.fence();
                    if (world.rank() == 0) {
                        window.put(buffer, target, 0);
                    } else {
                        while (buffer.get(JAVA_BYTE, 0) == 0) {
                            window.testSignal(0);
                        }
                        window.cancel();
                    }
                    boolean byAccess = round % 2 == 0 && world.rank() == 1;
                    assertThatThrownBy(byAccess ? () -> window.get(buffer, target, 0) : window::fence)
                            .isInstanceOf(CancelledException.class);
                    buffer.fill((byte) 7);
                }
                world.barrier();
                assertThat(buffer.mismatch(sevens)).isEqualTo(-1);
            }
        });
    }

    @Test
    void aRankMayNotRunAheadOfItsPeersWithoutBound() {
        Job.of(2).run(world -> {
            Communicator ahead = world.idup().await();
            if (world.rank() == 0) {
                for (int call = 0; call < 1 << 17; call++) {
                    ahead.init(Collective.barrier()).cancel();
                }
                assertThatThrownBy(ahead::idup)
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageContaining("131072");
                assertThatThrownBy(() -> ahead.init(Collective.barrier())).hasMessageContaining("the limit");
            }
            assertThat(world.allreduce(1, Op.SUM)).isEqualTo(2);
        });
    }
}

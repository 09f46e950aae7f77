package dev.reprise.internal.rma;

import static dev.reprise.api.LockMode.SHARED;
import static dev.reprise.internal.rma.Scene.eventually;
import static dev.reprise.internal.rma.Scene.longs;
import static dev.reprise.internal.rma.Scene.reportOf;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import dev.reprise.api.CancelledException;
import dev.reprise.api.Communicator;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.Request;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Transport;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.ChaosNetwork;
import dev.reprise.testing.Job;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicBoolean;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** A peer that does not do its part, at moments that real processes would hit only by chance. */
class AbsentPeerTest {
    @Test
    void aDeathThatTheFirstAccessToARegionDiscoversIsAPeerFailure() {
        AtomicBoolean gone = new AtomicBoolean();
        ChaosNetwork network = new ChaosNetwork(1);
        Job.of(3)
                .through(site -> losingMemory(Transport.class, network.open(site), gone))
                .run(world -> {
                    Scene s = Scene.set(world, BufferKind.ALLOCATED, 1);
                    ThrowingCallable access = () -> {
                        s.window().lock(2, SHARED);
                        s.window().awaitSignal(1);
                        s.window().awaitSignal(2);
                        gone.set(true);
                        s.window().put(longs(1), s.of(2), 0);
                    };
                    ThrowingCallable standBy = () -> {
                        s.window().lock(0, SHARED);
                        s.window().putSignal(MemorySegment.NULL, s.of(0), 0);
                        s.window().awaitSignal(0);
                    };
                    assertThatThrownBy(s.rank() == 0 ? access : standBy)
                            .isInstanceOfSatisfying(
                                    PeerFailedException.class,
                                    e -> assertThat(e.rank()).isEqualTo(2));
                });
    }

    @Test
    void aConfinedSourceThatHasLeftIsNoObstacleToItsTargetsLeaving() {
        ChaosNetwork network = new ChaosNetwork(1);
        Job.of(2).through(network::open).run(world -> {
            Scene s = Scene.set(world, BufferKind.HEAP, 2);
            if (s.rank() == 1) {
                s.window().awaitSignal(0);
                world.close();
                return;
            }
            s.window().lock(1, SHARED);
            network.holdFrom(1, ChaosNetwork.Stage.IN_FLIGHT);
            try (Arena arena = Arena.ofConfined()) {
                s.window().get(longs(0), s.of(1), 0);
                s.window().putSignal(arena.allocate(JAVA_LONG), s.of(1), 8);
                Request<Void> flush = s.window().iflush(1);
                eventually(() -> reportOf(flush).contains("rank 1 has closed"));
                network.release();
                flush.await();
            }
            s.window().unlock(1);
            s.window().close();
        });
    }

    @Test
    void aCloseThatACollectiveHoldsUpSaysSoAndClosingTheCommunicatorEndsBoth() {
        Job.of(2).run(world -> {
            try (Communicator scope = world.idup().await()) {
                Scene s = Scene.set(scope, BufferKind.HEAP, 1);
                if (s.rank() == 0) {
                    Request<Void> close = s.window().iclose();
                    eventually(
                            () -> reportOf(close).matches(".* in close, for ranks \\[1].*; it waits in .*barrier.*"));
                } else {
                    assertThatThrownBy(scope::barrier)
                            .isInstanceOf(CancelledException.class)
                            .hasMessageContaining("rank 0 closed the communicator");
                }
            }
        });
    }

    /** Once the flag is set, opening memory fails as it does when the process of rank 2 has just been killed. */
    private static <T> T losingMemory(Class<T> type, T real, AtomicBoolean gone) {
        return Reflection.newProxy(type, (_, method, arguments) -> {
            if (method.getName().equals("open") && gone.get()) {
                throw new PeerFailedException(2, "rank 2 failed: it is gone, and so is its memory");
            }
            Object result = method.invoke(real, arguments);
            return result instanceof Endpoint endpoint && method.getName().equals("query")
                    ? losingMemory(Endpoint.class, endpoint, gone)
                    : result;
        });
    }
}

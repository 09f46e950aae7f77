package dev.reprise.internal.rma;

import static dev.reprise.api.Collective.allreduce;
import static dev.reprise.api.LockMode.EXCLUSIVE;
import static dev.reprise.internal.rma.Scene.awaitLatch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.DeadlineException;
import dev.reprise.api.MismatchException;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Request;
import dev.reprise.api.Window;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code Window.close} waits for the peers, who may be waiting for the closing rank. */
@Tag("slow")
class CloseDeadlockTest {
    /** Long enough for three probes, of which two make a finding. */
    private static final Duration WATCHED = Duration.ofMillis(2300);

    private final CountDownLatch closed = new CountDownLatch(1);

    @ParameterizedTest
    @MethodSource(Scene.EVERY_LINK)
    void anExceptionGetsOutOfTheTryBlockThoughThePeersWaitInACollective(Link link) {
        Job job = Job.of(4).over(link);
        assertThatThrownBy(() -> job.run(world -> {
                    try (Window _ = world.icreateWindow().await()) {
                        if (world.rank() == 2) {
                            throw new ArithmeticException("the user's own bug");
                        }
                        world.barrier();
                    }
                }))
                .hasStackTraceContaining("the user's own bug")
                .hasStackTraceContaining("deadlock: rank 2 closes the window and waits for rank");
    }

    /** Prepares a call that both ranks must make. */
    enum Call {
        BARRIER(world -> world::barrier),
        CACHED_ONE_SHOT(world -> {
            Runnable sum = () -> world.run(allreduce(new long[1000], Op.SUM));
            sum.run();
            return sum;
        }),
        INIT(world -> () -> world.init(allreduce(new long[1], Op.SUM)).run()),
        IDUP(world -> () -> world.idup().await()),
        START(world -> {
            Plan sum = world.init(allreduce(new long[1], Op.SUM));
            sum.run();
            return sum::run;
        }),
        POST(world -> {
            Window other = world.icreateWindow().await();
            return () -> {
                other.post(1 - world.rank());
                other.start(1 - world.rank());
                other.complete();
                other.await();
                other.close();
            };
        }),
        EXCHANGE(world -> {
            Scene other = Scene.set(world, BufferKind.HEAP, 1);
            return () -> {
                other.window().iexchange(other.of(world.rank())).await();
                other.window().close();
            };
        }),
        SIGNAL_WHILE_ONE_IS_AWAITED(world -> {
            Scene other = Scene.set(world, BufferKind.HEAP, 1);
            other.window().lockAll();
            Request<Void> signal = other.window().iawaitSignal(1 - world.rank());
            return () -> {
                if (world.rank() == 1) {
                    signal.await();
                }
                other.window().putSignal(MemorySegment.NULL, other.of(1 - world.rank()), 0);
                signal.await();
                other.window().unlockAll();
                other.window().close();
            };
        }),
        CLOSE(world -> {
            Window other = world.icreateWindow().await();
            return () -> other.iclose().await();
        });

        private final Function<Communicator, Runnable> prepare;

        Call(Function<Communicator, Runnable> prepare) {
            this.prepare = prepare;
        }
    }

    @ParameterizedTest
    @EnumSource
    void theWindowFailsEverywhereAndTheAwaitedCallStillWorks(Call call) {
        Job.of(2).run(world -> {
            Window window = world.icreateWindow().await();
            Runnable awaited = call.prepare.apply(world);
            if (world.rank() == 1) {
                awaited.run();
            }
            assertThatThrownBy(window::close)
                    .isInstanceOf(MismatchException.class)
                    .hasMessageMatching("window 0: deadlock: rank 0 closes the window and waits for rank 1,"
                            + " which waits in .+ for a call that rank 0 has not made");
            if (world.rank() == 0) {
                awaited.run();
            }
        });
    }

    @Test
    void aCloseThatFollowsAnIcloseLooksToo() {
        Job.of(2).run(world -> {
            Window window = world.icreateWindow().await();
            if (world.rank() == 0) {
                assertThat(window.iclose().test()).isFalse();
                assertThatThrownBy(window::close).isInstanceOf(MismatchException.class);
            }
            world.barrier();
        });
    }

    @Test
    void theDependentOfAFutureMayMakeTheCall() {
        CountDownLatch chained = new CountDownLatch(1);
        Job.of(2).run(world -> {
            Window window = world.icreateWindow().await();
            if (world.rank() == 0) {
                CompletableFuture<Void> second = world.idup()
                        .toCompletableFuture()
                        .thenRun(() -> {
                            assertCloseKeepsWaiting();
                            world.barrier();
                        });
                chained.countDown();
                close(window);
                second.join();
            } else {
                awaitLatch(chained);
                world.idup().await();
                world.barrier();
                close(window);
            }
        });
    }

    @Test
    void aPeerThatWaitsThroughThisRankForASlowOneIsNoDeadlock() {
        Job.of(3).run(world -> {
            Window window = world.icreateWindow().await();
            long[] values = {1, 1, 1};
            Plan sum = world.init(allreduce(values, Op.SUM).withAlgorithm("ring"));
            sum.setup().await();
            if (world.rank() == 2) {
                assertCloseKeepsWaiting();
            }
            sum.start();
            if (world.rank() != 0) {
                sum.await();
            }
            close(window);
            sum.await();
            assertThat(values).containsOnly(3);
        });
    }

    @Test
    void aPeerThatWaitsForALockOnThisRankIsNoDeadlock() {
        Job.of(3).run(world -> {
            Window window = world.icreateWindow().await();
            Window other = world.icreateWindow().await();
            if (world.rank() == 2) {
                other.lock(0, EXCLUSIVE);
            }
            world.barrier();
            if (world.rank() == 2) {
                assertCloseKeepsWaiting();
                other.unlock(0);
            } else if (world.rank() == 1) {
                other.lock(0, EXCLUSIVE);
                other.unlock(0);
            }
            close(window);
            other.close();
        });
    }

    @Test
    void aPeerWhoseWaitHasALimitIsNoDeadlock() {
        Job.of(2).run(world -> {
            Window window = world.icreateWindow().await();
            if (world.rank() == 0) {
                window.close();
                world.idup().await();
            } else {
                Request<Communicator> copy = world.idup();
                assertThatThrownBy(() -> copy.await(WATCHED)).isInstanceOf(DeadlineException.class);
                window.close();
                assertThat(copy.await().size()).isEqualTo(2);
            }
        });
    }

    @Test
    void aSecondThreadOfThisRankMayMakeTheCall() {
        Job.of(2).run(world -> {
            Window window = world.icreateWindow().await();
            if (world.rank() == 0) {
                CompletableFuture<Void> second = later(world, world::barrier);
                close(window);
                second.join();
            } else {
                world.barrier();
                close(window);
            }
        });
    }

    @Test
    void aSecondThreadOfThePeerMayCloseTheWindow() {
        Job.of(2).run(world -> {
            Window window = world.icreateWindow().await();
            if (world.rank() == 0) {
                close(window);
                world.barrier();
            } else {
                CompletableFuture<Void> second = later(world, window::close);
                world.barrier();
                second.join();
            }
        });
    }

    /** Makes a call on a thread that the rank knows, once a deadlock would have been found. */
    private CompletableFuture<Void> later(Communicator world, Runnable call) throws InterruptedException {
        CountDownLatch known = new CountDownLatch(1);
        Runnable script = () -> {
            world.counters();
            known.countDown();
            assertCloseKeepsWaiting();
            call.run();
        };
        CompletableFuture<Void> done = CompletableFuture.runAsync(script, Thread::startVirtualThread);
        awaitLatch(known);
        return done;
    }

    private void close(Window window) {
        try {
            window.close();
        } finally {
            closed.countDown();
        }
    }

    private void assertCloseKeepsWaiting() {
        Awaitility.await()
                .dontCatchUncaughtExceptions()
                .during(WATCHED)
                .atMost(Duration.ofSeconds(30))
                .until(() -> closed.getCount() == 1);
    }

    @Test
    void aRankThatHasClosedMayWaitForOneThatIsClosing() {
        CountDownLatch probed = new CountDownLatch(1);
        Job.of(4).run(world -> {
            Window window = world.icreateWindow().await();
            if (world.rank() == 3) {
                Request<Void> closing = window.iclose();
                world.receive(MemorySegment.NULL, Datatype.BYTE, 0, 0);
                closing.await();
            } else if (world.rank() == 1) {
                assertThat(probed.await(3, TimeUnit.SECONDS))
                        .as("rank 0 closed before this rank")
                        .isFalse();
            }
            window.close();
            if (world.rank() == 0) {
                probed.countDown();
                world.send(MemorySegment.NULL, Datatype.BYTE, 3, 0);
            }
        });
    }
}

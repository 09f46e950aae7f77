package dev.reprise;

import static dev.reprise.testing.Eventually.assertNothingHeld;
import static dev.reprise.testing.Eventually.eventually;
import static dev.reprise.testing.Eventually.meet;
import static dev.reprise.testing.Eventually.pass;
import static dev.reprise.testing.LongBuffers.assertAll;
import static dev.reprise.testing.LongBuffers.assertSums;
import static dev.reprise.testing.LongBuffers.fill;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.reprise.api.Blocks;
import dev.reprise.api.CancelledException;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.DeadlineException;
import dev.reprise.api.Op;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.Plan;
import dev.reprise.api.RepriseException;
import dev.reprise.api.Request;
import dev.reprise.api.Sync;
import dev.reprise.testing.ChaosNetwork;
import dev.reprise.testing.EveryLink;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Cancelling, interrupting and closing, wherever the work stands. */
class CancelTest {
    private static final int COUNT = 1 << 20;
    private static final long GUARD = 0x5AFE_5AFE_5AFE_5AFEL;

    /** Where a transfer from rank 0 to rank 1 is held. A plan's staging slots are its bounce buffers. */
    enum Held {
        /** The receiver has started; nothing has been sent to take a slot for. */
        RECEIVER_QUEUED,
        /** Its slots are filled, and it does not empty them. */
        RECEIVER_HOLDING,
        /** The sender has started; the receiver has not, and grants no slot. */
        SENDER_QUEUED,
        /** The sender has filled every slot, and waits for them with more to send. */
        SENDER_HOLDING
    }

    static Stream<Arguments> states() {
        return Stream.of(Link.SHM, Link.CHAOS, Link.TCP, Link.UCX)
                .flatMap(link -> Stream.of(Held.values()).map(held -> Arguments.of(link, held)));
    }

    /** The receiver was waiting, so the transport had been asked to put the data straight into its buffer. */
    @ParameterizedTest
    @EnumSource(names = {"TCP", "UCX"})
    void dataThatArrivesAfterACancelLeavesTheBufferAlone(Link link) {
        CyclicBarrier both = new CyclicBarrier(2);
        Job.of(2).over(link).with("progress", "off").run(world -> {
            MemorySegment buffer = world.allocate(Datatype.LONG, 4);
            try (Plan plan = world.init(Collective.broadcast(buffer, Datatype.LONG, 0))) {
                plan.run();
                world.barrier();
                if (world.rank() == 1) {
                    plan.start();
                    plan.cancel(); // Waiting for it would let the sender hear of it.
                    fill(buffer, GUARD);
                }
                meet(both);
                if (world.rank() == 0) {
                    // Unless it has heard of the cancel already, this sends.
                    assertThat(catchThrowable(plan::run))
                            .satisfiesAnyOf(
                                    thrown -> assertThat(thrown).isNull(),
                                    thrown -> assertThat(thrown).isInstanceOf(CancelledException.class));
                }
                meet(both);
                assertSums(world);
            }
            assertAll(buffer, world.rank() == 1 ? GUARD : 0);
        });
    }

    @ParameterizedTest
    @MethodSource("states")
    void aTransferIsCancelledInEachOfItsStates(Link link, Held held) {
        int canceller = held.name().startsWith("SENDER") ? 0 : 1;
        boolean flowing = held.name().endsWith("HOLDING");
        CyclicBarrier both = new CyclicBarrier(2);
        Job.of(2).over(link).run(world -> {
            boolean sender = world.rank() == 0;
            try (Arena arena = Arena.ofConfined()) {
                // Confined memory moves only while its owner is inside Reprise, which is how the receiver is held.
                MemorySegment buffer =
                        sender ? MemorySegment.ofArray(new long[COUNT]) : arena.allocate(JAVA_LONG, COUNT);
                Plan plan = world.init(transfer(world, buffer).withSync(Sync.PSCW));
                plan.setup().await();
                boolean starts = flowing || world.rank() == canceller;
                if (starts && !sender) {
                    plan.start();
                    IntStream.range(0, 8).forEach(_ -> assertThat(plan.test()).isFalse());
                }
                meet(both);
                if (starts && sender) {
                    plan.start();
                    eventually().until(() -> !plan.test() && (dataBytes(world) > 0) == flowing);
                    assertThat(dataBytes(world)).isLessThan(buffer.byteSize());
                }
                meet(both);
                if (world.rank() == canceller) {
                    plan.cancel().await();
                    fill(buffer, GUARD);
                }
                meet(both);
                assertThatThrownBy(starts ? plan::await : plan::run)
                        .isInstanceOf(CancelledException.class)
                        .hasMessageContaining("rank " + canceller + " cancelled it");
                plan.close();
                fill(buffer, GUARD);
                assertNothingHeld(world, 0);
                meet(both);
                assertSums(world);
                assertAll(buffer, GUARD);
            }
        });
    }

    @ParameterizedTest
    @EnumSource(ChaosNetwork.Stage.class)
    void aReceiversCancelIsDoneOnlyWhenNoPushCanLandAnyMore(ChaosNetwork.Stage stage) {
        ChaosNetwork network = new ChaosNetwork(3);
        network.holdFrom(0, stage);
        Job.of(2).through(network::open).run(world -> {
            MemorySegment buffer = world.allocate(Datatype.LONG, COUNT);
            Plan plan = world.init(transfer(world, buffer));
            plan.start();
            if (world.rank() == 1) {
                eventually()
                        .until(() -> network.operations(ChaosNetwork.Kind.PUT_SIGNAL) > 0
                                && network.pending(ChaosNetwork.Stage.QUEUED)
                                                + network.pending(ChaosNetwork.Stage.IN_FLIGHT)
                                        == 1
                                && network.pending(stage) == 1);
                Request<Void> cancelled = plan.cancel();
                if (stage == ChaosNetwork.Stage.IN_FLIGHT) {
                    assertThatThrownBy(() -> cancelled.await(Duration.ofMillis(50)))
                            .isInstanceOf(DeadlineException.class);
                } else {
                    eventually().until(() -> network.operations(ChaosNetwork.Kind.FLUSH) == 2);
                }
                network.release();
                cancelled.await();
                fill(buffer, GUARD);
            }
            Throwable outcome = catchThrowable(plan::await);
            // The sender may have finished: its put had left its buffer.
            if (outcome != null || world.rank() == 1) {
                assertThat(outcome).isInstanceOf(CancelledException.class);
            }
            assertNothingHeld(world, 1);
            assertAll(buffer, world.rank() == 1 ? GUARD : 0);
        });
        assertThat(network.violations()).isEmpty();
    }

    @Test
    void aPeerThatPullsFromACancelledBufferNeverReportsSuccess() {
        CountDownLatch reading = new CountDownLatch(1);
        CountDownLatch overwritten = new CountDownLatch(1);
        Reprise.runLocal(2, world -> {
            // While its operation waits, rank 1 holds its lock, and cannot hear of the cancel.
            Op slow = Op.of("slow", 1, true, (left, _, out) -> {
                reading.countDown();
                Uninterruptibles.awaitUninterruptibly(overwritten, 40, TimeUnit.SECONDS);
                out.copyFrom(left);
            });
            MemorySegment send = world.allocate(Datatype.LONG, 1024);
            Plan plan =
                    world.init(Collective.reduce(send, world.allocate(Datatype.LONG, 1024), Datatype.LONG, slow, 1));
            plan.start();
            if (world.rank() == 0) {
                pass(reading);
                plan.cancel().await();
                fill(send, GUARD);
                overwritten.countDown();
            }
            assertThatThrownBy(plan::await).isInstanceOf(CancelledException.class);
        });
    }

    @EveryLink
    void aCancelDuringSetupFailsThePeersSetup(Link link) {
        CountDownLatch failed = new CountDownLatch(2);
        Job.of(3).over(link).run(world -> {
            if (world.rank() == 2) {
                pass(failed);
            }
            Plan plan = world.init(Collective.barrier());
            if (world.rank() == 0) {
                plan.cancel().await();
            }
            assertThatThrownBy(plan.setup()::await)
                    .isInstanceOf(CancelledException.class)
                    .hasMessage("barrier: rank 0 cancelled it");
            failed.countDown();
            assertSums(world);
            assertNothingHeld(world, 0);
        });
    }

    @EveryLink
    void anInterruptCancelsThePlanAndKeepsTheFlag(Link link) {
        CountDownLatch interrupted = new CountDownLatch(1);
        Job.of(2).over(link).run(world -> {
            Plan plan = world.init(Collective.barrier());
            plan.run();
            if (world.rank() == 0) {
                Thread.currentThread().interrupt();
            } else {
                pass(interrupted);
            }
            Throwable outcome = catchThrowable(() -> {
                // Rank 0's last signal may let one more replay finish here, rightly.
                plan.run();
                plan.run();
            });
            assertThat(outcome).isInstanceOf(CancelledException.class).hasMessageContaining("rank 0 was interrupted");
            assertThat(Thread.interrupted()).isEqualTo(world.rank() == 0);
            interrupted.countDown();
            assertSums(world);
        });
    }

    @EveryLink
    void replaysThatALeavingRankCompletedStillFinishOnASlowerPeer(Link link) {
        CountDownLatch left = new CountDownLatch(1);
        AtomicReference<Thread> leaver = new AtomicReference<>();
        Job.of(2).over(link).run(world -> {
            long[] value = {world.rank() == 0 ? 42 : -1};
            Plan plan = world.init(Collective.broadcast(value, 0).withSync(Sync.PASSIVE));
            plan.setup().await();
            if (world.rank() == 0) {
                plan.run();
                leaver.set(Thread.currentThread());
                left.countDown();
                return;
            }
            pass(left);
            leaver.get().join();
            plan.run();
            assertThat(value).containsExactly(42);
            assertThatThrownBy(plan::run)
                    .isInstanceOf(PeerFailedException.class)
                    .hasMessageContaining("rank 0 closed Reprise");
        });
    }

    @EveryLink
    void aRankThatLeavesTooEarlyIsNamedOnEveryPeer(Link link) {
        CyclicBarrier informed = new CyclicBarrier(5);
        Job.of(6).over(link).run(world -> {
            world.barrier();
            if (world.rank() != 4) {
                assertThatThrownBy(world::barrier)
                        .isInstanceOf(PeerFailedException.class)
                        .hasMessageContaining("rank 4 closed Reprise");
                meet(informed);
            }
        });
    }

    @Test
    void closingACommunicatorCancelsWhatIsPendingUnderItAndNothingElse() {
        CountDownLatch closed = new CountDownLatch(1);
        Reprise.runLocal(2, world -> {
            Communicator scope = world.idup().await();
            Communicator child = scope.idup().await();
            Plan plan = scope.init(Collective.barrier().withSync(Sync.PSCW));
            plan.setup().await();
            if (world.rank() == 0) {
                plan.start();
                Request<Communicator> copy = scope.idup();
                CompletableFuture<Void> call = scope.irun(Collective.barrier()).toCompletableFuture();
                scope.close();
                assertThatThrownBy(plan::await).isInstanceOf(CancelledException.class);
                assertThatThrownBy(copy::await).isInstanceOf(CancelledException.class);
                assertThatThrownBy(call::join).hasCauseInstanceOf(CancelledException.class);
                closed.countDown();
            } else {
                pass(closed);
            }
            assertSums(child);
            if (world.rank() == 1) {
                assertThatThrownBy(plan::run).hasMessageContaining("rank 0 closed the communicator");
                assertThatThrownBy(scope.idup()::await).hasMessageContaining("rank 0 closed the communicator");
                scope.close();
            }
            assertNothingHeld(world, 0);
        });
    }

    @Test
    void anotherThreadMayCloseAPlanThatIsBeingAwaited() {
        CountDownLatch done = new CountDownLatch(1);
        Reprise.runLocal(2, world -> {
            Plan plan = world.init(Collective.barrier());
            if (world.rank() == 0) {
                plan.start();
                Thread.ofPlatform().start(plan::close);
                assertThatThrownBy(plan::await).isInstanceOf(CancelledException.class);
                done.countDown();
            }
            pass(done);
        });
    }

    @Test
    void aRankThatThrowsIsTheFailureOfTheJobAndOfItsPeers() {
        AtomicReference<Throwable> seen = new AtomicReference<>();
        assertThatThrownBy(() -> Reprise.runLocal(2, world -> {
                    if (world.rank() == 1) {
                        throw new ArithmeticException("boom");
                    }
                    seen.set(catchThrowable(world::barrier));
                }))
                .isInstanceOf(ArithmeticException.class);
        assertThat(seen.get()).isInstanceOf(PeerFailedException.class).hasMessageContainingAll("rank 1", "boom");
    }

    @Test
    void aRankThatLeavesBeforeItsDataHasLandedFailsItsPeerAndDoesNotHangIt() {
        ChaosNetwork network = new ChaosNetwork(3);
        network.holdFrom(0, ChaosNetwork.Stage.IN_FLIGHT);
        Job job = Job.of(2).through(network::open).with(0, "close.timeout", "50ms");
        Throwable closing = catchThrowable(() -> job.run(world -> {
            Plan plan = world.init(Collective.broadcast(new long[1], 0));
            plan.start();
            if (world.rank() == 0) {
                eventually().until(() -> network.pending(ChaosNetwork.Stage.IN_FLIGHT) > 0);
            } else {
                assertThatThrownBy(plan::await)
                        .isInstanceOf(RepriseException.class)
                        .hasMessageContaining("rank 0");
                eventually()
                        .untilAsserted(
                                () -> assertThatThrownBy(world::barrier).hasMessageContaining("REPRISE_CLOSE_TIMEOUT"));
            }
        }));

        assertThat(closing)
                .hasMessageContainingAll("rank 0 has left", "REPRISE_CLOSE_TIMEOUT")
                .hasNoSuppressedExceptions();
    }

    private static Collective transfer(Communicator world, MemorySegment buffer) {
        Blocks none = Blocks.packed(0, 0);
        return world.rank() == 0
                ? Collective.alltoallv(buffer, Blocks.packed(0, COUNT), MemorySegment.NULL, none, Datatype.LONG)
                : Collective.alltoallv(MemorySegment.NULL, none, buffer, Blocks.packed(COUNT, 0), Datatype.LONG);
    }

    private static long dataBytes(Communicator world) {
        return world.counters().entrySet().stream()
                .filter(counter -> counter.getKey().matches("(shm|tcp|ucx|chaos)\\.bytes"))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }
}

package dev.reprise.internal.rma;

import static dev.reprise.api.Datatype.LONG;
import static dev.reprise.api.LockMode.EXCLUSIVE;
import static dev.reprise.api.LockMode.SHARED;
import static dev.reprise.internal.rma.Scene.awaitLatch;
import static dev.reprise.internal.rma.Scene.eventually;
import static dev.reprise.internal.rma.Scene.longs;
import static dev.reprise.internal.rma.Scene.reportOf;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.CancelledException;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.Region;
import dev.reprise.api.Request;
import dev.reprise.api.Window;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.ChaosNetwork;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class WindowEndTest {
    @ParameterizedTest
    @MethodSource(Scene.EVERY_WAY)
    void aRankThatHasClosedStillServesASlowerPeer(Link link, BufferKind kind) {
        CountDownLatch closing = new CountDownLatch(1);
        Job.of(2).over(link).run(world -> {
            Scene s = Scene.set(world, kind, 1);
            if (s.rank() == 0) {
                Request<Void> close = s.window().iclose();
                assertThat(close.test()).isFalse();
                assertThatIllegalStateException()
                        .isThrownBy(s.window()::lockAll)
                        .withMessage("the window is closed");
                closing.countDown();
                close.await();
                assertThat(s.contents()).containsExactly(5);
            } else {
                awaitLatch(closing);
                s.window().lock(0, EXCLUSIVE);
                s.window().put(longs(5), s.of(0), 0);
                s.window().unlock(0);
            }
            s.window().close();
        });
    }

    @ParameterizedTest
    @MethodSource(Scene.EVERY_WAY)
    void closingTheScopeWaitsForNoPeerAndSparesTheirLastEpochs(Link link, BufferKind kind) {
        CountDownLatch left = new CountDownLatch(1);
        Job.of(3).over(link).run(world -> {
            Scene s = Scene.set(world, kind, 1);
            Window window = s.window();
            if (s.rank() == 1) {
                window.post(0);
            } else if (s.rank() == 2) {
                window.lockAll();
                window.putSignal(longs(3), s.of(0), 0);
            } else {
                window.awaitSignal(2);
                window.start(1);
                window.put(longs(5), s.of(1), 0);
                window.complete();
                world.close();
                left.countDown();
                return;
            }
            awaitLatch(left);
            if (s.rank() == 1) {
                window.await();
                assertThat(s.contents()).containsExactly(5);
                window.awaitSignal(2);
            } else {
                window.putSignal(MemorySegment.NULL, s.of(1), 0);
                window.unlockAll();
            }
            window.close();
        });
    }

    /** Calls on rank 1 that need something of rank 0's. */
    enum Need {
        START(s -> s.window().start(0)),
        SIGNAL(s -> s.window().awaitSignal(0)),
        TESTED_SIGNAL(s -> eventually(() -> s.window().testSignal(0))),
        EXCHANGE(s -> s.window().iexchange(s.of(1)).await()),
        COMPLETE(s -> {
            s.window().post(0);
            s.window().await();
        });

        private final Scene.Script script;

        Need(Scene.Script script) {
            this.script = script;
        }
    }

    @ParameterizedTest
    @EnumSource
    void aWaitForARankThatHasClosedFailsAndNamesIt(Need need) {
        Job.of(2).over(Link.CHAOS).run(world -> {
            Scene s = Scene.set(world, BufferKind.HEAP, 1);
            assertThatThrownBy(s.rank() == 0 ? s.window()::close : () -> need.script.play(s))
                    .isInstanceOf(CancelledException.class)
                    .hasMessageEndingWith("rank 0 closed the window");
        });
    }

    @ParameterizedTest
    @MethodSource(Scene.EVERY_WAY)
    void anAccessToARankThatHasLeftFailsAndNamesIt(Link link, BufferKind kind) {
        CountDownLatch left = new CountDownLatch(1);
        Job.of(2).over(link).run(world -> {
            Scene s = Scene.set(world, kind, 1);
            if (s.rank() == 0) {
                s.window().awaitSignal(1);
                world.close();
                left.countDown();
            } else {
                s.window().lock(0, SHARED);
                s.window().putSignal(MemorySegment.NULL, s.of(0), 0);
                awaitLatch(left);
                assertThatThrownBy(() -> s.window().put(longs(1), s.of(0), 0))
                        .isInstanceOf(CancelledException.class)
                        .hasMessageContaining("rank 0 closed the communicator");
            }
        });
    }

    /** How rank 1 ends while it holds a lock, and what the others are told. */
    enum Ending {
        CANCEL("rank 1 cancelled it", s -> s.window().cancel().await()),
        CLOSE(
                "rank 1 closed the window while it was inside an epoch opened by lock on ranks [0]",
                s -> s.window().close()),
        INTERRUPT("rank 1 was interrupted", s -> {
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> s.window().iexchange(s.of(1)).await()).isInstanceOf(CancelledException.class);
            assertThat(Thread.interrupted()).isTrue();
        }),
        SCOPE("rank 1 closed the communicator", s -> s.world().close());

        private final String message;
        private final Scene.Script script;

        Ending(String message, Scene.Script script) {
            this.message = message;
            this.script = script;
        }
    }

    @ParameterizedTest
    @MethodSource(Scene.EVERY_LINK)
    void aHolderThatEndsReleasesEveryWaiterAndLeavesNothingBehind(Link link) {
        CyclicBarrier outside = new CyclicBarrier(3);
        Job.of(3).over(link).run(world -> {
            Map<String, Long> before = holdings(world);
            outside.await();
            for (Ending ending : Ending.values()) {
                try (Communicator scope = world.idup().await()) {
                    Scene s = Scene.set(scope, BufferKind.HEAP, 100_000);
                    if (s.rank() == 1) {
                        s.window().lock(0, EXCLUSIVE);
                    }
                    outside.await();
                    Request<Void> queued = s.rank() == 1 ? null : s.window().ilock(0, SHARED);
                    outside.await();
                    if (queued == null) {
                        s.window().put(s.memory(), s.of(0), 0);
                        ending.script.play(s);
                    } else {
                        assertThatThrownBy(queued::await)
                                .isInstanceOf(CancelledException.class)
                                .hasMessageContaining(ending.message);
                    }
                    s.window().close();
                }
            }
            Scene.set(world, BufferKind.HEAP, 1).window().close();
            eventually(() -> holdings(world).equals(before));
            outside.await();
        });
    }

    @ParameterizedTest
    @EnumSource
    void cancellingHeldTransfersLeavesTheBuffersAlone(ChaosNetwork.Stage stage) {
        int longs = 200_000;
        ChaosNetwork network = new ChaosNetwork(4);
        CyclicBarrier outside = new CyclicBarrier(2);
        Job.of(2).through(network::open).run(world -> {
            Scene s = Scene.set(world, BufferKind.ALLOCATED, 2 * longs);
            MemorySegment local = BufferKind.array(LONG, longs).fill((byte) 1);
            s.window().lockAll();
            outside.await();
            network.holdFrom(s.rank(), stage);
            if (s.rank() == 0) {
                s.window().put(local, s.of(1), 0);
            } else {
                s.window().get(local, s.of(0), 8L * longs);
            }
            Request<Void> flush = s.window().iflushAll();

            eventually(() -> s.count("in.flight") >= 2);
            world.idup().await().close();
            Request<Void> quiet = flush.cancel();
            world.idup().await().close();
            network.release();
            quiet.await();
            assertThatThrownBy(flush::await).isInstanceOf(CancelledException.class);

            s.memory().fill((byte) 9);
            local.fill((byte) 9);
            eventually(() -> network.pending(ChaosNetwork.Stage.IN_FLIGHT) == 0);
            MemorySegment guard = BufferKind.array(LONG, 2 * longs).fill((byte) 9);
            assertThat(s.memory().mismatch(guard)).isEqualTo(-1);
            assertThat(local.mismatch(guard)).isEqualTo(local.byteSize());
            Scene again = Scene.set(world, BufferKind.ALLOCATED, 1);
            again.window().lockAll();
            again.window().put(longs(5), again.of(1 - s.rank()), 0);
            again.window().unlockAll();
            again.window().close();
            assertThat(again.contents()).containsExactly(5);
        });
        assertThat(network.violations()).isEmpty();
    }

    @ParameterizedTest
    @MethodSource(Scene.EVERY_LINK)
    void aProgramThatThrowsFailsThoseInAnEpochOrInClose(Link link) {
        AtomicInteger told = new AtomicInteger();
        CountDownLatch ready = new CountDownLatch(2);
        Job job = Job.of(3).over(link);
        assertThatThrownBy(() -> job.run(world -> {
                    Scene s = Scene.set(world, BufferKind.ALLOCATED, 1);
                    if (s.rank() == 2) {
                        awaitLatch(ready);
                        throw new ArithmeticException("oops");
                    }
                    Request<Void> pending =
                            s.rank() == 0 ? s.window().istart(2) : s.window().iclose();
                    ready.countDown();
                    assertThatThrownBy(pending::await)
                            .isInstanceOfSatisfying(
                                    PeerFailedException.class,
                                    e -> assertThat(e.rank()).isEqualTo(2));
                    told.incrementAndGet();
                }))
                .hasMessage("oops");
        assertThat(told).hasValue(2);
    }

    @Test
    void cancellingACreationFailsThePeersAndSparesTheCommunicator() {
        CountDownLatch cancelled = new CountDownLatch(1);
        Job.of(2).run(world -> {
            if (world.rank() == 1) {
                awaitLatch(cancelled);
            }
            Request<Window> creation = world.icreateWindow();
            if (world.rank() == 0) {
                creation.cancel().await();
                cancelled.countDown();
            }
            assertThatThrownBy(creation::await).isInstanceOf(CancelledException.class);
            world.icreateWindow().await().close();
        });
    }

    @Test
    void aStalledWaitSaysWhoHoldsItUpAndWhatThatRankIsDoing() {
        Scene.play(Job.of(3), BufferKind.ALLOCATED, 1, s -> {
            if (s.rank() == 2) {
                s.window().lock(1, EXCLUSIVE);
            }
            s.world().barrier();
            Request<Void> lock = s.rank() == 0 ? s.window().ilock(1, SHARED) : null;
            if (lock != null) {
                // A peer that is short of a core may answer too late for one report.
                eventually(() -> reportOf(lock)
                        .contains("rank 1 is in no epoch of window 0"
                                + " (the lock on rank 1 was last taken by rank 2)"));
                assertThat(reportOf(lock)).startsWith("window 0: rank 0 has waited 0.001 s in lock, for ranks [1]");
            }
            s.world().barrier();
            if (lock != null) {
                lock.await();
            }
            if (s.rank() != 1) {
                s.window().unlock(1);
            }
        });
    }

    /** Whatever a rank meets, it meets an exception or the right sum, and never a hang. */
    @Test
    void windowsEndedAtRandomMomentsNeitherHangNorLeak() {
        CyclicBarrier outside = new CyclicBarrier(3);
        Job.of(3).over(Link.CHAOS).seed(11).run(world -> {
            Map<String, Long> before = holdings(world);
            outside.await();
            SplittableRandom random = new SplittableRandom(world.rank());
            for (int round = 0; round < Integer.getInteger("soak.rounds", 40); round++) {
                try (Communicator scope = world.idup().await();
                        Arena arena = Arena.ofConfined()) {
                    endAtRandom(scope, scope.allocate(LONG, 5000, arena), random);
                }
                outside.await();
            }
            eventually(() -> holdings(world).equals(before));
            outside.await();
        });
    }

    private static void endAtRandom(Communicator scope, MemorySegment memory, SplittableRandom random) {
        try {
            Request<Window> creation = scope.icreateWindow();
            if (random.nextInt(20) == 0) {
                creation.cancel();
            }
            Window window = creation.await();
            List<Region> regions = window.iexchange(window.attach(memory)).await();
            for (int target = 0; target < 3; target++) {
                window.lock(target, random.nextBoolean() ? SHARED : EXCLUSIVE);
                window.accumulate(longs(1), regions.get(target), 0, LONG, Op.SUM);
                window.putSignal(BufferKind.array(LONG, random.nextInt(4000)), regions.get(target), 8);
                if (random.nextInt(30) == 0) {
                    window.cancel();
                }
                window.unlock(target);
            }
            if (random.nextInt(4) > 0) {
                IntStream.range(0, 3).forEach(window::awaitSignal);
                window.close();
                assertThat(memory.get(JAVA_LONG, 0)).isEqualTo(3);
            }
        } catch (CancelledException e) {
            assertThat(e).hasMessageMatching(".*rank \\d (cancelled it|closed the).*");
        }
    }

    /** Ranks that compare these meet outside Reprise, since a collective holds memory and channels of its own. */
    private static Map<String, Long> holdings(Communicator world) {
        Map<String, Long> counters = new HashMap<>(world.counters());
        counters.keySet().retainAll(Set.of("memory.blocks", "control.channels", "chaos.registrations"));
        return counters;
    }
}

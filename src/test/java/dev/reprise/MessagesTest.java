package dev.reprise;

import static dev.reprise.api.Communicator.ANY_SOURCE;
import static dev.reprise.api.Communicator.ANY_TAG;
import static dev.reprise.api.Communicator.NO_RANK;
import static dev.reprise.testing.Eventually.eventually;
import static dev.reprise.testing.LongBuffers.assertAll;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.reprise.api.CancelledException;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.DeadlineException;
import dev.reprise.api.MismatchException;
import dev.reprise.api.Op;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.Plan;
import dev.reprise.api.Request;
import dev.reprise.api.Status;
import dev.reprise.api.Window;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.Eventually;
import dev.reprise.testing.EveryLink;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sends and receives. */
class MessagesTest {
    private static final int MANY = 100_000;

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void anOpenChainNeedsNoSpecialCaseAtItsEnds(int ranks) {
        Reprise.runLocal(ranks, world -> {
            int rank = world.rank();
            int[] got = {-1};
            Request<Status> receive = world.ireceive(got, rank == 0 ? NO_RANK : rank - 1, 7);
            world.isend(new int[] {10 + rank}, rank == ranks - 1 ? NO_RANK : rank + 1, 7)
                    .await();
            assertThat(receive.await())
                    .isEqualTo(rank == 0 ? new Status(NO_RANK, ANY_TAG, 0) : new Status(rank - 1, 7, 4));
            assertThat(got).containsExactly(rank == 0 ? -1 : 9 + rank);
        });
    }

    @EveryLink
    @Tag("slow")
    void everySizeGoesBetweenEveryKindOfBufferAndToTheRankItself(Link link) {
        Job.of(3).over(link).run(world -> {
            for (int count : new int[] {0, 1, 511, 512, 2049, 4200, 8300, 300_000}) {
                for (int kinds = 0; kinds < 16; kinds++) {
                    try (BufferKind.Source source = new BufferKind.Source(world)) {
                        MemorySegment send = source.create(BufferKind.values()[kinds / 4], Datatype.LONG, count);
                        MemorySegment recv = source.create(BufferKind.values()[kinds % 4], Datatype.LONG, count + 1);
                        int step = kinds % 5 == 0 && count % 2 == 0 ? 0 : 1;
                        int from = (world.rank() + 3 - step) % 3;
                        send.copyFrom(pattern(count, world.rank()));
                        Request<Void> sending = world.isend(send, Datatype.LONG, (world.rank() + step) % 3, kinds);
                        assertThat(world.receive(recv, Datatype.LONG, from, kinds)
                                        .count(Datatype.LONG))
                                .isEqualTo(count);
                        sending.await();
                        assertThat(recv.asSlice(0, 8L * count).mismatch(pattern(count, from)))
                                .isEqualTo(-1);
                        assertAll(recv.asSlice(8L * count), 0);
                    }
                }
            }
            assertNothingHeld(world);
        });
    }

    private static void assertNothingHeld(Communicator world) {
        eventually().pollInterval(Duration.ofMillis(100)).until(() -> {
            System.gc();
            return world.counters().get("memory.blocks") == 0;
        });
        Eventually.assertNothingHeld(world, 0);
    }

    private static MemorySegment pattern(int count, int seed) {
        return MemorySegment.ofArray(new SplittableRandom(seed).longs(count).toArray());
    }

    @EveryLink
    void aSmallMessageDoesNotOvertakeALargeOne(Link link) {
        Job.of(2).over(link).run(world -> {
            if (world.rank() == 0) {
                Request.awaitAll(List.of(world.isend(new byte[8 << 20], 1, 3), world.isend(new byte[8], 1, 3)));
            } else {
                Request<Status> first = world.ireceive(new byte[8 << 20], 0, ANY_TAG);
                Request<Status> second = world.ireceive(new byte[8 << 20], 0, ANY_TAG);
                assertThat(List.of(first.await().bytes(), second.await().bytes()))
                        .containsExactly(8L << 20, 8L);
            }
        });
    }

    @ParameterizedTest
    @EnumSource(
            value = Link.class,
            names = {"SHM", "TCP"})
    @Tag("slow")
    void manySendsBeforeAnyReceiveArriveInOrder(Link link) {
        Job.of(2).over(link).run(world -> {
            int count = link == Link.SHM ? 2 * MANY : MANY;
            List<Request<Void>> sends = IntStream.range(0, count)
                    .mapToObj(i -> world.isend(new int[] {i}, 1 - world.rank(), 0))
                    .toList();
            int[] got = new int[1];
            for (int i = 0; i < count; i++) {
                world.receive(got, 1 - world.rank(), 0);
                assertThat(got[0]).isEqualTo(i);
            }
            Request.awaitAll(sends);
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void manyTagsMatchInTheOppositeOrder(boolean receivesFirst) {
        Reprise.runLocal(2, world -> {
            int[][] got = new int[MANY][1];
            List<Request<?>> requests = new ArrayList<>();
            if (receivesFirst == (world.rank() == 0)) {
                world.barrier();
            }
            for (int i = 0; i < MANY; i++) {
                int tag = MANY - 1 - i;
                requests.add(
                        world.rank() == 0
                                ? world.isend(new int[] {i}, 1, i)
                                : world.ireceive(got[tag], i % 2 == 0 ? 0 : ANY_SOURCE, tag));
            }
            if (receivesFirst != (world.rank() == 0)) {
                world.barrier();
            }
            Request.awaitAll(requests);
            assertThat(IntStream.range(0, MANY).allMatch(i -> got[i][0] == i * world.rank()))
                    .isTrue();
        });
    }

    @Test
    void aMessageMeetsTheOldestReceiveThatItFits() {
        Reprise.runLocal(1, world -> {
            int[][] got = new int[5][1];
            List<Request<Status>> receives = List.of(
                    world.ireceive(got[0], 0, 9),
                    world.ireceive(got[1], ANY_SOURCE, 1),
                    world.ireceive(got[2], 0, ANY_TAG),
                    world.ireceive(got[3], 0, 1),
                    world.ireceive(got[4], ANY_SOURCE, ANY_TAG));
            IntStream.rangeClosed(1, 4).forEach(value -> world.send(new int[] {value}, 0, 1));
            assertThat(Request.awaitAny(receives)).isEqualTo(1);
            receives.getLast().await();
            assertThat(got).isDeepEqualTo(new int[][] {{0}, {1}, {2}, {3}, {4}});
        });
    }

    @EveryLink
    void whatARankSentBeforeItClosedCanBeReceivedAndNoMore(Link link) {
        Job.of(4).over(link).run(world -> {
            if (world.rank() == 0) {
                world.send(new int[] {5}, 3, 0);
            } else if (world.rank() == 3) {
                assertThatThrownBy(() -> world.receive(new int[1], 0, 1)).hasMessageContaining("rank 0 closed");
                assertThat(world.receive(Datatype.INT, 0, 0).data().get(JAVA_INT, 0))
                        .isEqualTo(5);
                assertThatThrownBy(() -> world.probe(0, 0)).hasMessageContaining("rank 0 closed");
                assertThatThrownBy(() -> world.probe(ANY_SOURCE, 0)).hasMessageContaining("no other member is left");
            }
        });
    }

    @EveryLink
    void closingOneCommunicatorEndsTheWaitForItsMessagesAlone(Link link) {
        Job.of(2).over(link).run(world -> {
            Communicator twin = world.idup().await();
            if (world.rank() == 0) {
                twin.send(new int[] {5}, 1, 0);
                twin.close();
            } else {
                twin.receive(new int[1], 0, 0);
                assertThatThrownBy(() -> twin.receive(new int[1], 0, 0))
                        .isInstanceOf(CancelledException.class)
                        .hasMessageContaining("rank 0 closed the communicator");
            }
            world.barrier();
        });
    }

    @EveryLink
    void aSenderLearnsThatItsReceiverHasClosedTheCommunicator(Link link) {
        Job.of(2).over(link).run(world -> {
            Communicator twin = world.idup().await();
            if (world.rank() == 1) {
                twin.close();
            } else {
                eventually()
                        .untilAsserted(() -> assertThatThrownBy(() -> twin.send(new int[1], 1, 0))
                                .hasMessageContaining("rank 1 closed the communicator"));
            }
            world.barrier();
        });
    }

    @Test
    void aSplitThatOneRankGivesUpLeavesTheOtherColorsAlone() {
        Job.of(2).run(world -> {
            for (int round = 0; round < 200; round++) {
                Request<Communicator> split = world.isplit(world.rank(), 0);
                if (world.rank() == round % 2) {
                    split.cancel();
                }
                if (catchThrowable(split::await) == null) {
                    assertThat(split.await().allreduce(1, Op.SUM)).isEqualTo(1);
                }
                world.barrier();
            }
        });
    }

    @EveryLink
    void aWildcardDoesNotMatchACollective(Link link) {
        Job.of(3).over(link).run(world -> {
            Request<Status> receive = world.ireceive(new long[1], ANY_SOURCE, ANY_TAG);
            world.barrier();
            assertThat(world.allreduce(1, Op.SUM)).isEqualTo(3);
            assertThat(receive.test()).isFalse();
            receive.cancel().await();
            world.barrier();
        });
    }

    @EveryLink
    void aReceiveThatIsCancelledAsItsMessageComesLosesNothing(Link link) {
        Job.of(2).over(link).run(world -> {
            for (int i = 0; i < (link == Link.SHM ? 10_000 : 500); i++) {
                int[] value = new int[i % 50 == 0 ? 20_000 : 1];
                world.barrier();
                if (world.rank() == 0) {
                    value[0] = i;
                    world.send(value, 1, 0);
                } else {
                    Request<Status> receive = world.ireceive(value, 0, 0);
                    if (i % 2 == 0) {
                        receive.test();
                    }
                    receive.cancel().await();
                    if (catchThrowable(receive::await) instanceof CancelledException) {
                        world.receive(value, 0, 0);
                    }
                    assertThat(value[0]).isEqualTo(i);
                }
            }
        });
    }

    @EveryLink
    void aSendThatNobodyHasReceivedCanBeCancelled(Link link) {
        Job.of(2).over(link).run(world -> {
            if (world.rank() == 0) {
                for (Request<Void> send : List.of(
                        world.isend(world.allocate(Datatype.BYTE, 1 << 20), Datatype.BYTE, 1, 0),
                        world.isendSynchronous(MemorySegment.NULL, Datatype.BYTE, 1, 0))) {
                    assertThat(send.test()).isFalse();
                    send.cancel().await();
                    assertThatThrownBy(send::await).isInstanceOf(CancelledException.class);
                }
            }
            world.barrier();
            assertThat(world.tryProbe(ANY_SOURCE, ANY_TAG)).isEmpty();
        });
    }

    @EveryLink
    void aMessageThatDoesNotFitNamesBothSidesAndWritesNothing(Link link) {
        Job.of(2).over(link).run(world -> {
            if (world.rank() == 0) {
                world.send(new int[] {1, 2, 3}, 1, 4);
                world.send(new int[MANY], 1, 4);
                world.send(new float[] {1}, 1, 4);
                world.send(new byte[] {1, 0, 0, 0}, 1, 4);
                world.barrier();
            } else {
                int[] got = new int[2];
                assertThatThrownBy(() -> world.receive(got, 0, 4))
                        .isInstanceOf(MismatchException.class)
                        .hasMessageContainingAll("rank 0 sent 3 elements of INT", "tag 4", "rank 1 has room for 2");
                assertThatThrownBy(() -> world.receive(got, 0, 4)).isInstanceOf(MismatchException.class);
                assertThatThrownBy(() -> world.receive(got, 0, 4)).hasMessageContainingAll("FLOAT", "expects INT");
                assertThat(got).containsOnly(0);
                Request<Status> unaffected = world.ireceive(got, 0, 5);
                assertThat(unaffected.test()).isFalse();
                unaffected.cancel();
                assertThat(world.probe(0, 4).bytes()).isEqualTo(4);
                assertThat(world.tryReceive(Datatype.INT, 0, 4)
                                .orElseThrow()
                                .await()
                                .data()
                                .get(JAVA_INT, 0))
                        .isEqualTo(1);
                world.barrier();
            }
        });
    }

    @Test
    void badArgumentsAreRefusedAtTheCall() {
        Reprise.runLocal(1, world -> {
            MemorySegment ints = MemorySegment.ofArray(new int[1]);
            assertThatThrownBy(() -> world.send(new int[1], 1, 0)).hasMessage("the receiver 1 is not a rank of 0..0");
            assertThatThrownBy(() -> world.send(new int[1], ANY_SOURCE, 0)).hasMessageContaining("receiver -1");
            assertThatThrownBy(() -> world.send(new int[1], 0, ANY_TAG)).hasMessageContaining("tag -1");
            assertThatThrownBy(() -> world.probe(-3, 0)).hasMessageContaining("sender -3");
            assertThatThrownBy(() -> world.receive(ints, Datatype.FLOAT, 0, 0)).hasMessageContaining("contradicts");
            assertThatThrownBy(() -> world.receive(ints.asReadOnly(), Datatype.INT, 0, 0))
                    .hasMessageContaining("read-only");
            world.close();
            assertThatThrownBy(() -> world.send(new int[1], 0, 0)).hasMessageContaining("closed");
        });
    }

    @EveryLink
    void aMasterHearsOnceOfAFailedWorkerAndGoesOnWithTheOthers(Link link) {
        Job job = Job.of(3).over(link);
        Throwable thrown = catchThrowable(() -> job.run(world -> {
            if (world.rank() == 0) {
                world.receive(new int[1], 1, 0);
                assertThatThrownBy(() -> world.receive(new int[1], ANY_SOURCE, 0))
                        .isInstanceOf(PeerFailedException.class)
                        .hasMessageContainingAll("rank 1", "worker");
                assertThatThrownBy(() -> world.send(new int[1], 1, 0)).isInstanceOf(PeerFailedException.class);
                world.send(new int[1], 2, 0);
                assertThat(world.receive(new int[1], ANY_SOURCE, 0).source()).isEqualTo(2);
            } else {
                if (world.rank() == 2) {
                    world.receive(new int[1], 0, 0);
                }
                world.send(new int[1], 0, 0);
                if (world.rank() == 1) {
                    throw new ArithmeticException("worker");
                }
            }
        }));
        assertThat(thrown).isInstanceOf(ArithmeticException.class).hasNoSuppressedExceptions();
    }

    @Test
    void aFloodIsHeldBackAndACancelStillGetsThrough() {
        Reprise.runLocal(2, world -> {
            Plan plan = world.init(Collective.barrier());
            plan.run();
            if (world.rank() == 0) {
                byte[] data = new byte[4000];
                List<Request<Void>> sends = IntStream.range(0, 2 * MANY)
                        .mapToObj(_ -> world.isend(data, 1, 0))
                        .toList();
                assertThat(world.counters().get("shm.bytes")).isLessThan(4 << 20);
                plan.cancel().await();
                world.barrier();
                sends.getLast().cancel().await();
                assertThatThrownBy(sends.getLast()::await).isInstanceOf(CancelledException.class);
            } else {
                assertThatThrownBy(plan::run).isInstanceOf(CancelledException.class);
                Request<Void> barrier = world.irun(Collective.barrier());
                barrier.await();
            }
        });
    }

    @EveryLink
    void virtualThreadsShareOneCommunicator(Link link) {
        Job.of(2).over(link).run(world -> {
            try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
                List<Callable<Long>> talks = IntStream.range(0, 20)
                        .<Callable<Long>>mapToObj(tag -> () -> {
                            long[] ball = new long[1 + tag * 500];
                            for (int turn = world.rank(); turn < 20 + world.rank(); turn++) {
                                if (turn % 2 == 0) {
                                    ball[0] += tag;
                                    world.send(ball, 1 - world.rank(), tag);
                                } else {
                                    world.receive(ball, 1 - world.rank(), tag);
                                }
                            }
                            return ball[0];
                        })
                        .toList();
                List<Future<Long>> sums = threads.invokeAll(talks);
                for (int tag = 0; tag < 20; tag++) {
                    assertThat(sums.get(tag).get()).isEqualTo(20L * tag);
                }
            }
        });
    }

    @Test
    void anInterruptWithdrawsThatReceiveAlone() {
        Reprise.runLocal(1, world -> {
            Request<Status> other = world.ireceive(new int[1], 0, 1);
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> world.receive(new int[1], 0, 0)).isInstanceOf(CancelledException.class);
            assertThatThrownBy(() -> Request.awaitAny(List.of(other))).isInstanceOf(CancelledException.class);
            assertThat(Thread.interrupted()).isTrue();
            world.send(new int[1], 0, 1);
            assertThat(other.await().tag()).isEqualTo(1);
        });
    }

    @Test
    void aStallReportNamesTheTagsOnBothSides() {
        Reprise.runLocal(2, world -> {
            world.send(new int[1], 1 - world.rank(), 10 + world.rank());
            world.barrier();
            if (world.rank() == 0) {
                Request<Status> receive = world.ireceive(new int[1], 1, 7);
                eventually()
                        .untilAsserted(() -> assertThatThrownBy(() -> receive.await(Duration.ofMillis(30)))
                                .hasMessageContainingAll(
                                        "receive of tag 7 from rank 1", "tag 11 from rank 1", "tag 10 from rank 0"));
            }
            world.barrier();
        });
    }

    @Test
    void aReceiveFromAnySourceIsNoDeadlockWithARankThatIsClosingAWindow() {
        Reprise.runLocal(3, world -> {
            Window window = world.icreateWindow().await();
            if (world.rank() == 1) {
                world.receive(new int[1], ANY_SOURCE, 0);
            } else if (world.rank() == 2) {
                Request<Status> never = world.ireceive(new int[1], 1, 0);
                assertThatThrownBy(() -> never.await(Duration.ofMillis(2500))).isInstanceOf(DeadlineException.class);
                world.send(new int[1], 1, 0);
            }
            window.close();
        });
    }

    @Test
    @Tag("heavy")
    void aMessageMayBeLongerThanAnyArray() {
        Reprise.runLocal(2, world -> {
            try (Arena arena = Arena.ofConfined()) {
                long bytes = (2L << 30) + 8;
                MemorySegment data =
                        world.rank() == 0 ? arena.allocate(bytes, 8) : world.allocate(Datatype.BYTE, bytes, arena);
                for (int sender = 0; sender < 2; sender++) {
                    data.set(JAVA_LONG, bytes - 8, world.rank());
                    if (world.rank() == sender) {
                        world.send(data, Datatype.BYTE, 1 - sender, 0);
                    } else {
                        world.receive(data, Datatype.BYTE, sender, 0);
                    }
                    assertThat(data.get(JAVA_LONG, bytes - 8)).isEqualTo(sender);
                }
            }
        });
    }
}

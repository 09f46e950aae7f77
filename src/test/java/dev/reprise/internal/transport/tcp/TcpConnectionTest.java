package dev.reprise.internal.transport.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import ai.djl.training.loss.Loss;
import dev.reprise.internal.control.Control;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Route;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Connections, control messages and signs of life. */
class TcpConnectionTest extends TcpFixture {
    @Test
    void nothingIsDialledUntilItIsUsed() {
        open(3);
        tcp(0).query(2).tryFlush(Completion.local());

        greet(0, 1);
        cluster.pollAWhile();

        assertThat(IntStream.range(0, 3).mapToLong(rank -> cluster.rank(rank).counter("tcp.connections")))
                .containsExactly(1L, 1L, 0L);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 16})
    void crossingDialsLeaveOneConnectionAndEveryMessageInOrder(int dials) {
        int ranks = 7;
        int[] lengths = {0, 1, 1000, Frames.MESSAGE_BYTES, Frames.MESSAGE_BYTES, 2};
        open(ranks, "dials", "" + dials);
        SplittableRandom random = new SplittableRandom(dials);
        List<byte[]> messages = Arrays.stream(lengths).mapToObj(byte[]::new).toList();
        messages.forEach(random::nextBytes);
        for (byte[] message : messages) {
            for (int pair = 0; pair < ranks * ranks; pair++) {
                if (pair / ranks != pair % ranks) {
                    send(pair / ranks, pair % ranks, message);
                }
            }
            tcp(random.nextInt(ranks)).poll();
        }

        cluster.pollUntil("all arrive", () -> controls.size() == ranks * (ranks - 1) * lengths.length);

        controls.stream()
                .collect(Collectors.groupingBy(each -> List.of(each.from(), each.to())))
                .forEach((pair, got) -> assertThat(
                                got.stream().map(Control::message).toArray())
                        .matches(array -> Arrays.deepEquals(array, messages.toArray()), "in order between " + pair));
        for (int rank = 0; rank < ranks; rank++) {
            assertThat(cluster.rank(rank).counter("tcp.connections")).isEqualTo(ranks - 1);
            assertThat(cluster.rank(rank).counter("tcp.dials.peak")).isBetween(1L, (long) dials);
        }
        assertThat(losses).isEmpty();
        assertThat(log).isEmpty();
    }

    @Test
    void aStoppedPeerDoesNotKeepTheOnlyDialAndAQueuedOneIsNotSilent() {
        open(3, "dials", "1");
        cluster.rank(1).setPaused(true);
        send(0, 1, new byte[1]);
        send(0, 2, new byte[1]);
        tcp(0).poll();

        assertThat(tcp(0).pulse(1)).isEqualTo(tcp(0).pulse(1));
        assertThat(tcp(0).pulse(2)).isNotEqualTo(tcp(0).pulse(2));
        cluster.pollUntil("rank 2 is reached", () -> !controls.isEmpty());
        cluster.rank(1).setPaused(false);
        cluster.pollUntil("rank 1 is reached after all", () -> controls.size() == 2);
    }

    @Test
    void aRankThatOnlyBeatsShowsLifeToOneThatDialsIt() {
        open(2);
        cluster.rank(1).setPaused(true);
        send(0, 1, new byte[1]);

        assertBeatsAreFelt(1, 0);

        cluster.rank(1).setPaused(false);
        cluster.pollUntil("the message arrives", () -> controls.size() == 1);
        assertThat(log).isEmpty();
    }

    @Test
    void aBeatInTheMiddleOfAFragmentIsFeltAndDamagesNothing() {
        open(2, "transfers.per.peer", "64", "transfers.total", "128");
        greet(0, 1);
        Route route = new Route(cluster, 0, 1);
        Route.Near source = route.near(15 << 20);
        Route.Far sink = route.far(15 << 20);
        byte[] sent = Route.fill(source.span(), 1);
        route.target().setPaused(true);
        route.put(source, sink, Completion.local());
        cluster.pollAWhile();
        assertThat(tcp(0).find(1).sendQueue().writer().isLending()).isTrue();
        route.origin().setPaused(true);
        route.target().setPaused(false);
        cluster.pollAWhile();

        assertBeatsAreFelt(0, 1);

        route.origin().setPaused(false);
        route.flush();
        Route.assertHolds(sink.span(), sent);
    }

    @Test
    void beatsFromAnotherThreadDamageNoTransfer() {
        open(2);
        Route route = new Route(cluster, 0, 1);
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> beating = CompletableFuture.runAsync(
                () -> {
                    while (!done.get()) {
                        tcp(0).beat();
                        tcp(1).beat();
                        LockSupport.parkNanos(10_000);
                    }
                },
                task -> new Thread(task).start());
        Route.Near near = route.near(3 << 20);
        Route.Far far = route.far(3 << 20);
        try {
            for (int round = 0; round < 10; round++) {
                byte[] sent = Route.fill(near.span(), round);
                route.put(near, far, Completion.local());
                route.flush();
                Route.fill(near.span(), -1);
                Completion got = Completion.local();
                route.get(near, far, got);
                cluster.pollUntil("the get", got::isDone);
                Route.assertHolds(near.span(), sent);
            }
        } finally {
            done.set(true);
            beating.join();
        }
    }

    @Test
    void anInterruptedCallerClosesNoChannel() {
        int ranks = 7;
        open(ranks);
        Thread.currentThread().interrupt();
        try {
            IntStream.range(1, ranks).forEach(peer -> send(0, peer, new byte[60_000]));
            IntStream.range(1, ranks).forEach(peer -> send(peer, 0, new byte[1]));
            long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
            while (controls.size() < 2 * (ranks - 1) && losses.isEmpty() && System.nanoTime() < deadline) {
                IntStream.range(0, ranks).forEach(rank -> tcp(rank).poll());
                tcp(0).beat();
            }
        } finally {
            assertThat(Thread.interrupted()).as("the flag is kept").isTrue();
        }

        assertThat(controls).hasSize(2 * (ranks - 1));
        assertThat(losses).isEmpty();
    }

    @Test
    void closingWithUnreadInputLosesNothingAndTheLossComesLast() {
        open(2);
        greet(0, 1);
        send(1, 0, new byte[60_000]);
        send(0, 1, new byte[60_000]);

        cluster.close(0);
        cluster.pollUntil("the loss", () -> !losses.isEmpty());

        assertThat(controls).anyMatch(control -> control.to() == 1 && control.message().length == 60_000);
        assertThat(losses).containsExactly(new Loss(1, 0, true, "its connection closed"));
        assertThat(log).isEmpty();
    }

    @Test
    void closingStillDialsForAMessageThatWaits() {
        open(2);
        send(1, 0, new byte[3]);

        cluster.close(1);

        assertThat(controls).hasSize(1);
    }

    @Test
    void closingEndsAtTheDeadlineIfThePeerIsStopped() {
        open(2);
        greet(0, 1);
        while (Route.trySend(tcp(0).link(1), new byte[60_000])) {
            tcp(0).poll();
        }

        tcp(0).close(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(20));

        assertThat(log).containsExactly("rank 0 closed before rank 1 had taken all that was sent to it");
    }

    @Test
    void aPeerThatHasGivenUpIsReportedAsNeverReached() {
        open(2);
        tcp(1).sever(0);

        send(0, 1, new byte[1]);
        cluster.pollUntil("the loss", () -> !losses.isEmpty());

        assertThat(losses).singleElement().matches(loss -> loss.rank() == 0 && !loss.established());
        assertThat(losses.getFirst().why()).contains("cannot be reached at 127.0.0.1:", "given up on this rank");
        assertThat(tcp(0).isFlushed()).isTrue();
    }

    @Test
    void aPeerThatLeftEarlierIsReportedAsNeverReached() {
        open(2);
        cluster.close(1);

        send(0, 1, new byte[1]);
        cluster.pollUntil("the loss", () -> !losses.isEmpty());

        assertThat(losses).singleElement().matches(loss -> loss.peer() == 1 && !loss.established());
    }

    private void assertBeatsAreFelt(int from, int to) {
        for (int i = 0; i < 3; i++) {
            long before = tcp(to).pulse(from);
            cluster.pollUntil("a sign of life", () -> {
                tcp(from).beat();
                return tcp(to).pulse(from) != before;
            });
        }
    }
}

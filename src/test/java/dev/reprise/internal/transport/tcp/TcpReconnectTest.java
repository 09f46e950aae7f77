package dev.reprise.internal.transport.tcp;

import static dev.reprise.internal.transport.Route.assertHolds;
import static dev.reprise.internal.transport.Route.fill;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.net.Sockets;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Link;
import dev.reprise.internal.transport.Route;
import dev.reprise.internal.transport.Route.Far;
import dev.reprise.internal.transport.Route.Near;
import dev.reprise.internal.wire.WireWriter;
import dev.reprise.testing.Certificates;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a broken channel does to each state of a connection. {@link ResetsTest} has whole jobs. */
class TcpReconnectTest extends TcpFixture {
    /** It is lent, and the two sockets hold all of it. */
    private static final int LARGE = 150_000;

    private Route route;

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aResetLosesAndRepeatsNothingAndEachEndTellsOfItOnce(int breaker) {
        connect();
        send(0, 1, new byte[] {1});
        send(1, 0, new byte[] {2});

        reset(breaker);
        send(0, 1, new byte[] {3});
        cluster.pollUntil("all arrive", () -> controls.size() == 3);
        cluster.pollAWhile();

        assertThat(controls.stream().filter(each -> each.to() == 1).map(each -> each.message()[0]))
                .containsExactly((byte) 1, (byte) 3);
        assertThat(controls).hasSize(3);
        assertThat(losses).isEmpty();
        assertThat(log).hasSize(2).allMatch(line -> line.matches("rank . reconnected to rank . after its conn.*"));
        for (int rank = 0; rank < 2; rank++) {
            assertThat(cluster.rank(rank).counter("tcp.reconnects")).isOne();
            assertThat(cluster.rank(rank).counter("tcp.connections")).isOne();
        }
    }

    @Test
    void aSourceIsFreeWithoutThePeersHelpAndIsNotReadAgain() {
        connect();
        Near source = route.near(LARGE);
        Far sink = route.far(LARGE);
        byte[] sent = fill(source.span(), 1);
        Completion completion = Completion.local();
        route.target().setPaused(true);
        route.put(source, sink, completion);
        cluster.pollUntil("the source is free", completion::isLocallyDone);

        fill(source.span(), 2);
        reset(1);
        route.target().setPaused(false);
        route.flush();

        assertHolds(sink.span(), sent);
    }

    @Test
    void aMessagesLoanEndsWithoutThePeersHelpThoughLaterFramesFillTheSocket() {
        connect();
        route.target().setPaused(true);
        Link link = tcp(0).link(1);
        MemorySegment array = MemorySegment.ofArray(new byte[40_000]).fill((byte) 1);
        Copies.copy(array, 0, NativeAccess.ALL, link.claim(40_000), 40_000);
        long loan = link.commitLending(array, 0, 40_000);
        while (link.claim(Frames.MESSAGE_BYTES) != 0) {
            link.commit();
        }
        assertThat(link.askBack(loan)).isFalse();

        cluster.pollUntil("the loan is over", () -> link.askBack(loan));
        array.fill((byte) 2);
        reset(1);
        route.target().setPaused(false);
        cluster.pollUntil("the message", () -> !controls.isEmpty());

        assertThat(controls.getFirst().message()).hasSize(40_000).containsOnly(1);
    }

    @Test
    void aReplyIsResentThoughItsRegionHasBeenClosed() {
        connect();
        Near sink = route.near(LARGE);
        Far source = route.far(LARGE);
        byte[] held = fill(source.span(), 1);
        Completion completion = Completion.local();
        route.origin().setPaused(true);
        route.get(sink, source, completion);
        FrameWriter writer = tcp(1).find(0).sendQueue().writer();
        cluster.pollUntil("the reply is written", () -> writer.regionLoans() == 1 && writer.isEmpty());

        source.registration().close();
        fill(source.span(), 2);
        reset(0);
        route.origin().setPaused(false);
        cluster.pollUntil("the get", completion::isDone);

        assertHolds(sink.span(), held);
    }

    @Test
    void aStreamWithNothingGoingBackIsAcknowledgedBeforeItFillsItsBuffer() {
        connect();
        Near source = route.near(Frames.SMALL_BYTES);
        Far sink = route.far(Frames.SMALL_BYTES);
        Far counters = route.counters(1);
        int puts = 2 * SendBuffer.MOST_KEPT_BYTES / Frames.SMALL_BYTES;

        for (int put = 1; put <= puts; put++) {
            route.putSignal(source, sink, counters, put, Completion.local());
        }

        cluster.pollUntil("the last put", () -> counters.counter(0) == puts);
        assertThat(tcp(0).find(1).bytesRead()).isBetween(1L, (long) puts / 4 * Frames.ACK_BYTES);
    }

    @Test
    void closingResendsWhatAResetTook() {
        connect();
        send(0, 1, new byte[60_000]);
        reset(1);

        cluster.close(0);

        assertThat(controls).singleElement().matches(control -> control.message().length == 60_000);
        assertThat(losses).containsExactly(new Loss(1, 0, true, "its connection closed"));
    }

    @Test
    void aPeerWhosePortRefusesIsLost() {
        connect();
        reset(1);
        tcp(1).close(System.nanoTime());
        route.target().setPaused(true);

        cluster.pollUntil("the loss", () -> !losses.isEmpty());

        assertThat(losses).singleElement().matches(loss -> loss.rank() == 0 && loss.established());
        assertThat(losses.getFirst().why()).contains("its connection broke (", "cannot be reached at", "refused");
    }

    @Test
    void aPeerThatGaveUpMeanwhileIsLost() {
        connect();
        reset(1);
        tcp(1).sever(0);

        cluster.pollUntil("the loss", () -> !losses.isEmpty());

        assertThat(losses)
                .singleElement()
                .matches(loss -> loss.established() && loss.why().contains("given up"));
    }

    @Test
    void aPeerThatWasOnlyStoppedShowsNoLifeMeanwhileAndKeepsItsChannel() {
        connect("heartbeat.timeout", "3s");
        route.target().setPaused(true);
        long pulse = tcp(0).pulse(1);

        cluster.pollUntil("the channel is doubted", () -> {
            tcp(0).checkPeers();
            return !tcp(0).find(1).isSound();
        });
        assertThat(tcp(0).pulse(1)).isEqualTo(pulse);
        cluster.pollAWhile();
        assertThat(tcp(0).pulse(1)).isEqualTo(pulse);

        route.target().setPaused(false);
        greet(1, 0);
        cluster.pollUntil("the dial is deferred", () -> tcp(0).pulse(1) < 0);
        cluster.pollUntil("the dial is dropped", () -> tcp(0).pulse(1) > 0);
        assertThat(cluster.rank(0).counter("tcp.reconnects")).isZero();
        assertThat(log).isEmpty();
    }

    @Test
    void aChannelThatEndsInItsTlsHandshakeIsNoticedAtOnce() {
        open(2, "tls.key.store", Certificates.VALID.path(), "tls.key.store.password", Certificates.PASSWORD);
        send(0, 1, new byte[1]);
        route = new Route(cluster, 0, 1);
        cluster.pollUntil("rank 1 accepts", () -> tcp(1).find(0) != null);
        route.target().setPaused(true);
        cluster.pollUntil("rank 0 has the verdict", tcp(0).find(1)::isGreeting);

        shutDown(1);

        cluster.pollUntil("rank 0 gives up the channel", () -> !tcp(0).find(1).hasChannel());
        route.target().setPaused(false);
        cluster.pollUntil("the message", () -> controls.size() == 1);
        assertThat(losses).isEmpty();
    }

    @Test
    void aDialThatIsReachedAndThenDroppedIsMadeAgain() throws IOException {
        connect();
        try (ServerSocket blackHole = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
            byte[] nowhere = new WireWriter()
                    .putBytes(blackHole.getInetAddress().getAddress())
                    .putInt(blackHole.getLocalPort())
                    .toBytes();
            tcp(0).connect(List.of(tcp(0).address(), nowhere), new byte[1]);
            route.target().setPaused(true);
            CompletableFuture<Void> dialledTwice = CompletableFuture.runAsync(() -> {
                try (Socket _ = blackHole.accept();
                        Socket second = blackHole.accept()) {
                    second.shutdownOutput();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });

            reset(1);

            cluster.pollUntil("the second dial", dialledTwice::isDone);
            dialledTwice.join();
            tcp(0).sever(1);
            tcp(1).sever(0);
        }
    }

    @Test
    void aRedialDoesNotQueueBehindOtherDials() {
        open(3, "dials", "1");
        greet(0, 1);
        cluster.rank(1).setPaused(true);
        cluster.rank(2).setPaused(true);
        reset(1);
        tcp(1).close(System.nanoTime());
        send(0, 2, new byte[1]);

        // The dial to rank 2 has the only place, and so few polls end long before it gives that up.
        cluster.pollAWhile();

        assertThat(losses).singleElement().matches(loss -> loss.peer() == 1);
        cluster.rank(2).setPaused(false);
    }

    private void shutDown(int rank) {
        try {
            tcp(rank).find(1 - rank).channel().shutdownOutput();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** What that rank had not read is gone. */
    private void reset(int rank) {
        Sockets.reset(tcp(rank).find(1 - rank).channel());
    }

    private void connect(String... settings) {
        open(2, settings);
        greet(0, 1);
        greet(1, 0);
        route = new Route(cluster, 0, 1);
    }
}

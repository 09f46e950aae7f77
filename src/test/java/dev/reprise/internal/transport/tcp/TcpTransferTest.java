package dev.reprise.internal.transport.tcp;

import static dev.reprise.internal.transport.Route.assertHolds;
import static dev.reprise.internal.transport.Route.fill;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Span;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Route;
import dev.reprise.internal.transport.Route.Far;
import dev.reprise.internal.transport.Route.Near;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What tcp promises about data beyond the contract of all transports. */
class TcpTransferTest extends TcpFixture {
    /** More than a socket's buffers take while nobody reads. */
    private static final int HUGE = 24 << 20;

    private Route route;

    @Test
    void aSmallPutCostsOneFrameAndNoAnswer() {
        connect();
        Far counters = route.counters(1);
        long out = tcp(1).pulse(0);
        long back = tcp(0).pulse(1);
        Completion completion = Completion.local();

        route.putSignal(route.near(100), route.far(100), counters, 1, completion);
        assertThat(completion.isDone()).isTrue();
        route.origin().setPaused(true);
        cluster.pollUntil("the signal", () -> counters.counter(0) == 1);
        route.origin().setPaused(false);
        cluster.pollAWhile();

        assertThat(tcp(1).pulse(0) - out).isEqualTo(Frames.LONGEST_HEAD_BYTES + 100);
        assertThat(tcp(0).pulse(1)).isEqualTo(back);
    }

    @Test
    void aSignalAndAControlMessageWaitForOneFragmentAtMost() {
        connect("transfers.per.peer", "64", "transfers.total", "128");
        Far counters = route.counters(1);
        Near source = route.near(HUGE);
        Far sink = route.far(HUGE);
        route.target().setPaused(true);
        route.put(source, sink, Completion.local());
        cluster.pollAWhile();
        route.origin().setPaused(true);
        route.target().setPaused(false);
        cluster.pollAWhile();
        long taken = tcp(1).pulse(0);

        route.signal(counters, 0, 1, Completion.local());
        send(0, 1, new byte[1]);
        // Beats write what is staged, and stage no further fragment.
        cluster.pollUntil("both arrive", () -> {
            tcp(0).beat();
            return counters.counter(0) == 1 && controls.size() == 1;
        });

        assertThat(tcp(1).pulse(0)).isBetween(taken, HUGE / 2L + Frames.FRAGMENT_BYTES);
        route.origin().setPaused(false);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPutIsAcknowledgedWithNoOtherFrameGoingBack(boolean remote) {
        connect();
        Far counters = route.counters(1);
        Completion completion = remote ? Completion.remote() : Completion.local();

        route.putSignal(route.near(100_000), route.far(100_000), counters, 1, completion);
        cluster.pollUntil("the signal", () -> counters.counter(0) == 1);

        cluster.pollUntil("the acknowledgement", () -> route.origin().counter("transfers.push.inflight") == 0);
    }

    @Test
    void aBeatIsASignOfLifeAndNoWork() {
        connect();
        route.target().setPaused(true);
        long before = tcp(1).pulse(0);

        tcp(0).beat();

        cluster.pollUntil("the beat", () -> {
            assertThat(tcp(1).poll()).isZero();
            return tcp(1).pulse(0) > before;
        });
        route.target().setPaused(false);
    }

    @Test
    void bothEndsBoundWhatTheKernelTakes() throws IOException {
        connect("tcp.send.buffer", "48KiB");

        for (int rank = 0; rank < 2; rank++) {
            assertThat(tcp(rank).find(1 - rank).channel().getOption(StandardSocketOptions.SO_SNDBUF))
                    .isEqualTo(48 << 10);
        }
    }

    @Test
    void smallPutsToAStoppedPeerAreRefusedInTheEndAndNoneIsLost() {
        connect();
        Near source = route.near(Frames.SMALL_BYTES);
        Far sink = route.far(Frames.SMALL_BYTES);
        Far counters = route.counters(1);
        long accepted = 0;

        while (route.tryPutSignal(source, sink, counters, accepted + 1, Completion.local())) {
            accepted++;
        }
        route.flush();

        assertThat(counters.counter(0)).isEqualTo(accepted).isPositive();
    }

    @Test
    void getsAreServedWithinTheTargetsLimits() {
        open(3, "transfers.per.peer", "1", "transfers.total", "1");
        Completion completion = Completion.local();
        for (int origin = 1; origin < 3; origin++) {
            Route way = new Route(cluster, origin, 0);
            way.get(way.near(2 << 20), way.far(2 << 20), completion);
        }

        cluster.pollUntil("both gets", completion::isDone);

        assertThat(cluster.rank(0).counter("transfers.fragments")).isEqualTo((4 << 20) / Frames.FRAGMENT_BYTES);
        assertThat(cluster.rank(0).counter("transfers.push.inflight.peak")).isOne();
        assertThat(cluster.rank(1).counter("transfers.pull.inflight.peak")).isOne();
    }

    @Test
    void moreGetsThanAPeerAllowsWaitAtTheirOrigin() {
        connect("transfers.per.peer", "5000", "transfers.total", "9000");
        Near sink = route.near(3000);
        Far source = route.far(3000);
        byte[] held = fill(source.span(), 1);
        Completion completion = Completion.local();

        for (int i = 0; i < 3000; i++) {
            route.endpoint().tryGet(sink.registration(), i, source.opened(), i, 1, completion);
        }
        cluster.pollUntil("all gets", completion::isDone);

        assertHolds(sink.span(), held);
    }

    @Test
    void aLateGetEndsAndWritesNothing() {
        connect();
        Near sink = route.near(1 << 20);
        Far source = route.far(1 << 20);
        fill(source.span(), 1);
        source.registration().close();
        Completion completion = Completion.remote();

        route.get(sink, source, completion);
        cluster.pollUntil("the get", completion::isDone);

        assertHolds(sink.span(), new byte[1 << 20]);
        assertThat(losses).isEmpty();
    }

    @Test
    void aRegionClosedInMidFrameIsNotWrittenAgainAndNotSignalled() {
        connect();
        Far sink = route.far(Frames.FRAGMENT_BYTES);
        Far counters = route.counters(1);
        byte[] head = ByteBuffer.allocate(Frames.LONGEST_HEAD_BYTES + 1)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(Frames.header(Frames.PUT, Frames.SIGNALLED, 1000))
                .putLong(RemoteRegion.idOf(sink.opened()))
                .putLong(0)
                .putLong(RemoteRegion.idOf(counters.opened()))
                .putLong(0)
                .putLong(1)
                .put((byte) 9)
                .array();
        inject(0, 1, head);
        cluster.pollUntil("the first byte", () -> NativeAccess.get(sink.span().address()) == 9);

        sink.registration().close();
        byte[] rest = new byte[999];
        Arrays.fill(rest, (byte) 1);
        inject(0, 1, rest);
        greet(0, 1);

        assertHolds(sink.span().slice(1, 999), new byte[999]);
        assertThat(counters.counter(0)).isZero();
    }

    @Test
    void aRegionClosedInMidReplyIsNotReadAgain() {
        connect("transfers.per.peer", "64", "transfers.total", "128");
        Near sink = route.near(HUGE);
        Far source = route.far(HUGE);
        byte[] held = fill(source.span(), 1);
        Completion completion = Completion.local();
        route.get(sink, source, completion);
        route.origin().setPaused(true);
        cluster.pollAWhile();
        assertThat(tcp(1).find(0).sendQueue().writer().isLending()).isTrue();

        source.registration().close();
        fill(source.span(), 2);
        route.origin().setPaused(false);
        cluster.pollUntil("the get", completion::isDone);

        int served = Math.floorDiv(Arrays.mismatch(Route.read(sink.span()), held), Frames.FRAGMENT_BYTES)
                * Frames.FRAGMENT_BYTES;
        assertThat(served).isPositive();
        assertHolds(sink.span().slice(served, HUGE - served), new byte[HUGE - served]);
    }

    @Test
    void fragmentsThatAreAdmittedButNotBegunCanBeWithdrawn() {
        open(2);
        route = new Route(cluster, 0, 1);
        route.target().setPaused(true);
        Far sink = route.far(4 << 20);
        Far counters = route.counters(1);
        Completion completion = Completion.remote();
        route.putSignal(route.near(4 << 20), sink, counters, 1, completion);
        route.get(route.near(4 << 20), sink, completion);
        cluster.pollAWhile();

        completion.withdraw();
        cluster.pollUntil("the withdrawal", completion::isDone);

        route.target().setPaused(false);
        greet(0, 1);
        assertThat(counters.counter(0)).isZero();
        assertThat(route.origin().counter("transfers.push.inflight")).isZero();
    }

    @Test
    void offsetsReachBeyondFourGibibytes(@TempDir Path folder) throws IOException {
        connect();
        long size = 5L << 30;
        int bytes = 2 << 20;
        try (Arena arena = Arena.ofShared();
                FileChannel sparse = FileChannel.open(
                        folder.resolve("sparse"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE)) {
            long address =
                    sparse.map(FileChannel.MapMode.READ_WRITE, 0, size, arena).address();
            Span all = new Span(route.origin().allocate(1).block(), address, size);
            Near near = route.near(all);
            Far far = route.far(all);
            long from = (2L << 30) - 100_001;
            long to = (4L << 30) - 700_001;
            byte[] sent = fill(all.slice(from, bytes), 1);
            Completion completion = Completion.remote();

            route.endpoint().tryPut(near.registration(), from, far.opened(), to, bytes, completion);
            route.flush();
            route.endpoint().tryGet(near.registration(), size - bytes, far.opened(), to, bytes, completion);
            cluster.pollUntil("the get", completion::isDone);

            assertHolds(all.slice(size - bytes, bytes), sent);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 100_000, 2 << 20})
    void aWarmPutAllocatesNothing(int bytes) {
        connect();
        Near source = route.near(bytes);
        Far sink = route.far(bytes);
        Far counters = route.counters(1);
        Completion completion = Completion.remote();
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        int puts = 200;
        long least = Long.MAX_VALUE;
        for (int batch = 0; batch < 5; batch++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < puts; i++) {
                long value = counters.counter(0) + 1;
                route.endpoint()
                        .tryPutSignal(
                                source.registration(),
                                0,
                                sink.opened(),
                                0,
                                bytes,
                                counters.opened(),
                                0,
                                value,
                                completion);
                while (!completion.isDone()) {
                    tcp(0).poll();
                    tcp(1).poll();
                }
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }

        assertThat(counters.counter(0)).isEqualTo(5 * puts);
        assertThat(least).isLessThan(puts);
    }

    private void connect(String... settings) {
        open(2, settings);
        greet(0, 1);
        route = new Route(cluster, 0, 1);
    }
}

package dev.reprise.internal.transport;

import static dev.reprise.internal.transport.Route.assertHolds;
import static dev.reprise.internal.transport.Route.fill;
import static dev.reprise.internal.transport.Route.read;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Settings;
import dev.reprise.internal.memory.Block;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Span;
import dev.reprise.internal.transport.Cluster.Received;
import dev.reprise.internal.transport.Route.Far;
import dev.reprise.internal.transport.Route.Near;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What {@link Transport} and {@link Endpoint} promise. A subclass says which transports each of three ranks has. */
@Timeout(120)
public abstract class TransportContract {
    protected static final int RANKS = 3;
    /** Enough for tcp to send with no copy. */
    protected static final int LARGE = (16 << 20) + 3;

    /** On both sides of the sizes at which transports change their ways. */
    private static final int[] SIZES = {
        0, 1, 8, 1001, 16 << 10, (16 << 10) + 1, (64 << 10) + 1, 256 << 10, (256 << 10) + 1, (1 << 20) + 1, LARGE
    };

    protected Cluster cluster;

    /** From rank 0 to the {@link #peer}. */
    protected Route route;

    protected abstract List<Transport> open(TransportContext context);

    /** The rank at the far end of most tests. */
    protected int peer() {
        return 1;
    }

    protected void openCluster(Settings settings) {
        cluster = new Cluster(RANKS, settings, this::open);
        route = new Route(cluster, 0, peer());
    }

    @BeforeEach
    protected void openCluster() {
        openCluster(Settings.defaults());
    }

    @AfterEach
    protected void closeCluster() {
        if (cluster != null) {
            try (Cluster _ = cluster) {
                route.assertGuardsIntact();
            }
        }
    }

    @Test
    void bothEndsChooseTheSameWay() {
        Route back = new Route(cluster, peer(), 0);

        assertThat(back.transport().name()).isEqualTo(route.transport().name());
        assertThat(back.endpoint().maps()).isEqualTo(route.endpoint().maps());
        if (route.endpoint().maps()) {
            Far far = route.far(100);
            byte[] written = fill(far.span(), 1);
            assertThat(NativeAccess.ALL
                            .asSlice(far.opened().mappedAddress(), 100)
                            .toArray(JAVA_BYTE))
                    .isEqualTo(written);
        }
    }

    @Test
    void aPutHasLandedWhenItIsRemotelyDone() {
        for (int size : SIZES) {
            Near source = route.near(size);
            Far sink = route.far(size);
            byte[] sent = fill(source.span(), size);
            Completion completion = Completion.remote();

            route.put(source, sink, completion);
            cluster.pollUntil("a put of " + size, completion::isDone);

            assertHolds(sink.span(), sent);
        }
    }

    @Test
    void dataIsWholeWhenItsSignalIsSeenThoughTheSourceWasReusedOnceLocallyDone() {
        Far counters = route.counters(1);
        for (int size : SIZES) {
            Near source = route.near(size);
            Far sink = route.far(size);
            byte[] sent = fill(source.span(), size);
            Completion completion = Completion.local();

            route.putSignal(source, sink, counters, size + 1, completion);
            cluster.pollUntil("the signal after " + size, () -> {
                if (completion.isLocallyDone()) {
                    NativeAccess.zero(source.span().address(), size);
                }
                return counters.counter(0) == size + 1;
            });

            assertHolds(sink.span(), sent);
        }
    }

    @Test
    void aSignalHasBeenSeenWhenItIsRemotelyDone() {
        Far counters = route.counters(2);
        for (int size : SIZES) {
            Completion completion = Completion.remote();

            route.putSignal(route.near(size), route.far(size), counters, size + 1, completion);
            route.signal(counters, 8, size + 2, completion);
            cluster.pollUntil("the signals after " + size, completion::isDone);

            assertThat(counters.counter(0)).isEqualTo(size + 1);
            assertThat(counters.counter(8)).isEqualTo(size + 2);
        }
    }

    @Test
    void anOvertakenSignalDoesNotLowerItsCounter() {
        Far counters = route.counters(1);
        Completion completion = Completion.remote();
        long last = (1L << 40) + 50;

        route.putSignal(route.near(LARGE), route.far(LARGE), counters, 1, completion);
        LongStream.rangeClosed(last - 50, last).forEach(value -> route.signal(counters, 0, value, completion));
        cluster.pollUntil("all signals land", completion::isDone);

        assertThat(counters.counter(0)).isEqualTo(last);
    }

    @Test
    void aGetIsInItsDestinationWhenItIsLocallyDone() {
        for (int size : SIZES) {
            Near sink = route.near(size);
            Far source = route.far(size);
            byte[] held = fill(source.span(), size);
            Completion completion = Completion.remote();

            route.get(sink, source, completion);
            cluster.pollUntil("a get of " + size, completion::isLocallyDone);

            assertThat(completion.isDone()).isTrue();
            assertHolds(sink.span(), held);
        }
    }

    @Test
    void offsetsCountFromTheRegisteredSpan() {
        for (int size : new int[] {5, LARGE}) {
            Near near = route.near(2L * size + 30);
            Far far = route.far(size + 20);
            byte[] sent = fill(near.span().slice(11, size), size);
            Completion completion = Completion.remote();

            cluster.offer(() -> route.endpoint().tryPut(near.registration(), 11, far.opened(), 13, size, completion));
            route.flush();
            cluster.offer(
                    () -> route.endpoint().tryGet(near.registration(), size + 17, far.opened(), 13, size, completion));
            cluster.pollUntil("the get", completion::isDone);

            assertHolds(far.span().slice(13, size), sent);
            assertHolds(near.span().slice(size + 17, size), sent);
            assertThat(read(far.span().slice(0, 13))).containsOnly(0);
        }
    }

    @Test
    void aFlushCoversEveryEarlierPutAndSignal() {
        Map<Far, byte[]> expected = new HashMap<>();
        List<Far> counters = new ArrayList<>();
        for (int size : SIZES) {
            Near source = route.near(size);
            byte[] sent = fill(source.span(), size);
            Far plain = route.far(size);
            Far signalled = route.far(size);
            counters.add(route.counters(1));
            expected.putAll(Map.of(plain, sent, signalled, sent));
            route.put(source, plain, Completion.local());
            route.putSignal(source, signalled, counters.getLast(), 7, Completion.local());
        }

        route.flush();

        expected.forEach((sink, sent) -> assertHolds(sink.span(), sent));
        assertThat(counters).allMatch(counter -> counter.counter(0) == 7);
    }

    @Test
    void everyFrameArrivesOnceWholeAndInOrder() {
        SplittableRandom random = new SplittableRandom(1);
        List<ByteBuffer> sent = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            byte[] message = new byte
                    [i < 2 ? i : i < 100 ? route.transport().link(peer()).frameLimit() : random.nextInt(2000)];
            random.nextBytes(message);
            sent.add(ByteBuffer.wrap(message));
            route.send(message);
        }
        List<Received> received = route.target().received();

        cluster.pollUntil("the messages arrive", () -> received.size() >= sent.size());
        cluster.pollAWhile();

        assertThat(received).allMatch(message -> message.sender() == 0);
        assertThat(received.stream()
                        .map(message -> ByteBuffer.wrap(message.message()))
                        .toList()
                        .equals(sent))
                .as("the same messages, in order")
                .isTrue();
    }

    @Test
    void allRanksPutAndGetAtOnceWithEveryLimitAtOne() {
        closeCluster();
        openCluster(Settings.defaults()
                .with("transfers.per.peer", "1")
                .with("transfers.total", "1")
                .with("dials", "1")
                .with("bounce.buffers", "1"));
        Completion completion = Completion.remote();
        Map<Span, byte[]> expected = new HashMap<>();
        for (int pair = 0; pair < RANKS * (RANKS - 1); pair++) {
            int from = pair % RANKS;
            Route way = new Route(cluster, from, (from + 1 + pair / RANKS) % RANKS);
            for (int size : new int[] {(2 << 20) + 1, 100, 100_000}) {
                Near source = way.near(size);
                Far sink = way.far(size);
                Near fetched = way.near(size);
                Far offered = way.far(size);
                expected.put(sink.span(), fill(source.span(), expected.size()));
                expected.put(fetched.span(), fill(offered.span(), expected.size()));
                way.putSignal(source, sink, way.counters(1), 1, completion);
                way.get(fetched, offered, completion);
            }
        }

        cluster.pollUntil("all transfers end", completion::isDone);

        expected.forEach(Route::assertHolds);
    }

    @Test
    void aWithdrawnPutLosesItsSignalUnlessItIsWholeAndHarmsNoOther() {
        Near source = route.near(LARGE);
        byte[] sent = fill(source.span(), 1);
        Completion withdrawn = Completion.remote();
        Map<Far, Far> sinkByCounter = new HashMap<>();
        for (int i = 0; i < 4; i++) {
            Far counter = route.counters(1);
            sinkByCounter.put(counter, route.far(LARGE));
            route.putSignal(source, sinkByCounter.get(counter), counter, 1, withdrawn);
        }
        Far kept = route.far(LARGE);
        route.put(source, kept, Completion.local());

        withdrawn.withdraw();
        cluster.pollUntil("the withdrawn puts end", withdrawn::isDone);
        route.flush();

        assertHolds(kept.span(), sent);
        sinkByCounter.forEach((counter, sink) -> {
            if (counter.counter(0) != 0) {
                assertHolds(sink.span(), sent);
            }
            NativeAccess.zero(sink.span().address(), LARGE);
        });
        cluster.pollAWhile();
        sinkByCounter.values().forEach(sink -> assertHolds(sink.span(), new byte[LARGE]));
    }

    @Test
    void severingAStoppedPeerCompletesEverythingAndSparesTheOthers() {
        route.put(route.near(1), route.far(1), Completion.local());
        route.flush();
        route.target().setPaused(true);
        assertSeveringEndsAllOperations();
    }

    @Test
    void aPeerThatNeverAnsweredCanBeSevered() {
        route.target().setPaused(true);
        assertSeveringEndsAllOperations();
    }

    @Test
    void aPeerThatClosedWithOperationsUnderWayCanBeSevered() {
        Near source = route.near(LARGE);
        Near sink = route.near(LARGE);
        Far far = route.far(LARGE);
        Far counters = route.counters(1);
        Completion completion = Completion.remote();
        route.signal(counters, 0, 1, completion);
        route.flush();
        route.putSignal(source, far, counters, 2, completion);
        route.get(sink, far, completion);

        cluster.close(peer());
        route.endpoint().trySignal(counters.opened(), 0, 3, completion);
        route.tryPutSignal(source, far, counters, 4, completion);
        cluster.pollAWhile();
        route.transport().sever(peer());

        cluster.pollUntil("pending operations complete", completion::isDone);
        assertTheThirdRankIsReached();
    }

    @Test
    void aSeveredPeerThatIsSaidToBeShutOutWritesNothing() {
        Near source = route.near(LARGE);
        Far sink = route.far(LARGE);
        Far counters = route.counters(1);
        fill(source.span(), 1);
        route.flush();

        boolean shutOut = route.target().transportTo(0).sever(0);
        route.tryPutSignal(source, sink, counters, 1, Completion.local());
        cluster.pollAWhile();
        route.transport().sever(peer());

        assertThat(shutOut && route.endpoint().maps())
                .as("a mapping cannot be taken back")
                .isFalse();
        if (shutOut) {
            assertHolds(sink.span(), new byte[LARGE]);
            assertThat(counters.counter(0)).isZero();
        }
    }

    @Test
    protected void aLateSignalledPutToClosedMemoryFailsNobody() {
        Near source = route.near(64);
        Far closed = route.far(64);
        Far closedCounters = route.counters(1);
        fill(source.span(), 1);
        closed.registration().close();
        closedCounters.registration().close();
        Far successor = route.far(64);

        route.putSignal(source, closed, closedCounters, 1, Completion.local());
        route.flush();

        assertHolds(successor.span(), new byte[64]);
        if (!route.endpoint().maps()) {
            assertHolds(closed.span(), new byte[64]);
            assertThat(closedCounters.counter(0)).isZero();
        }
        assertThat(route.origin().lost()).isEmpty();
        assertThat(route.target().lost()).isEmpty();
    }

    @Test
    void memoryWithASlabOfItsOwnComesAndGoes() {
        Near source = route.near(LARGE);
        for (int round = 0; round < 3; round++) {
            Block block = route.target().pool().allocate(17 << 20);
            Far sink = route.far(block.span().slice(round, LARGE));
            byte[] sent = fill(source.span(), round);
            Completion completion = Completion.remote();

            route.put(source, sink, completion);
            cluster.pollUntil("the put lands", completion::isDone);

            assertHolds(sink.span(), sent);
            sink.opened().close();
            sink.registration().close();
            CompletableFuture.runAsync(block::release).join();
        }
    }

    @Test
    void closingOnceFlushedLosesNothing() {
        Near source = route.near(LARGE);
        Far sink = route.far(LARGE);
        Far counters = route.counters(1);
        byte[] sent = fill(source.span(), 1);
        route.putSignal(source, sink, counters, 1, Completion.local());
        route.send(new byte[] {42});

        cluster.pollUntil("all has left", route.transport()::isFlushed);
        cluster.close(0);

        cluster.pollUntil(
                "all arrives",
                () -> counters.counter(0) == 1 && !route.target().received().isEmpty());
        assertHolds(sink.span(), sent);
    }

    @Test
    void bytesPutAndGotAreCountedAtTheirOrigin() {
        String name = route.transport().name();
        Completion completion = Completion.remote();

        route.put(route.near(1000), route.far(1000), completion);
        route.get(route.near(LARGE), route.far(LARGE), completion);
        cluster.pollUntil("both end", completion::isDone);

        assertThat(route.origin().counter(name + ".bytes")).isBetween(LARGE + 1000L, LARGE + 2000L);
        assertThat(route.origin().counter(name + ".messages")).isGreaterThanOrEqualTo(2);
    }

    private void assertSeveringEndsAllOperations() {
        Endpoint endpoint = route.endpoint();
        Near source = route.near(LARGE);
        Near sink = route.near(LARGE);
        Far far = route.far(LARGE);
        Far counters = route.counters(1);
        Completion pending = Completion.remote();
        for (int i = 1; i <= 8; i++) {
            route.tryPutSignal(source, far, counters, 2 * i, pending);
            endpoint.trySignal(counters.opened(), 0, 2 * i + 1, pending);
            endpoint.tryGet(sink.registration(), 0, far.opened(), 0, LARGE, pending);
            endpoint.tryPut(source.registration(), 0, far.opened(), 0, 100_000, pending);
            endpoint.tryFlush(pending);
        }
        cluster.pollAWhile();

        route.transport().sever(peer());
        route.transport().sever(peer());

        cluster.pollUntil(
                "pending operations complete",
                () -> pending.isDone() && route.transport().isFlushed());
        Completion later = Completion.remote();
        assertThat(route.tryPutSignal(source, far, counters, 100, later)).isTrue();
        assertThat(endpoint.trySignal(counters.opened(), 0, 101, later)).isTrue();
        assertThat(endpoint.tryGet(sink.registration(), 0, far.opened(), 0, LARGE, later))
                .isTrue();
        assertThat(endpoint.tryFlush(later)).isTrue();

        assertThat(later.isDone()).isTrue();
        route.target().setPaused(false);
        assertTheThirdRankIsReached();
        cluster.pollAWhile();
        // A mapping outlives its peer, and plans use it without asking the endpoint.
        if (!endpoint.maps()) {
            assertThat(counters.counter(0)).isLessThan(100);
        }
    }

    private void assertTheThirdRankIsReached() {
        Route other = new Route(cluster, 0, RANKS - peer());
        Near source = other.near(LARGE);
        Far sink = other.far(LARGE);
        byte[] sent = fill(source.span(), 2);
        other.put(source, sink, Completion.local());
        other.flush();
        assertHolds(sink.span(), sent);
    }
}

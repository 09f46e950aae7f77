package dev.reprise.internal.transport.ucx;

import static dev.reprise.internal.transport.Route.assertHolds;
import static dev.reprise.internal.transport.Route.fill;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.reprise.api.Settings;
import dev.reprise.internal.memory.Block;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.Cluster;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Route;
import dev.reprise.internal.transport.Route.Far;
import dev.reprise.internal.transport.Route.Near;
import dev.reprise.internal.transport.Transport;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.internal.transport.TransportContract;
import dev.reprise.testing.Ucx;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class UcxTransportTest extends TransportContract {
    @Override
    protected List<Transport> open(TransportContext context) {
        Ucx.assumeAvailable();
        return List.of(new UcxTransport(context, rdmaDevices()));
    }

    /** None, whatever this host has. */
    Path rdmaDevices() {
        return Path.of("/nonexistent");
    }

    @Test
    void aSlabIsRegisteredOnceAndForgottenWhenItCloses() {
        Cluster.Rank rank = route.origin();
        for (int i = 0; i < 100; i++) {
            route.near(100).registration().close();
        }
        Block own = rank.pool().allocate(17 << 20);
        route.near(own.span()).registration().close();
        assertThat(rank.counter("ucx.slabs")).isEqualTo(2);

        own.release();

        assertThat(rank.counter("ucx.slabs")).isOne();
        assertThat(rank.counter("ucx.registrations")).isZero();
    }

    @Test
    void onlyLargePutsTakeTransferSlots() throws IOException {
        Far counters = route.counters(1);
        route.putSignal(
                route.near(Tuning.FABRIC.eagerBytes()),
                route.far(Tuning.FABRIC.eagerBytes()),
                counters,
                1,
                Completion.local());
        route.flush();
        assertThat(route.origin().counter("ucx.transfers.fragments")).isZero();

        route.putSignal(route.near(LARGE), route.far(LARGE), counters, 2, Completion.local());
        route.flush();

        assertThat(route.origin().counter("ucx.transfers.fragments"))
                .isEqualTo(Math.ceilDiv(LARGE, Tuning.sizes(rdmaDevices()).fragmentBytes()));
        assertThat(route.origin().counter("ucx.transfers.push.inflight.peer.peak"))
                .isEqualTo(4);
    }

    @Test
    void aMiddlingPutLeavesAtOnceAndHoldsItsSlotUntilItHasLanded() throws IOException {
        int bytes = Tuning.SMALL_BYTES + 1;
        assumeTrue(Tuning.sizes(rdmaDevices()).eagerBytes() >= bytes, "on a fabric it is a real put");
        Near source = route.near(bytes);
        Far sink = route.far(bytes);
        Far counters = route.counters(1);
        route.send(new byte[1]);
        route.flush();

        for (int value = 1; value <= 10; value++) {
            route.putSignal(source, sink, counters, value, Completion.local());
        }
        route.origin().setPaused(true);
        cluster.pollUntil("the first arrives with no word from its origin", () -> counters.counter(0) > 0);
        cluster.pollAWhile();

        assertThat(counters.counter(0)).isLessThanOrEqualTo(4);
        assertThat(route.origin().counter("ucx.transfers.push.queued")).isEqualTo(6);
        route.origin().setPaused(false);
        route.flush();
        assertThat(counters.counter(0)).isEqualTo(10);
        assertThat(route.origin().counter("ucx.transfers.push.inflight")).isZero();
    }

    @Test
    void aFlushNeedsNoAnswerIfAllHasBeenConfirmed() {
        int bytes = Tuning.SMALL_BYTES + 1;
        route.put(route.near(bytes), route.far(bytes), Completion.local());
        cluster.pollUntil(
                "it is confirmed",
                () -> route.origin().counter("ucx.transfers.fragments") == 1
                        && route.origin().counter("ucx.transfers.push.inflight") == 0);

        route.target().setPaused(true);
        Completion flushed = Completion.local();
        route.transport().query(1).tryFlush(flushed);

        assertThat(flushed.isDone()).isTrue();
        route.target().setPaused(false);
    }

    @Test
    void smallPutsToAStoppedPeerAreRefusedBeforeTheyPileUp() {
        Near source = route.near(Tuning.FABRIC.eagerBytes());
        Far sink = route.far(Tuning.FABRIC.eagerBytes());
        Far counters = route.counters(1);
        Completion completion = Completion.remote();
        route.target().setPaused(true);

        long accepted = LongStream.rangeClosed(1, 10_000)
                .takeWhile(value -> route.tryPutSignal(source, sink, counters, value, completion))
                .count();
        route.target().setPaused(false);
        cluster.pollUntil("those accepted land", completion::isDone);

        assertThat(accepted).isBetween(1L, 9_999L).isEqualTo(counters.counter(0));
    }

    @Test
    void aLargePutToAClosedRegionIsNotSignalled() {
        Far sink = route.far(LARGE);
        Far counters = route.counters(1);
        sink.registration().close();

        route.putSignal(route.near(LARGE), sink, counters, 1, Completion.local());
        route.flush();

        assertThat(counters.counter(0)).isZero();
    }

    @Test
    void aBacklogOfLargePutsLeavesRoomForASmallOne() {
        closeCluster();
        openCluster(Settings.defaults().with("transfers.per.peer", "32"));
        Far counters = route.counters(1);
        route.send(new byte[1]);
        route.flush();
        route.target().setPaused(true);
        Near source = route.near(LARGE);
        Far sink = route.far(LARGE);
        route.put(source, sink, Completion.local());
        route.put(source, sink, Completion.local());
        cluster.pollAWhile();

        assertThat(route.tryPutSignal(route.near(8), route.far(8), counters, 1, Completion.local()))
                .isTrue();

        route.target().setPaused(false);
        route.flush();
        assertThat(counters.counter(0)).isOne();
    }

    @Test
    void aSecondDialWaitsForTheFirstWhenOnlyOneIsAllowed() {
        closeCluster();
        openCluster(Settings.defaults().with("dials", "1"));
        Route other = new Route(cluster, 0, 2);
        route.target().setPaused(true);
        route.send(new byte[1]);
        cluster.pollAWhile();
        assertThat(other.trySend(new byte[1])).isFalse();

        route.target().setPaused(false);
        other.send(new byte[1]);

        cluster.pollUntil("it arrives", () -> !other.target().received().isEmpty());
    }

    @Test
    void aGetFromAVanishedPeerStaysIncompleteUntilTheLossIsReportedAndThePeerSevered() {
        Far source = route.far(LARGE);
        Completion completion = Completion.local();
        route.send(new byte[1]);
        route.flush();
        cluster.close(1);

        route.get(route.near(LARGE), source, completion);
        cluster.pollUntil("the loss is reported", () -> route.origin().lost().containsKey(1));

        assertThat(route.origin().lost().get(1)).contains("UCX connection broke");
        assertThat(completion.isLocallyDone()).isFalse();
        route.transport().sever(1);
        cluster.pollUntil("the get ends", completion::isDone);
    }

    /** With no poll between them, one of the sends meets the reset, and UCX reports that from inside it. */
    @Test
    void anErrorInsideASendIsReportedAsALoss() {
        Far counters = route.counters(1);
        route.send(new byte[1]);
        route.flush();
        cluster.close(1);

        for (int value = 1; value <= 20; value++) {
            route.signal(counters, 0, value, Completion.local());
        }

        cluster.pollUntil("the loss is reported", () -> route.origin().lost().containsKey(1));
    }

    @Test
    void aPeerThatLeftBeforeItWasDialledIsReportedLost() {
        cluster.close(1);

        route.send(new byte[1]);

        cluster.pollUntil("the loss is reported", () -> route.origin().lost().containsKey(1));
    }

    /** Its regions stay open while a stopped peer lives, but the user has the buffers back. */
    @Test
    void smallPutsAndSignalsOfASeveredPeerAreDropped() {
        Near source = route.near(100);
        Far sink = route.far(100);
        Far counters = route.counters(1);
        fill(source.span(), 1);
        route.put(source, route.far(100), Completion.local());
        route.flush();
        route.putSignal(source, sink, counters, 1, Completion.local());
        route.signal(counters, 0, 2, Completion.local());

        route.target().transportTo(0).sever(0);
        cluster.pollAWhile();

        assertHolds(sink.span(), new byte[100]);
        assertThat(counters.counter(0)).isZero();
        route.transport().sever(1);
    }

    /**
     * The engine reuses memory as soon as a peer's process is gone, though its last puts may lie unread in a socket.
     */
    @Test
    void putsThatWereOnTheWireWhenTheirOriginWasSeveredNeverLand() {
        Near source = route.near(LARGE);
        Far sink = route.far(LARGE);
        fill(source.span(), 1);
        route.put(source, route.far(LARGE), Completion.local());
        route.flush();
        route.target().setPaused(true);
        route.put(source, sink, Completion.local());
        cluster.pollAWhile();

        route.target().transportTo(0).sever(0);
        NativeAccess.zero(sink.span().address(), LARGE);
        route.origin().setPaused(true);
        route.target().setPaused(false);
        cluster.pollAWhile();

        assertHolds(sink.span(), new byte[LARGE]);
        route.transport().sever(1);
    }
}

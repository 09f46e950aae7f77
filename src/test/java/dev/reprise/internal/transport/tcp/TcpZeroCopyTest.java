package dev.reprise.internal.transport.tcp;

import static dev.reprise.internal.transport.Route.assertHolds;
import static dev.reprise.internal.transport.Route.fill;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Route;
import dev.reprise.internal.transport.Route.Far;
import dev.reprise.internal.transport.Route.Near;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** A put whose pages the kernel reads late must never be signalled with what the source has become. */
@EnabledOnOs(OS.LINUX)
class TcpZeroCopyTest extends TcpFixture {
    private static final int BYTES = (int) SyscallIo.LEAST_ZERO_COPY_BYTES;
    private static final int FROM = 12_345;

    private final Completion completion = Completion.local();
    private Route route;
    private Near source;
    private Far sink;
    private Far counters;
    private byte[] sent;

    @BeforeEach
    void putToAStoppedPeer() {
        open(2);
        greet(0, 1);
        route = new Route(cluster, 0, 1);
        source = route.near(SyscallIo.LEAST_ZERO_COPY_REGION_BYTES);
        sink = route.far(BYTES);
        counters = route.counters(1);
        sent = fill(source.span().slice(FROM, BYTES), 1);
        route.target().setPaused(true);
        cluster.offer(() -> route.endpoint()
                .tryPutSignal(
                        source.registration(), FROM, sink.opened(), 0, BYTES, counters.opened(), 0, 1, completion));
        cluster.pollUntil(
                "the kernel has it all",
                () -> tcp(0).find(1).sendQueue().writer().isEmpty());
    }

    @Test
    void theSourceIsFreeAndTheSignalFollowsOnlyOnceThePeerHasTheData() {
        cluster.pollAWhile();
        assertThat(completion.isLocallyDone()).isFalse();

        letOnlyTheTargetRun();
        assertHolds(sink.span(), sent);
        assertThat(counters.counter(0)).isZero();

        route.origin().setPaused(false);
        cluster.pollUntil("the signal", () -> counters.counter(0) == 1);
        assertThat(completion.isDone()).isTrue();
    }

    @Test
    void aFlushCoversTheSignal() {
        route.target().setPaused(false);

        route.flush();

        assertThat(counters.counter(0)).isOne();
    }

    @Test
    void aPeerThatWakesAfterItWasSeveredGetsNoSignal() {
        tcp(0).sever(1);
        assertThat(completion.isLocallyDone()).isTrue();
        fill(source.span(), 2);

        route.target().setPaused(false);
        cluster.pollUntil("the end of the stream", () -> !losses.isEmpty());

        assertThat(counters.counter(0)).isZero();
    }

    @Test
    void aTargetThatHasClosedTheRegionDropsTheSignalToo() {
        sink.registration().close();
        route.target().setPaused(false);

        route.flush();

        assertThat(counters.counter(0)).isZero();
    }

    private void letOnlyTheTargetRun() {
        long before = tcp(1).pulse(0);
        route.origin().setPaused(true);
        route.target().setPaused(false);
        cluster.pollUntil("the data", () -> tcp(1).pulse(0) - before > BYTES + Frames.LONGEST_HEAD_BYTES);
    }
}

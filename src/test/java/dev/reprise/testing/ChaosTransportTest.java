package dev.reprise.testing;

import static dev.reprise.internal.transport.Route.assertHolds;
import static dev.reprise.internal.transport.Route.fill;
import static dev.reprise.internal.transport.Route.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.internal.memory.Block;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Route.Far;
import dev.reprise.internal.transport.Route.Near;
import dev.reprise.internal.transport.Transport;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.internal.transport.TransportContract;
import dev.reprise.testing.ChaosNetwork.Kind;
import dev.reprise.testing.ChaosNetwork.Stage;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The unkind network keeps the contract, and is as unkind as the tests that use it assume. */
class ChaosTransportTest extends TransportContract {
    private ChaosNetwork network;
    private int expectedViolations;

    @Override
    protected List<Transport> open(TransportContext context) {
        if (context.rank() == 0) {
            network = new ChaosNetwork(7);
        }
        return List.of(network.open(context));
    }

    @AfterEach
    void recordsNoOtherViolation() {
        assertThat(network.violations()).hasSize(expectedViolations);
    }

    @Test
    @Override
    protected void aLateSignalledPutToClosedMemoryFailsNobody() {
        super.aLateSignalledPutToClosedMemoryFailsNobody();
        assertThat(network.violations()).singleElement().asString().contains("is closed");
        expectedViolations = 1;
    }

    @Test
    void leavesOutAnAccessOutOfBoundsOrToFreedMemory() {
        Block block = route.target().pool().allocate(17 << 20);
        Far freed = route.far(block.span());
        block.release();

        route.put(route.near(9), route.far(8), Completion.local());
        route.put(route.near(8), freed, Completion.local());
        route.flush();

        assertThat(String.join("\n", network.violations())).contains("out of bounds", "has been freed");
        expectedViolations = 2;
    }

    @Test
    void refusesAndTearsButKeepsFramesInOrder() {
        int refusals = 0;
        for (byte next = 0; next < 100; ) {
            boolean accepted = route.trySend(new byte[] {next});
            next += accepted ? 1 : 0;
            refusals += accepted ? 0 : 1;
        }
        cluster.pollUntil("all arrive", () -> route.target().received().size() == 100);
        List<Byte> order = route.target().received().stream()
                .map(message -> message.message()[0])
                .toList();

        assertThat(refusals).isPositive();
        assertThat(order).isSorted();
        assertThat(IntStream.range(0, 100).anyMatch(this::isSeenTorn)).isTrue();
    }

    @Test
    void aQueuedOperationCanBeWithdrawnWhileHeld() {
        Far counters = route.counters(1);
        Completion completion = Completion.remote();
        network.holdFrom(0, Stage.QUEUED);
        route.putSignal(route.near(8), route.far(8), counters, 1, completion);
        cluster.pollAWhile();
        assertThat(network.pending(Stage.QUEUED)).isOne();

        completion.withdraw();
        cluster.pollUntil("it is dropped", completion::isDone);
        network.release();
        route.flush();

        assertThat(counters.counter(0)).isZero();
        assertThat(network.operations(Kind.PUT_SIGNAL)).isOne();
    }

    @Test
    void anOperationHeldInFlightLandsOnlyOnRelease() {
        Near source = route.near(LARGE);
        Far sink = route.far(LARGE);
        byte[] sent = fill(source.span(), 1);
        Completion completion = Completion.local();
        network.holdTo(1, Stage.IN_FLIGHT);
        route.put(source, sink, completion);
        cluster.pollAWhile();

        assertThat(network.pending(Stage.IN_FLIGHT)).isOne();
        assertThat(completion.isLocallyDone()).isFalse();
        assertHolds(sink.span(), new byte[LARGE]);
        network.release();
        route.flush();
        assertHolds(sink.span(), sent);
    }

    private boolean isSeenTorn(int seed) {
        Near source = route.near(1000);
        Far sink = route.far(1000);
        byte[] sent = fill(source.span(), seed);
        Set<ByteBuffer> seen = new HashSet<>(Set.of(ByteBuffer.allocate(1000), ByteBuffer.wrap(sent)));
        Completion completion = Completion.remote();
        route.put(source, sink, completion);
        cluster.pollUntil("the put lands", () -> {
            seen.add(ByteBuffer.wrap(read(sink.span())));
            return completion.isDone();
        });
        return seen.size() > 2;
    }
}

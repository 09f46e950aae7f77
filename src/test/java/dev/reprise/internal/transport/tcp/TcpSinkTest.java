package dev.reprise.internal.transport.tcp;

import static dev.reprise.internal.transport.Route.assertHolds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Span;
import dev.reprise.internal.transport.Route;
import dev.reprise.internal.transport.Route.Far;
import dev.reprise.internal.transport.Sink;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A payload that comes in pieces is gathered where a sink wants it, for just as long as that sink is expected. */
class TcpSinkTest extends TcpFixture implements Sink {
    private static final int BYTES = 1000;
    private static final int FIRST_BYTES = 16;

    private final byte[] sent = new byte[BYTES];
    private final List<Long> taken = new ArrayList<>();
    private Far slot;
    private Far counters;
    private Span destination;

    @Override
    public boolean tryTake(long target, long payload, long bytes) {
        assertThat(target).isEqualTo(slot.span().address());
        assertThat(Route.read(payload, (int) bytes)).isEqualTo(sent);
        return taken.add(payload);
    }

    @Override
    public long destinationOf(long target, long bytes) {
        return destination.address();
    }

    @BeforeEach
    void sendTheFirstPiece() {
        open(2);
        greet(0, 1);
        Route route = new Route(cluster, 0, 1);
        slot = route.far(BYTES);
        counters = route.counters(1);
        destination = route.target().allocate(BYTES);
        new SplittableRandom(1).nextBytes(sent);
        tcp(1).query(0).expect(this);
        inject(
                0,
                1,
                ByteBuffer.allocate(Frames.LONGEST_HEAD_BYTES + FIRST_BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(Frames.header(Frames.PUT, Frames.SIGNALLED, BYTES))
                        .putLong(RemoteRegion.idOf(slot.opened()))
                        .putLong(0)
                        .putLong(RemoteRegion.idOf(counters.opened()))
                        .putLong(0)
                        .putLong(1)
                        .put(sent, 0, FIRST_BYTES)
                        .array());
        cluster.pollUntil("the first piece", () -> NativeAccess.get(destination.address()) != 0);
    }

    @Test
    void theTargetIsNeverTouched() {
        tcp(1).query(0).expect(this);

        sendTheRest();

        assertThat(taken).containsExactly(destination.address());
        assertHolds(slot.span(), new byte[BYTES]);
        assertThat(counters.counter(0)).isOne();
    }

    @Test
    void theTargetGetsItAllIfTheSinkIsReplaced() {
        tcp(1).query(0).expect(Sink.NONE);
        NativeAccess.zero(destination.address(), BYTES);
        tcp(1).query(0).expect(this);

        sendTheRest();

        assertThat(taken).isEmpty();
        assertHolds(slot.span(), sent);
        assertHolds(destination, new byte[BYTES]);
        assertThat(counters.counter(0)).isOne();
    }

    @Test
    void nothingMoreIsWrittenOnceTheTargetIsClosed() {
        slot.registration().close();

        sendTheRest();

        assertThat(taken).isEmpty();
        assertHolds(destination, Arrays.copyOf(Arrays.copyOf(sent, FIRST_BYTES), BYTES));
        assertThat(counters.counter(0)).isZero();
    }

    private void sendTheRest() {
        inject(0, 1, Arrays.copyOfRange(sent, FIRST_BYTES, BYTES));
        greet(0, 1);
    }
}

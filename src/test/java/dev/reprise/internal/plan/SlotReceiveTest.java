package dev.reprise.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.internal.kernel.Kernels;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.NativeBuffer;
import dev.reprise.internal.schedule.Lane;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Sink;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Three fragments of one long each, through two slots, are added to an array: a second use of one would show. */
class SlotReceiveTest {
    private static final int SLOT_BYTES = 16;

    private final NativeBuffer memory = new NativeBuffer(128);
    private final long flags = memory.address();
    private final long slots = flags + Long.BYTES;
    private final long payload = memory.address() + 77;
    private final long[] sums = {100, 200, 300};
    private final Replay replay = bind();
    private Sink sink;

    @Test
    void aFragmentThatIsAwaitedNeverTouchesItsSlot() {
        replay.begin();
        for (int tick = 1; tick <= 3; tick++) {
            replay.poll();
            assertThat(deliver(tick)).isTrue();
        }
        replay.poll();

        assertThat(replay.isDone()).isTrue();
        assertThat(sums).containsExactly(101, 202, 303);
        assertThat(NativeAccess.get(slots) | NativeAccess.get(slots + SLOT_BYTES))
                .isZero();
    }

    @Test
    void fragmentsThatOvertakeOrRunAheadGoThroughTheirSlots() {
        replay.begin();
        replay.poll();

        assertThat(deliver(2)).isFalse();
        assertThat(deliver(1)).isTrue();
        replay.poll();
        replay.poll();
        assertThat(deliver(3)).isTrue();
        replay.poll();

        assertThat(sums).containsExactly(101, 202, 303);
    }

    @Test
    void theNextReplaysFragmentWaitsForItsStart() {
        aFragmentThatIsAwaitedNeverTouchesItsSlot();

        assertThat(deliver(4)).isFalse();
        assertThat(sums[0]).isEqualTo(101);

        replay.begin();
        replay.poll();
        assertThat(sums[0]).isEqualTo(105);
    }

    @Test
    void aPartOfAFragmentIsLeftToTheTransport() {
        replay.begin();
        replay.poll();

        assertThat(sink.tryTake(slots + SLOT_BYTES, payload, Integer.BYTES)).isFalse();
    }

    /** As a transport does. The value is the tick. Returns whether the sink took it. */
    private boolean deliver(long tick) {
        long place = tick % 2 * SLOT_BYTES;
        NativeAccess.set(payload, tick);
        boolean taken = sink.tryTake(slots + place, payload, Long.BYTES);
        if (!taken) {
            NativeAccess.set(slots + place, tick);
        }
        NativeAccess.raise(flags + place, tick);
        return taken;
    }

    private Replay bind() {
        Location array = Location.streaming(MemorySegment.ofArray(sums), 0);
        return bind(SlotReceive.asRightOperand(Kernels.of(Datatype.LONG, Op.SUM), array, array));
    }

    private Replay bind(SlotReceive.Use use) {
        Endpoint endpoint = (Endpoint) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Endpoint.class}, (_, method, arguments) -> {
                    assertThat(method.getName()).isEqualTo("expect");
                    sink = (Sink) arguments[0];
                    return null;
                });
        Action receive = new SlotReceive(new Action.Await(inTurn(flags), 0, 1), endpoint, inTurn(slots), use);
        Cursor[] lanes = {new Cursor(new Lane(3 * Long.BYTES, Long.BYTES, List.of()), List.of(receive))};
        return new Replay(List.of(new Replay.BoundRound(lanes, 1, 1, 1, 0)), memory.address() + 64);
    }

    private static Location inTurn(long base) {
        return new Location(NativeAccess.ALL, base, 0, 1, 0, SLOT_BYTES, 0);
    }
}

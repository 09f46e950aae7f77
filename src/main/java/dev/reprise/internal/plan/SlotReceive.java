package dev.reprise.internal.plan;

import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.kernel.Kernel;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Sink;
import org.jspecify.annotations.Nullable;

/**
 * The wait for a slot that a network peer fills, and the copy or reduction out of it, as one action. A fragment that
 * comes while its lane is waiting here never touches the slot: the same work is done on the transport's buffer. That
 * happens inside the transport's poll, so the work must be brief and unable to fail.
 */
final class SlotReceive extends Action implements Sink {
    /** As much as a reduction does in one poll. */
    static final long MOST_BYTES = 256 << 10;

    private final Action arrival;
    private final Endpoint endpoint;
    private final Location slot;
    private final Use use;

    /** Null unless a fragment of the current round is still to come. */
    private @Nullable Cursor expectant;

    /** Whether the current fragment has been used, though its flag has yet to be seen. */
    private boolean taken;

    /** What is done with a fragment that lies at an address. */
    interface Use {
        void apply(Cursor lane, long data);
    }

    SlotReceive(Action arrival, Endpoint endpoint, Location slot, Use use) {
        this.arrival = arrival;
        this.endpoint = endpoint;
        this.slot = slot;
        this.use = use;
    }

    static Use copyTo(Location to) {
        return (lane, data) -> Copies.copy(NativeAccess.ALL, data, to.segment(), to.at(lane), lane.length);
    }

    static Use asLeftOperand(Kernel kernel, Location right, Location out) {
        return (lane, data) -> kernel.combine(
                NativeAccess.ALL, data, right.segment(), right.at(lane), out.segment(), out.at(lane), lane.length);
    }

    static Use asRightOperand(Kernel kernel, Location left, Location out) {
        return (lane, data) -> kernel.combine(
                left.segment(), left.at(lane), NativeAccess.ALL, data, out.segment(), out.at(lane), lane.length);
    }

    @Override
    @Boundary
    int perform(Cursor lane) {
        int outcome = arrival.perform(lane);
        if (outcome == DONE) {
            if (!taken) {
                use.apply(lane, slot.at(lane));
            }
            taken = false;
        }
        expectant = outcome == DONE && lane.isAtLastFragment() ? null : lane;
        if (expectant != null) {
            endpoint.expect(this); // Until the plan's window retires.
        }
        return outcome;
    }

    @Override
    @Boundary
    public boolean tryTake(long target, long payload, long bytes) {
        Cursor lane = expectant;
        if (lane == null || !equals(lane.current()) || target != slot.at(lane) || bytes != lane.length) {
            return false;
        }
        use.apply(lane, payload);
        taken = true;
        return true;
    }

    @Override
    int peer() {
        return arrival.peer();
    }
}

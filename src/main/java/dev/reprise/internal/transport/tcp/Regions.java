package dev.reprise.internal.transport.tcp;

import static com.google.common.base.Preconditions.checkState;

import dev.reprise.internal.memory.Slab;
import dev.reprise.internal.memory.Span;
import java.net.ProtocolException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The regions that peers may access. An id is a slot in this table under a serial number that is never used twice, so a
 * late frame cannot reach the slot's next tenant.
 */
final class Regions {
    private static final int SLOT_BITS = 24;
    private static final int SLOT_MASK = (1 << SLOT_BITS) - 1;

    private final List<TcpRegion> slots = new ArrayList<>();
    private final ArrayDeque<Integer> freeSlots = new ArrayDeque<>();
    private final Consumer<TcpRegion> onClose;
    private long lastSerial;

    Regions(Consumer<TcpRegion> onClose) {
        this.onClose = onClose;
    }

    TcpRegion register(Span memory) {
        if (freeSlots.isEmpty()) {
            checkState(slots.size() <= SLOT_MASK, "tcp has %s registered regions, which is its limit", slots.size());
            freeSlots.push(slots.size());
            slots.add(TcpRegion.GONE);
        }
        int slot = freeSlots.pop();
        Slab slab = memory.block().slab();
        TcpRegion region = new TcpRegion(
                ++lastSerial << SLOT_BITS | slot,
                memory.address(),
                memory.bytes(),
                slab.hasInFile(memory) ? slab : null,
                this::forget);
        slots.set(slot, region);
        return region;
    }

    /** The region that holds the bytes that a peer named, or {@link TcpRegion#GONE} if it has been closed. */
    TcpRegion find(long id, long offset, int length) throws ProtocolException {
        long serial = id >>> SLOT_BITS;
        int slot = (int) id & SLOT_MASK;
        if (serial == 0 || serial > lastSerial || slot >= slots.size()) {
            throw new ProtocolException("a frame for region " + Long.toHexString(id) + ", which was never registered");
        }
        TcpRegion region = slots.get(slot);
        if (region.id() != id) {
            return TcpRegion.GONE;
        }
        if (offset < 0 || offset > region.bytes() - length) {
            throw new ProtocolException(
                    "a frame for " + length + " bytes at offset " + offset + " of a region of " + region.bytes());
        }
        return region;
    }

    int count() {
        return slots.size() - freeSlots.size();
    }

    private void forget(TcpRegion region) {
        int slot = (int) region.id() & SLOT_MASK;
        slots.set(slot, TcpRegion.GONE);
        freeSlots.push(slot);
        onClose.accept(region);
    }
}

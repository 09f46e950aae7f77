package dev.reprise.internal.transport.ucx;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.reprise.internal.memory.Span;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.wire.WireWriter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.ucp.UcpRequestParams;

/**
 * This rank's open registrations, by the ids that peers' messages name. An id is a slot and a serial number, so it
 * finds its region without a search, and never finds the slot's next tenant.
 */
final class UcxRegions {
    private static final int SLOT_BITS = 24;

    private final List<@Nullable Region> slots = new ArrayList<>();
    private final BitSet taken = new BitSet();
    private long serial;

    Region open(Span span, Slabs.Pinned slab) {
        int slot = taken.nextClearBit(0);
        checkState(slot < 1 << SLOT_BITS, "ucx has room for %s registrations, and all are open", slot);
        Region region = new Region(++serial << SLOT_BITS | slot, span, slab);
        taken.set(slot);
        if (slot == slots.size()) {
            slots.add(region);
        } else {
            slots.set(slot, region);
        }
        return region;
    }

    /** The address of some bytes of a region, or 0 if it is closed or they lie outside it. */
    long locate(long id, long offset, long bytes) {
        int slot = slotOf(id);
        Region region = slot < slots.size() ? slots.get(slot) : null;
        boolean inside = region != null && region.id == id && offset >= 0 && bytes <= region.span.bytes() - offset;
        return inside ? requireNonNull(region).address() + offset : 0;
    }

    int count() {
        return taken.cardinality();
    }

    private static int slotOf(long id) {
        return (int) (id & ((1 << SLOT_BITS) - 1));
    }

    /** A span of a pinned slab. It costs UCX nothing. */
    final class Region implements Registration {
        private final long id;
        private final Span span;
        private final Slabs.Pinned slab;

        private Region(long id, Span span, Slabs.Pinned slab) {
            this.id = id;
            this.span = span;
            this.slab = slab;
        }

        long address() {
            return span.address();
        }

        long memoryHandle() {
            return slab.memory().getNativeId();
        }

        UcpRequestParams hints() {
            return slab.hints();
        }

        /** Read by {@link Keys#open}. */
        @Override
        public byte[] key() {
            byte[] packed = new byte[slab.packedKey().capacity()];
            slab.packedKey().get(0, packed);
            return new WireWriter()
                    .putLong(id)
                    .putLong(address())
                    .putLong(slab.id())
                    .putBytes(packed)
                    .toBytes();
        }

        @Override
        public void close() {
            int slot = slotOf(id);
            if (equals(slots.get(slot))) {
                slots.set(slot, null);
                taken.clear(slot);
            }
        }
    }
}

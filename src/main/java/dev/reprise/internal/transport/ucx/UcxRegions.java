package dev.reprise.internal.transport.ucx;

import dev.reprise.internal.memory.Span;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.transport.Registrations;
import dev.reprise.internal.wire.WireWriter;
import org.openucx.jucx.ucp.UcpRequestParams;

/** This rank's open registrations. */
final class UcxRegions {
    private final Registrations<Region> open = new Registrations<>();

    Region open(Span span, Slabs.Pinned slab) {
        return open.add(id -> new Region(id, span, slab));
    }

    /** The address of some bytes of a region, or 0 if it is closed or they lie outside it. */
    long locate(long id, long offset, long bytes) {
        Region region = open.find(id);
        return region != null && offset >= 0 && bytes <= region.span.bytes() - offset ? region.address() + offset : 0;
    }

    int count() {
        return open.count();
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
            open.remove(id);
        }
    }
}

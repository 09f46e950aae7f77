package dev.reprise.internal.transport.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.reprise.internal.transport.RemoteMemory;
import dev.reprise.internal.wire.WireReader;
import java.lang.foreign.Arena;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpRemoteKey;

/** One peer's regions that are open here. Those in one slab share its remote key. */
final class Keys {
    private final Map<Long, SlabKey> bySlab = new HashMap<>();

    /** Takes a {@link UcxRegions.Region#key}. */
    Remote open(byte[] key) {
        WireReader in = new WireReader(key);
        long id = in.getLong();
        long address = in.getLong();
        SlabKey slab = bySlab.computeIfAbsent(in.getLong(), slabId -> new SlabKey(slabId, in.getBytes()));
        slab.users++;
        return new Remote(id, address, slab);
    }

    /** Destroys every key. They must go before their endpoint. */
    void close() {
        bySlab.values().forEach(SlabKey::destroy);
    }

    private static final class SlabKey {
        private final long id;
        private final byte[] packed;
        private @Nullable UcpRemoteKey unpacked;
        private int users;

        SlabKey(long id, byte[] packed) {
            this.id = id;
            this.packed = packed;
        }

        void destroy() {
            if (unpacked != null) {
                unpacked.close();
                unpacked = null;
            }
        }
    }

    /** A region of the peer's. */
    final class Remote implements RemoteMemory {
        private final long id;
        private final long address;
        private final SlabKey slab;
        private boolean closed;

        private Remote(long id, long address, SlabKey slab) {
            this.id = id;
            this.address = address;
            this.slab = slab;
        }

        long id() {
            return id;
        }

        long address() {
            return address;
        }

        /** Unpacked at first use, since that takes an endpoint, and most regions see only active messages. */
        UcpRemoteKey key(UcpEndpoint endpoint) {
            if (slab.unpacked == null) {
                try (Arena arena = Arena.ofConfined()) {
                    slab.unpacked = endpoint.unpackRemoteKey(
                            arena.allocateFrom(JAVA_BYTE, slab.packed).asByteBuffer());
                }
            }
            return slab.unpacked;
        }

        @Override
        public void close() {
            if (!closed && --slab.users == 0) {
                slab.destroy();
                bySlab.remove(slab.id);
            }
            closed = true;
        }
    }
}

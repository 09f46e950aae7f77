package dev.reprise.internal.transport.shm;

import dev.reprise.internal.memory.Mapping;
import dev.reprise.internal.memory.SlabName;
import dev.reprise.internal.transport.RemoteMemory;
import dev.reprise.internal.wire.WireReader;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * The slabs of one peer that this rank has mapped. A pooled slab stays mapped. A slab that holds a single large block
 * is mapped only while it is in use.
 */
final class MappedSlabs {
    private final Map<Long, Entry> byNonce = new HashMap<>();

    private static final class Entry {
        final Mapping mapping;
        int users;

        Entry(Mapping mapping, int users) {
            this.mapping = mapping;
            this.users = users;
        }
    }

    /** A peer's registration, as this process sees it. */
    record View(MappedSlabs slabs, long nonce, long mappedAddress) implements RemoteMemory {
        @Override
        public void close() {
            slabs.leave(nonce);
        }
    }

    View open(byte[] key) throws IOException {
        WireReader in = new WireReader(key);
        SlabName name = SlabName.read(in);
        boolean shortLived = in.getBoolean();
        Entry entry = byNonce.get(name.nonce());
        if (entry == null) {
            entry = new Entry(name.map(), shortLived ? 0 : 1);
            byNonce.put(name.nonce(), entry);
        }
        entry.users++;
        return new View(this, name.nonce(), entry.mapping.address() + in.getLong());
    }

    int size() {
        return byNonce.size();
    }

    void close() {
        byNonce.values().forEach(entry -> entry.mapping.unmap());
        byNonce.clear();
    }

    private void leave(long nonce) {
        Entry entry = byNonce.get(nonce);
        if (entry != null && --entry.users == 0) {
            byNonce.remove(nonce);
            entry.mapping.unmap();
        }
    }
}

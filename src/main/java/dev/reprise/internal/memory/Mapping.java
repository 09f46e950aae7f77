package dev.reprise.internal.memory;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;

/**
 * Another rank's slab as this process sees it. The ranks of one JVM share it: Linux allows a process some 65,000
 * mappings, which 256 ranks would use up.
 */
public final class Mapping {
    /** The open mappings, by their slabs' nonces. Its monitor also guards each mapping's count of users. */
    private static final Map<Long, Mapping> OPEN = new HashMap<>();

    private final SlabName name;
    private final long address;
    private int users;

    private Mapping(SlabName name, long address) {
        this.name = name;
        this.address = address;
    }

    /** Maps a slab, or shares its existing mapping. Each call needs a matching {@link #unmap}. */
    static Mapping of(SlabName name) throws IOException {
        synchronized (OPEN) {
            Mapping mapping = OPEN.get(name.nonce());
            if (mapping == null) {
                mapping = new Mapping(name, name.mapAnew());
                OPEN.put(name.nonce(), mapping);
            }
            mapping.users++;
            return mapping;
        }
    }

    public long address() {
        return address;
    }

    public void unmap() {
        synchronized (OPEN) {
            if (--users > 0) {
                return;
            }
            OPEN.remove(name.nonce());
        }
        try {
            Libc.unmap(address, name.bytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

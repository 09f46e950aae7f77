package dev.reprise.internal.types;

import dev.reprise.api.Datatype;
import dev.reprise.internal.jit.Boundary;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The type that each piece of native memory was allocated as. Addresses belong to the process, so there is one table:
 * memory keeps its type when it outlives its rank, or is given to another rank in the same JVM.
 */
public final class AllocatedTypes {
    private static final int RECENT_BITS = 10;

    /** By first address. Guarded by the class's monitor. */
    private static final NavigableMap<Long, Stretch> TYPED = new TreeMap<>();

    /** Earlier answers, by a hash of the address. Races are harmless: an entry is immutable, and checked before use. */
    private static final @Nullable Stretch[] RECENT = new Stretch[1 << RECENT_BITS];

    /** Counts the table's changes. The writes in add and remove pair with the read in at, and end all answers. */
    private static volatile long version;

    /** An allocation, or the gap between two, as it was at some version of the table. */
    private record Stretch(long start, long end, Datatype type, long version) {}

    private AllocatedTypes() {}

    public static synchronized void add(long address, long bytes, Datatype type) {
        TYPED.put(address, new Stretch(address, address + bytes, type, ++version));
    }

    /** Must come before the memory can be handed out again. */
    public static synchronized void remove(long address) {
        TYPED.remove(address);
        version++;
    }

    /** {@code BYTE} for foreign memory. For an address that was used lately, it takes no lock and allocates nothing. */
    static Datatype at(long address) {
        int slot = (int) ((address * 0x9E3779B97F4A7C15L) >>> -RECENT_BITS);
        Stretch known = RECENT[slot];
        if (known == null || known.version != version || address < known.start || address >= known.end) {
            known = search(address);
            RECENT[slot] = known;
        }
        return known.type;
    }

    @Boundary
    private static synchronized Stretch search(long address) {
        Map.Entry<Long, Stretch> floor = TYPED.floorEntry(address);
        Stretch below = floor == null ? null : floor.getValue();
        if (below != null && address < below.end) {
            return new Stretch(below.start, below.end, below.type, version);
        }
        Long above = TYPED.higherKey(address);
        return new Stretch(
                below == null ? 0 : below.end, above == null ? Long.MAX_VALUE : above, Datatype.BYTE, version);
    }
}

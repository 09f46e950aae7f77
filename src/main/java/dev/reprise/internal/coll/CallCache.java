package dev.reprise.internal.coll;

import dev.reprise.api.Collective;
import org.jspecify.annotations.Nullable;

/** The calls that were compiled last. It needs no lock: what a lookup reads of an entry is final, and is checked. */
final class CallCache {
    private static final int SETS = 64;
    private static final int WAYS = 4;

    private final @Nullable CompiledCall[] entries = new CompiledCall[SETS * WAYS];

    @Nullable
    CompiledCall find(Collective call) {
        int first = firstOfSet(call);
        for (int i = first; i < first + WAYS; i++) {
            CompiledCall entry = entries[i];
            if (entry == null || entry.fits(call)) {
                return entry;
            }
        }
        return null;
    }

    /** Pushes out the oldest of its set. */
    void add(Collective call, CompiledCall compiled) {
        if (compiled.fits(call)) {
            int first = firstOfSet(call);
            System.arraycopy(entries, first, entries, first + 1, WAYS - 1);
            entries[first] = compiled;
        }
    }

    private static int firstOfSet(Collective call) {
        return (CompiledCall.hashOf(call) & (SETS - 1)) * WAYS;
    }
}

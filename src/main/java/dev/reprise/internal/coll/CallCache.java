package dev.reprise.internal.coll;

import dev.reprise.api.Collective;
import org.jspecify.annotations.Nullable;

/** The calls that were compiled last. It needs no lock: what a lookup reads of an entry is final, and is checked. */
final class CallCache {
    private static final int SETS = 64;
    private static final int WAYS = 4;

    /** Longer keys, which list the indices of large views, share one set, so that few of them are kept. */
    private static final int MOST_HASHED_WORDS = 4096;

    private final @Nullable CompiledCall[] entries = new CompiledCall[SETS * WAYS];

    @Nullable
    CompiledCall find(Collective call) {
        long[] edges = edgeKeyOf(call);
        int first = firstOfSet(call, edges);
        for (int i = first; i < first + WAYS; i++) {
            CompiledCall entry = entries[i];
            if (entry == null || entry.fits(call, edges)) {
                return entry;
            }
        }
        return null;
    }

    /** Pushes out the oldest of its set, unless the same call could not use the entry. */
    void add(Collective call, CompiledCall compiled) {
        long[] edges = compiled.edgeKey;
        if (compiled.fits(call, edges) && compiled.accepts(call)) {
            int first = firstOfSet(call, edges);
            System.arraycopy(entries, first, entries, first + 1, WAYS - 1);
            entries[first] = compiled;
        }
    }

    static long[] edgeKeyOf(Collective call) {
        if (call.edges().isPresent()) {
            return EdgeKey.of(call.edges().get());
        }
        return call.tensors().isPresent() ? EdgeKey.ofTensors(call.tensors().get()) : EdgeKey.NONE;
    }

    private static int firstOfSet(Collective call, long[] edges) {
        int ofEdges = edges.length == 0 || edges.length > MOST_HASHED_WORDS
                ? 0
                : (int) ((sumOf(edges) * 0x9E3779B97F4A7C15L) >>> 40);
        return ((CompiledCall.hashOf(call) ^ ofEdges) & (SETS - 1)) * WAYS;
    }

    private static long sumOf(long[] words) {
        long sum = 0;
        for (long word : words) {
            sum += word;
        }
        return sum;
    }
}

package dev.reprise.internal.coll;

import dev.reprise.api.Collective;
import java.lang.ref.WeakReference;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The calls that were compiled last. It needs no lock: what a lookup reads of an entry is final, and is checked. */
final class CallCache {
    private static final int SETS = 64;
    private static final int WAYS = 4;
    private static final int OFFERS_PER_ENTRY = 16;

    private final @Nullable CompiledCall[] entries = new CompiledCall[SETS * WAYS];

    /** Descriptions that have passed their checks. A loop gives the very same one again, which needs no comparing. */
    private final @Nullable Checked[] checked = new Checked[WAYS];

    /** Weak, so that it keeps none of the user's buffers. */
    private static final class Checked extends WeakReference<Collective> {
        final CompiledCall compiled;

        Checked(Collective call, CompiledCall compiled) {
            super(call);
            this.compiled = compiled;
        }
    }

    @Nullable
    CompiledCall findChecked(@Nullable Collective call) {
        for (int i = 0; i < WAYS; i++) {
            Checked entry = checked[i];
            // An entry that has been cleared refers to null.
            if (entry != null && call != null && entry.refersTo(call)) {
                return entry.compiled;
            }
        }
        return null;
    }

    /** Keeps only a sample, which spares a program whose descriptions are new at each call. */
    void offerChecked(Collective call, CompiledCall compiled) {
        int way = ThreadLocalRandom.current().nextInt(WAYS * OFFERS_PER_ENTRY);
        if (way < WAYS) {
            checked[way] = new Checked(call, compiled);
        }
    }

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

package dev.reprise.api;

import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The collectives that were described lately, so that a loop which describes its call afresh allocates nothing. Until
 * its first collection a JVM puts each new object in fresh memory, whose page faults can double a small call's time.
 *
 * <p>They are held weakly, and so keep no buffer alive. Races are harmless: an entry is immutable, and is checked
 * before use.
 */
final class RecentCollectives {
    private static final int SLOT_BITS = 8;

    /** Only one in so many is kept, which spares a program whose segments are new at each call. */
    private static final int OFFERS_PER_ENTRY = 8;

    @SuppressWarnings("unchecked") // No array can be made of a generic type.
    private static final @Nullable WeakReference<Collective>[] SLOTS =
            (WeakReference<Collective>[]) new WeakReference<?>[1 << SLOT_BITS];

    private RecentCollectives() {}

    /** An array has no address, so the thread tells apart the ranks that share a JVM. */
    static int slotOf(Collective.Kind kind, MemorySegment send, MemorySegment recv) {
        long buffers = (send.address() * 31 + recv.address()) * 31 + send.byteSize();
        long key = (buffers * 31 + kind.ordinal()) * 31 + Thread.currentThread().threadId();
        return (int) ((key * 0x9E3779B97F4A7C15L) >>> -SLOT_BITS);
    }

    static @Nullable Collective at(int slot) {
        WeakReference<Collective> entry = SLOTS[slot];
        return entry == null ? null : entry.get();
    }

    static void offer(int slot, Collective made) {
        if (ThreadLocalRandom.current().nextInt(OFFERS_PER_ENTRY) == 0) {
            SLOTS[slot] = new WeakReference<>(made);
        }
    }
}

package dev.reprise.internal.schedule;

import dev.reprise.spi.Facts;

/**
 * The size of fragments, and how many of one transfer may be under way. The same on all ranks, so that the transfers
 * which meet in one operation advance in step.
 *
 * @param fits whether the budget suffices even if every transfer is staged
 */
record Staging(long fragmentBytes, int slots, boolean fits) {
    /** A slot's flag, its padding and its transfer's counters take no more than this. */
    private static final long SLOT_OVERHEAD_BYTES = 2 * Layout.LINE_PAIR;

    /** The largest that fits the budget even if every transfer is staged. Depth is given up before size. */
    static Staging within(long budgetBytes, long receives, long rooms, Facts facts, Limits limits) {
        long best = facts.topology().isMapped() ? limits.mappedFragmentBytes() : limits.networkFragmentBytes();
        long wanted = Math.max(best, facts.unitBytes());
        int slots = limits.slots();
        while (slots > 2 && share(budgetBytes, receives * slots + rooms) < wanted) {
            slots /= 2;
        }
        long bytes = Math.min(wanted, share(budgetBytes, receives * slots + rooms));
        boolean fits = (receives * slots + rooms) * (bytes + SLOT_OVERHEAD_BYTES) <= budgetBytes;
        return new Staging(Math.max(1, bytes / facts.unitBytes()) * facts.unitBytes(), slots, fits);
    }

    /** Whether so many smaller slots take no more than a transfer's share. */
    boolean hasRoomFor(int count, long slotBytes) {
        return fits && count * (slotBytes + SLOT_OVERHEAD_BYTES) <= slots * fragmentBytes;
    }

    private static long share(long budgetBytes, long fragments) {
        long bytes = budgetBytes / Math.max(1, fragments) - SLOT_OVERHEAD_BYTES;
        return Math.max(Limits.LEAST_FRAGMENT_BYTES, bytes & -Limits.LEAST_FRAGMENT_BYTES);
    }
}

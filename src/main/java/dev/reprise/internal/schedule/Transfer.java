package dev.reprise.internal.schedule;

import org.jspecify.annotations.Nullable;

/** A send that has met its receive, with the way that its data goes. Both ends work out the same. */
sealed interface Transfer {
    /** No data: the sender raises a counter. */
    record Notice(Place counter) implements Transfer {}

    /**
     * The sender puts each fragment into a slot of the receiver's.
     *
     * @param permit the sender's counter of credits or posts; null if the slots are known to be free without one
     */
    record Staged(Place slots, @Nullable Place permit, long fragmentBytes, int creditPeriod) implements Transfer {}

    /**
     * The same, for one of two opposite transfers whose fragments are each other's credits: the sender puts one once it
     * has read the peer's, half the slots before. Mapped ranks share the slots, so each writes where it has just read,
     * and finds those lines in its cache.
     *
     * @param answers the slots of the opposite transfer
     * @param waits whether that read may be in the same run of the round, so that the put has to wait for it
     */
    record Paired(Place slots, Place answers, long fragmentBytes, boolean waits) implements Transfer {}

    /** The receiver reads the source where it lies. */
    record Pull(Place source, Place ready, Place done, long fragmentBytes) implements Transfer {}

    /** The sender puts all into the destination at once. */
    record Push(Place destination, Place ready, Place landed) implements Transfer {}
}

package dev.reprise.internal.transport.limit;

import dev.reprise.internal.transport.Completion;

/** The transport under a {@link Limiter}. */
public interface FragmentSender {
    /**
     * Moves a fragment that has been admitted. The transport must give it back exactly once, now or later, to {@link
     * Limiter#landed} or {@link Limiter#dropped}. A transfer's fragments come in order of offset.
     */
    void carry(Fragment fragment);

    /**
     * Reports that every fragment has landed and none was dropped, so that a signal may follow. The transfer still
     * counts on its {@link Completion}, and is recycled after this call.
     */
    default void onWhole(BulkTransfer transfer) {}
}

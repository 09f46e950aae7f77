package dev.reprise.internal.transport.limit;

import dev.reprise.internal.transport.Completion;

/** The transport under a {@link Limiter}. */
public interface FragmentSender {
    /**
     * Moves a fragment that has got its slot. Now or later the carrier gives it back exactly once, to
     * {@link Limiter#landed} or {@link Limiter#dropped}. A transfer's fragments come in order of offset.
     */
    void carry(Fragment fragment);

    /**
     * Every fragment has landed and none was dropped, so a signal may follow. The transfer is still counted on its
     * {@link Completion}, and is recycled after this call.
     */
    default void onWhole(BulkTransfer transfer) {}
}

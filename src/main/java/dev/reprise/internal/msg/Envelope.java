package dev.reprise.internal.msg;

import dev.reprise.internal.wire.Failure;
import org.jspecify.annotations.Nullable;

/**
 * A message that has arrived, with its data or with the news that its sender has it. Its recipient must at once
 * {@linkplain Receive#accept accept}, {@link #discard}, {@link #refuse} or {@link #keep} it, and later do one of the
 * first three to one that it kept.
 */
public final class Envelope extends MessageHeader {
    final Inbound inbound;

    /** The sender's, or {@link Send#UNANNOUNCED} if the data is here. */
    int id;

    /** Where the data is: in this process, or else in the sender's {@link #export}. */
    long address;

    int export;
    Stash.@Nullable Piece piece;

    @Nullable
    Holder holder;

    @Nullable
    Receive receive;

    /** Who keeps an envelope. */
    public interface Holder {
        /** Its sender has called it back or is gone. It must be forgotten. */
        void onWithdrawn(Envelope envelope);
    }

    Envelope(Inbound inbound) {
        this.inbound = inbound;
    }

    /** The sender's world rank. */
    public int peer() {
        return inbound.peer();
    }

    /** Makes it outlast the poll that brought it, or hands it to another holder. */
    public void keep(Holder keeper) {
        holder = keeper;
        inbound.stash(this);
    }

    /** Drops it. To its sender it has been received. */
    public void discard() {
        inbound.dispose(this, null);
    }

    /** Drops it, and fails its send if that has not ended. */
    public void refuse(Failure cause) {
        inbound.dispose(this, cause);
    }
}

package dev.reprise.internal.msg;

import dev.reprise.internal.wire.Failure;
import org.jspecify.annotations.Nullable;

/**
 * A message that has arrived, either with its data or as an announcement that the sender has the data ready. The
 * recipient must at once {@linkplain Receive#accept accept}, {@link #discard}, {@link #refuse} or {@link #keep} it. An
 * envelope that was kept must later be accepted, discarded or refused.
 */
public final class Envelope extends MessageHeader {
    final Inbound inbound;

    /** The sender's id for an announced message, or {@link Send#UNANNOUNCED} if the data came with the envelope. */
    int id;

    /** The data's address in this process, or its offset in the sender's {@link #export} if it was announced. */
    long address;

    int export;
    Stash.@Nullable Piece piece;

    @Nullable
    Holder holder;

    @Nullable
    Receive receive;

    /** The owner of an envelope that was kept because no receive has taken it yet. */
    public interface Holder {
        /** Reports that the sender has withdrawn the message or is gone. The holder must forget the envelope. */
        void onWithdrawn(Envelope envelope);
    }

    Envelope(Inbound inbound) {
        this.inbound = inbound;
    }

    /** The sender's world rank. */
    public int peer() {
        return inbound.peer();
    }

    /** Keeps this envelope beyond the poll that delivered it, or hands it to another holder. */
    public void keep(Holder keeper) {
        holder = keeper;
        inbound.stash(this);
    }

    /** Drops the message. Its sender sees it as received. */
    public void discard() {
        inbound.dispose(this, null);
    }

    /** Drops the message, and fails its send unless that has already completed. */
    public void refuse(Failure cause) {
        inbound.dispose(this, cause);
    }
}

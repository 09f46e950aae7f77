package dev.reprise.internal.transport.limit;

/** A piece of a {@link BulkTransfer} that holds one slot. It is recycled when the transport gives it back. */
@SuppressWarnings("NullAway.Init") // The limiter fills it before each use.
public final class Fragment {
    BulkTransfer transfer;
    long offset;
    int bytes;
    boolean sent;
    /** How many fragments were in flight once this one was admitted, or 0 if it is not used to measure the link. */
    int place;

    long admittedAt;

    Fragment() {}

    public BulkTransfer transfer() {
        return transfer;
    }

    /** Returns this fragment's offset in {@link BulkTransfer#local}. */
    public long localOffset() {
        return transfer.localOffset + offset;
    }

    /** Returns this fragment's offset in {@link BulkTransfer#remote}. */
    public long remoteOffset() {
        return transfer.remoteOffset + offset;
    }

    public int bytes() {
        return bytes;
    }

    public boolean isLast() {
        return offset + bytes == transfer.bytes;
    }
}

package dev.reprise.internal.transport.limit;

/** A piece of a {@link BulkTransfer} that holds one slot. It is recycled when the carrier gives it back. */
@SuppressWarnings("NullAway.Init") // The limiter fills it before each use.
public final class Fragment {
    BulkTransfer transfer;
    long offset;
    int bytes;
    boolean sent;
    /** How many were in flight with it when it was admitted; 0 if its landing says nothing of the link. */
    int place;

    long admittedAt;

    Fragment() {}

    public BulkTransfer transfer() {
        return transfer;
    }

    /** Where it begins in {@link BulkTransfer#local}. */
    public long localOffset() {
        return transfer.localOffset + offset;
    }

    /** Where it begins in {@link BulkTransfer#remote}. */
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

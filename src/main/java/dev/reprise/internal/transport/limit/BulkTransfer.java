package dev.reprise.internal.transport.limit;

import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.transport.RemoteMemory;
import org.jspecify.annotations.Nullable;

/** A put or a get that a {@link Limiter} has accepted. It is recycled when its last fragment is given back. */
@SuppressWarnings("NullAway.Init") // The limiter fills it before each use.
public final class BulkTransfer {
    int peer;
    boolean push;
    Registration local;
    long localOffset;
    RemoteMemory remote;
    long remoteOffset;
    long bytes;

    @Nullable
    RemoteMemory counters;

    long counter;
    long value;
    Completion completion;

    long ticket;
    long admittedBytes;
    boolean queued;
    int unsent;
    int inFlight;
    boolean locallyDone;
    boolean whole;

    /** Its neighbours among the unfinished transfers of its peer and direction. */
    @Nullable
    BulkTransfer older;

    @Nullable
    BulkTransfer younger;

    BulkTransfer() {}

    public int peer() {
        return peer;
    }

    /** True for a put, false for a get. */
    public boolean isPush() {
        return push;
    }

    /** Whether some of it has yet to be admitted. */
    public boolean isQueued() {
        return queued;
    }

    /** The source of a push, or the destination of a pull. */
    public Registration local() {
        return local;
    }

    public RemoteMemory remote() {
        return remote;
    }

    public long bytes() {
        return bytes;
    }

    /** The memory of the signal that follows a push, or null if none does. */
    public @Nullable RemoteMemory counters() {
        return counters;
    }

    public long counter() {
        return counter;
    }

    public long value() {
        return value;
    }

    public Completion completion() {
        return completion;
    }
}

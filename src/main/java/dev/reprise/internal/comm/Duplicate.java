package dev.reprise.internal.comm;

import dev.reprise.internal.control.CallContext;

/**
 * A duplicate of a communicator that is complete: every member is creating the same thing on this channel. Only
 * {@link Idup} makes one, so whatever asks for it cannot run too early.
 */
public final class Duplicate {
    private final CallContext channel;
    private final long[] rider;

    Duplicate(CallContext channel, long[] rider) {
        this.channel = channel;
        this.rider = rider;
    }

    public CallContext channel() {
        return channel;
    }

    /** All members' {@link Rider}s, merged. */
    public long[] rider() {
        return rider;
    }
}

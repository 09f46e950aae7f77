package dev.reprise.internal.comm;

import dev.reprise.internal.control.CallContext;

/**
 * A duplicate of a communicator that is complete: every member is creating the same thing on this channel. Only
 * {@link Idup} makes one, so whatever asks for it cannot run too early.
 */
public final class Duplicate {
    private final CallContext channel;

    Duplicate(CallContext channel) {
        this.channel = channel;
    }

    public CallContext channel() {
        return channel;
    }
}

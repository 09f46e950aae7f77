package dev.reprise.internal.comm;

import dev.reprise.internal.control.CallContext;
import dev.reprise.spi.Topology;
import org.jspecify.annotations.Nullable;

/**
 * A duplicate of a communicator that is complete: every member is creating the same thing on this channel. Only
 * {@link Idup} makes one, so whatever asks for it cannot run too early.
 */
public final class Duplicate {
    private final CallContext channel;

    private final @Nullable Placement placement;

    Duplicate(CallContext channel, @Nullable Placement placement) {
        this.placement = placement;
        this.channel = channel;
    }

    public CallContext channel() {
        return channel;
    }

    /** Null unless every member knew it when it made the call. */
    public @Nullable Topology topology() {
        return placement == null ? null : placement.topology();
    }
}

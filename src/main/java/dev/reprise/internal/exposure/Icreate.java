package dev.reprise.internal.exposure;

import dev.reprise.internal.control.Agreement;
import dev.reprise.internal.control.Tags;
import org.jspecify.annotations.Nullable;

/** The nonblocking creation of a dynamic window: one agreement, after which all members know the same facts. */
public final class Icreate {
    private final Routes routes;
    private final Agreement<ReachabilityVote> reachability;

    public Icreate(Routes routes, BufferTraits own) {
        this.routes = routes;
        reachability = new Agreement<>(
                routes.channel(), Tags.REACHABILITY, ReachabilityVote.of(routes, own), ReachabilityVote::read);
    }

    /** The window, or null while it is not complete. Not to be called again once it has given one. */
    public @Nullable DynamicWindow poll() {
        ReachabilityVote all = reachability.poll();
        if (all == null) {
            return null;
        }
        return new DynamicWindow(routes, all.topology(routes.channel().group().size()), all.traits());
    }
}

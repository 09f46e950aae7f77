package dev.reprise.internal.exposure;

import dev.reprise.internal.comm.Placement;
import dev.reprise.internal.control.Agreement;
import dev.reprise.internal.control.Tags;
import dev.reprise.spi.Topology;
import org.jspecify.annotations.Nullable;

/** The nonblocking creation of a dynamic window: one agreement, after which all members know the same facts. */
public final class Icreate {
    private final Routes routes;
    private final Agreement<ReachabilityVote> reachability;

    private final @Nullable Topology known;

    /** Begins the agreement. If the topology is {@code known}, a rank's work does not grow with the communicator. */
    public Icreate(Routes routes, BufferTraits own, @Nullable Topology known) {
        this.routes = routes;
        this.known = known;
        reachability = new Agreement<>(
                routes.channel(),
                Tags.REACHABILITY,
                known == null ? ReachabilityVote.of(routes, own) : new ReachabilityVote(own, true, 0, "", new long[0]),
                ReachabilityVote::read);
    }

    /** Returns the window, or null while the agreement is incomplete. Do not call it again after it returns one. */
    public @Nullable DynamicWindow poll() {
        ReachabilityVote all = reachability.poll();
        if (all == null) {
            return null;
        }
        return new DynamicWindow(
                routes,
                known != null
                        ? known
                        : routes.channel()
                                .context()
                                .constant(
                                        Placement.class,
                                        () -> new Placement(all.topology(
                                                routes.channel().group().size())))
                                .topology(),
                all.traits());
    }
}

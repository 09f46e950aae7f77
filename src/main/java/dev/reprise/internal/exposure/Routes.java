package dev.reprise.internal.exposure;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.RepriseException;
import dev.reprise.internal.comm.Duplicate;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Transport;
import dev.reprise.internal.wire.WireReader;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The best transport to each member of a communicator whose duplication is complete. */
public final class Routes {
    private final CallContext channel;
    private final List<Transport> transports;
    private final @Nullable Endpoint[] endpoints;
    private final int[] choices;

    /** The routes, indexed by member. All duplicates of a communicator share one table. */
    private record RouteTable(@Nullable Endpoint[] endpoints, int[] choices) {}

    private Routes(CallContext channel, List<Transport> transports, RouteTable table) {
        this.channel = channel;
        this.transports = transports;
        endpoints = table.endpoints;
        choices = table.choices;
    }

    /**
     * Asks each transport about each peer, for a communicator's first duplicate. The one with the lowest latency wins.
     */
    public static Routes query(Duplicate duplicate, List<Transport> transports) {
        CallContext channel = duplicate.channel();
        return new Routes(channel, transports, channel.context().constant(RouteTable.class, () -> {
            Group group = channel.group();
            RouteTable table = new RouteTable(new Endpoint[group.size()], new int[group.size()]);
            Routes routes = new Routes(channel, transports, table);
            for (int peer : group.others()) {
                routes.choose(peer, group.worldRank(peer));
            }
            return table;
        }));
    }

    private void choose(int peer, int worldRank) {
        Endpoint best = null;
        for (int i = 0; i < transports.size(); i++) {
            Endpoint offer = transports.get(i).query(worldRank);
            if (offer != null && (best == null || offer.latencyNanos() < best.latencyNanos())) {
                best = offer;
                choices[peer] = i;
            }
        }
        if (best == null) {
            throw new RepriseException("no transport in REPRISE_TRANSPORTS reaches rank " + worldRank);
        }
        endpoints[peer] = best;
    }

    public CallContext channel() {
        return channel;
    }

    /** Returns the endpoint of a member other than this rank. */
    public Endpoint endpoint(int peer) {
        return requireNonNull(endpoints[peer]);
    }

    public String transportName(int peer) {
        return transports.get(choices[peer]).name();
    }

    /** Picks, from the {@link Attachment#keys} of a peer, the one for the transport that reaches it. */
    public byte[] keyOf(int peer, byte[] keys) {
        WireReader in = new WireReader(keys);
        for (int left = in.getInt(); left > 0; left--) {
            String transport = in.getString();
            byte[] key = in.getBytes();
            if (transport.equals(transportName(peer))) {
                return key;
            }
        }
        throw new RepriseException(
                "rank " + channel.group().worldRank(peer) + " does not use " + transportName(peer) + " for this rank");
    }

    /** The indices into {@link #transports} that some member is reached by. */
    int[] choicesInUse() {
        return Arrays.stream(channel.group().others())
                .map(this::choice)
                .distinct()
                .toArray();
    }

    List<Transport> transports() {
        return transports;
    }

    /** Returns the index in {@link #transports} of the transport that reaches a member. */
    int choice(int peer) {
        return choices[peer];
    }
}

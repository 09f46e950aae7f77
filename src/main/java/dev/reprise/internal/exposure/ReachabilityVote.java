package dev.reprise.internal.exposure;

import com.google.common.primitives.Longs;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.control.Vote;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import dev.reprise.spi.Topology;

/**
 * The vote of a window's creation: how ranks reach each other, and what their buffers are like.
 *
 * @param hosts for each rank that does not map rank 0, that rank and the lowest one that it does map, packed in a word
 */
record ReachabilityVote(BufferTraits traits, boolean mapped, int worstLatency, String worstTransport, long[] hosts)
        implements Vote<ReachabilityVote> {
    static ReachabilityVote of(Routes routes, BufferTraits traits) {
        Group group = routes.channel().group();
        boolean mapped = true;
        int lowestMapped = group.rank();
        int worstLatency = 0;
        String worstTransport = "shm";
        for (int peer = 0; peer < group.size(); peer++) {
            if (peer != group.rank()) {
                Endpoint endpoint = routes.endpoint(peer);
                mapped &= endpoint.maps();
                lowestMapped = endpoint.maps() ? Math.min(lowestMapped, peer) : lowestMapped;
                if (endpoint.latencyNanos() > worstLatency) {
                    worstLatency = endpoint.latencyNanos();
                    worstTransport = routes.transportName(peer);
                }
            }
        }
        long[] hosts = lowestMapped == 0 ? new long[0] : new long[] {(long) group.rank() << 32 | lowestMapped};
        return new ReachabilityVote(traits, mapped, worstLatency, worstTransport, hosts);
    }

    static ReachabilityVote read(WireReader in) {
        BufferTraits traits = new BufferTraits(in.getBoolean(), in.getBoolean(), in.getLong());
        return new ReachabilityVote(traits, in.getBoolean(), in.getInt(), in.getString(), in.getLongs());
    }

    @Override
    public void write(WireWriter out) {
        out.putBoolean(traits.allocated()).putBoolean(traits.inPlace()).putLong(traits.largestBlockBytes());
        out.putBoolean(mapped).putInt(worstLatency).putString(worstTransport).putLongs(hosts);
    }

    @Override
    public ReachabilityVote merge(ReachabilityVote higher) {
        ReachabilityVote worse = higher.worstLatency > worstLatency ? higher : this;
        return new ReachabilityVote(
                traits.and(higher.traits),
                mapped && higher.mapped,
                worse.worstLatency,
                worse.worstTransport,
                Longs.concat(hosts, higher.hosts));
    }

    Topology topology(int size) {
        int[] labels = new int[size];
        for (long host : hosts) {
            labels[(int) (host >>> 32)] = (int) host;
        }
        return Topology.of(labels, worstTransport, mapped);
    }
}

package dev.reprise.internal.comm;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Edge;
import dev.reprise.api.Edges;
import dev.reprise.api.MismatchException;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.wire.Hashes;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The edges of an exchange, by peer. */
public final class EdgeCheck implements PairCheck {
    private static final List<Datatype> TYPES = List.of(Datatype.values());

    private final ListMultimap<Integer, Load> sends;
    private final ListMultimap<Integer, Load> receives;

    /** An edge, and its place in its rank's list. */
    private record Load(int index, long count, Datatype type) {
        /** The type of nothing does not matter. */
        long hash() {
            return count == 0 ? 0 : Hashes.mix(count, type.ordinal());
        }

        @Override
        public String toString() {
            return count + " elements of " + type;
        }
    }

    public EdgeCheck(Edges edges) {
        sends = byPeer(edges.sends());
        receives = byPeer(edges.receives());
    }

    private static ListMultimap<Integer, Load> byPeer(List<Edge> edges) {
        ListMultimap<Integer, Load> loads = ArrayListMultimap.create();
        for (int i = 0; i < edges.size(); i++) {
            Edge edge = edges.get(i);
            if (edge.peer() != Communicator.NO_RANK) {
                loads.put(
                        edge.peer(),
                        new Load(i, edge.data().count(), edge.data().type()));
            }
        }
        return loads;
    }

    @Override
    public long balance(Group group) {
        return sends.keySet().stream()
                        .mapToLong(peer -> hash(group.rank(), peer, sends.get(peer)))
                        .sum()
                - receives.keySet().stream()
                        .mapToLong(peer -> hash(peer, group.rank(), receives.get(peer)))
                        .sum();
    }

    private static long hash(int source, int destination, List<Load> loads) {
        return loads.stream().mapToLong(Load::hash).reduce(Hashes.mix(Hashes.mix(0, source), destination), Hashes::mix);
    }

    @Override
    public byte[] describe(int destination) {
        WireWriter out = new WireWriter();
        sends.get(destination)
                .forEach(load -> out.putInt(load.index).putLong(load.count).putEnum(load.type));
        return out.toBytes();
    }

    @Override
    public void check(Group group, int source, byte[] described) {
        WireReader in = new WireReader(described);
        Iterator<Load> expected = receives.get(source).iterator();
        while (in.remaining() > 0 || expected.hasNext()) {
            Load sent = in.remaining() > 0 ? new Load(in.getInt(), in.getLong(), in.getEnum(TYPES)) : null;
            Load wanted = expected.hasNext() ? expected.next() : null;
            if (sent == null || wanted == null || sent.hash() != wanted.hash()) {
                int sender = group.worldRank(source);
                int receiver = group.ownWorldRank();
                throw new MismatchException("the ranks disagree: " + name("send", sent, sender, "to", receiver)
                        + ", but " + name("receive", wanted, receiver, "from", sender));
            }
        }
    }

    private static String name(String role, @Nullable Load load, int rank, String direction, int peer) {
        return load == null
                ? "rank %d has no further %s %s rank %d".formatted(rank, role, direction, peer)
                : "%s %d of rank %d has %s %s rank %d".formatted(role, load.index, rank, load, direction, peer);
    }
}

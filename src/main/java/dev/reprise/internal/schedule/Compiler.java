package dev.reprise.internal.schedule;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.api.Sync;
import dev.reprise.spi.Algorithm;
import dev.reprise.spi.Topology;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/** Compiles the schedules of all ranks in one thread, by the same steps that the ranks of a plan take together. */
public final class Compiler {
    private Compiler() {}

    /**
     * Every rank's schedule, by rank.
     *
     * @throws IllegalArgumentException if the algorithm misuses the builder, or its sends and receives differ
     */
    public static List<RmaSchedule> compileAll(Algorithm algorithm, AgreedFacts facts, List<Shape> shapes, Sync sync) {
        return compileAll(algorithm, facts, shapes, sync, Limits.DEFAULT);
    }

    /** The same, with other limits. */
    public static List<RmaSchedule> compileAll(
            Algorithm algorithm, AgreedFacts facts, List<Shape> shapes, Sync sync, Limits limits) {
        List<Draft> drafts = draftAll(algorithm, facts, shapes, limits);
        ResourceNeeds all =
                drafts.stream().map(Draft::demand).reduce(ResourceNeeds::merge).orElseThrow();
        if (all.balance() != 0) {
            nameTheMismatch(drafts);
        }
        List<Matching> matchings = drafts.stream().map(draft -> draft.cut(all)).toList();
        List<RmaSchedule> schedules = new ArrayList<>();
        for (int rank = 0; rank < facts.size(); rank++) {
            Map<Integer, byte[]> offers = new HashMap<>();
            for (int peer : matchings.get(rank).peers()) {
                offers.put(peer, matchings.get(peer).offerTo(rank));
            }
            schedules.add(matchings.get(rank).lower(sync, offers, mappedBy(rank, facts.topology())));
        }
        return schedules;
    }

    /** Every rank's draft, by rank. */
    public static List<Draft> draftAll(Algorithm algorithm, AgreedFacts facts, List<Shape> shapes, Limits limits) {
        checkArgument(shapes.size() == facts.size(), "%s ranks have %s shapes", facts.size(), shapes.size());
        Topology topology = facts.topology();
        List<Draft> drafts = new ArrayList<>();
        for (int rank = 0; rank < facts.size(); rank++) {
            List<Integer> host = topology.ranksOn(topology.hostOf(rank));
            Map<Integer, Shape> hostShapes = new HashMap<>();
            if (facts.size() > 1 && host.getFirst() == rank && algorithm.readsHostBlocks()) {
                host.forEach(neighbour -> hostShapes.put(neighbour, shapes.get(neighbour)));
            }
            drafts.add(Draft.write(algorithm, facts, shapes.get(rank), hostShapes, limits));
        }
        return drafts;
    }

    /** The peers that a rank is taken to map: those of its host, unless the only host is said not to be mapped. */
    public static IntPredicate mappedBy(int rank, Topology topology) {
        boolean hostsMap = topology.isMapped() || topology.hosts() > 1;
        return peer -> hostsMap && topology.hostOf(peer) == topology.hostOf(rank);
    }

    private static void nameTheMismatch(List<Draft> drafts) {
        for (int rank = 0; rank < drafts.size(); rank++) {
            Traffic traffic = drafts.get(rank).traffic();
            for (int peer : traffic.peers()) {
                TransferList mine = traffic.offerTo(peer);
                TransferList theirs = drafts.get(peer).traffic().offerTo(rank);
                mine.checkSendsMeet(theirs, rank, peer);
                theirs.checkSendsMeet(mine, peer, rank);
            }
        }
    }
}

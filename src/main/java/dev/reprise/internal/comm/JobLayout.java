package dev.reprise.internal.comm;

import dev.reprise.internal.control.Group;
import dev.reprise.spi.Topology;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Where the ranks of the job are, as all learned at the join. Each array is by world rank, and its labels are ranks.
 *
 * @param hosts the same for ranks on one host
 * @param memories the same for ranks that should be able to map each other's memory, and may use it
 * @param network the transport between the others
 */
public record JobLayout(int[] hosts, int[] memories, String network) {
    /** The same on every member, at the cost of no message. */
    public Topology topologyOf(Group group) {
        int[] labels = IntStream.range(0, group.size())
                .map(member -> memories[group.worldRank(member)])
                .toArray();
        boolean mapped = Arrays.stream(labels).allMatch(label -> label == labels[0]);
        return Topology.of(labels, mapped ? "shm" : network, mapped);
    }

    /** The next rank, around the ring, whose memory a rank does not map; the rank itself if it maps all. */
    public int nextUnmapped(int rank) {
        return IntStream.range(rank, rank + memories.length)
                .map(other -> other % memories.length)
                .filter(other -> memories[other] != memories[rank])
                .findFirst()
                .orElse(rank);
    }
}

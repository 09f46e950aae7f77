package dev.reprise.internal.control;

import com.google.common.primitives.Ints;
import java.util.stream.IntStream;

/** The members of a communicator, and this rank's place among them. */
public final class Group {
    private final int[] worldRanks;
    private final int rank;
    private final Hypercube hypercube;

    /** {@code worldRanks} is kept, and holds {@code ownWorldRank}. */
    public Group(int[] worldRanks, int ownWorldRank) {
        this.worldRanks = worldRanks;
        this.rank = Ints.indexOf(worldRanks, ownWorldRank);
        this.hypercube = new Hypercube(rank, worldRanks.length);
    }

    public int rank() {
        return rank;
    }

    public int size() {
        return worldRanks.length;
    }

    public int worldRank(int member) {
        return worldRanks[member];
    }

    public int ownWorldRank() {
        return worldRanks[rank];
    }

    /** Every member but this rank. */
    public int[] others() {
        return IntStream.range(0, size()).filter(member -> member != rank).toArray();
    }

    /** The member that has a world rank, or -1. It searches. */
    public int memberOf(int worldRank) {
        return Ints.indexOf(worldRanks, worldRank);
    }

    boolean contains(int worldRank) {
        return Ints.contains(worldRanks, worldRank);
    }

    Hypercube hypercube() {
        return hypercube;
    }
}

package dev.reprise.internal.comm;

import java.util.BitSet;

/**
 * Whether the survivors of a shrink are the one side of a cut that may go on. They need more than half of the members
 * that are not known to have ended, or half with the lowest of them. Two sides cannot both have that, since neither
 * can know the other's members to have ended.
 */
final class Quorum {
    private Quorum() {}

    /** The {@code ended} members are among the {@code absent}. */
    static boolean holds(int size, BitSet absent, BitSet ended) {
        int survivors = size - absent.cardinality();
        int voters = size - ended.cardinality();
        return 2 * survivors > voters || (2 * survivors == voters && !absent.get(ended.nextClearBit(0)));
    }
}

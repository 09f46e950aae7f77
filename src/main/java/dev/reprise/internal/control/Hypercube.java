package dev.reprise.internal.control;

import java.util.stream.IntStream;

/**
 * The O(log p) members with which a rank agrees, and to which it passes bad news. They form a hypercube. The ranks in
 * excess of a power of two are guests: each even rank at the low end is represented by the odd rank after it. The
 * relation is symmetric, so whoever waits for a rank is among those that it tells when it gives up.
 */
final class Hypercube {
    static final int NOBODY = -1;

    /** Who represents this rank. */
    final int host;

    /** Whom this rank represents. */
    final int guest;

    /** One partner for each dimension; none for a guest. */
    final int[] partners;

    final int[] neighbours;

    Hypercube(int rank, int size) {
        int corners = Integer.highestOneBit(size);
        int guests = size - corners;
        boolean paired = rank < 2 * guests;
        host = paired && rank % 2 == 0 ? rank + 1 : NOBODY;
        guest = paired && rank % 2 == 1 ? rank - 1 : NOBODY;
        int corner = paired ? rank / 2 : rank - guests;
        partners = IntStream.range(0, host == NOBODY ? Integer.numberOfTrailingZeros(corners) : 0)
                .map(dimension -> corner ^ (1 << dimension))
                .map(other -> other < guests ? 2 * other + 1 : other + guests)
                .toArray();
        neighbours = IntStream.concat(IntStream.of(host, guest), IntStream.of(partners))
                .filter(member -> member != NOBODY)
                .toArray();
    }
}

package mpi;

/**
 * The peers of a neighbourhood collective.
 *
 * @param inPairs whether they are the low and the high side of each dimension
 */
record Neighbors(int[] sources, int[] destinations, boolean inPairs) {}

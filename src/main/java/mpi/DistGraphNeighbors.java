package mpi;

/** One rank's edges in a distributed graph. */
public final class DistGraphNeighbors {
    private final int[] sources;
    private final int[] sourceWeights;
    private final int[] destinations;
    private final int[] destinationWeights;
    private final boolean weighted;

    DistGraphNeighbors(
            int[] sources, int[] sourceWeights, int[] destinations, int[] destinationWeights, boolean weighted) {
        this.sources = sources;
        this.sourceWeights = sourceWeights;
        this.destinations = destinations;
        this.destinationWeights = destinationWeights;
        this.weighted = weighted;
    }

    /** {@return the number of sources} */
    public int getInDegree() {
        return sources.length;
    }

    /** {@return the number of destinations} */
    public int getOutDegree() {
        return destinations.length;
    }

    /** {@return whether the edges were given weights} */
    public boolean isWeighted() {
        return weighted;
    }

    /** {@return a source} */
    public int getSource(int i) {
        return sources[i];
    }

    /** {@return a source's weight} */
    public int getSourceWeight(int i) {
        return sourceWeights[i];
    }

    /** {@return a destination} */
    public int getDestination(int i) {
        return destinations[i];
    }

    /** {@return a destination's weight} */
    public int getDestinationWeight(int i) {
        return destinationWeights[i];
    }
}

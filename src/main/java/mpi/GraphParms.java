package mpi;

/** The graph of a communicator. */
public final class GraphParms {
    /** As its getter. */
    public int[] index;

    /** As its getter. */
    public int[] edges;

    /** Of no nodes. */
    public GraphParms() {
        this(new int[0], new int[0]);
    }

    GraphParms(int[] index, int[] edges) {
        this.index = index;
        this.edges = edges;
    }

    /** {@return the number of nodes} */
    public int getIndexCount() {
        return index.length;
    }

    /** {@return how many edges the nodes up to this one have} */
    public int getIndex(int i) {
        return index[i];
    }

    /** {@return the number of edges} */
    public int getEdgeCount() {
        return edges.length;
    }

    /** {@return where an edge leads} */
    public int getEdge(int i) {
        return edges[i];
    }
}

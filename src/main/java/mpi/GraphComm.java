package mpi;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.reprise.api.Blocks;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A communicator whose ranks form a graph: one that all know, or a distributed one. */
public abstract sealed class GraphComm extends Intracomm permits MpjGraphComm {
    /** An edge travels as its source, its destination and its weight. */
    private static final int FIELDS = 3;

    private final @Nullable GraphParms whole;
    private final @Nullable DistGraphNeighbors own;

    GraphComm(@Nullable GraphParms whole, @Nullable DistGraphNeighbors own) {
        this.whole = whole;
        this.own = own;
    }

    static GraphParms checked(int[] index, int[] edges) {
        int count = index.length == 0 ? 0 : index[index.length - 1];
        boolean rising = IntStream.range(0, index.length).allMatch(i -> index[i] >= (i == 0 ? 0 : index[i - 1]));
        if (!rising
                || count > edges.length
                || Arrays.stream(edges, 0, count).anyMatch(node -> node < 0 || node >= index.length)) {
            throw MPIException.of(
                    MPI.ERR_TOPOLOGY,
                    "the index must not fall, and must count edges to nodes in 0..%d",
                    index.length - 1);
        }
        return new GraphParms(index.clone(), Arrays.copyOf(edges, count));
    }

    static int[] weights(int @Nullable [] given, int edges) {
        return given == null ? new int[edges] : Arrays.copyOf(given, edges);
    }

    /** Brings each edge that any rank names to its two ends. */
    static DistGraphNeighbors distribute(
            Intracomm comm, int[] sources, int[] degrees, int[] destinations, int @Nullable [] weights) {
        List<int[]> edges = new ArrayList<>();
        for (int i = 0; i < sources.length; i++) {
            for (int left = degrees[i]; left > 0; left--) {
                edges.add(new int[] {
                    comm.route(sources[i]),
                    comm.route(destinations[edges.size()]),
                    weights == null ? 0 : weights[edges.size()]
                });
            }
        }
        int[] leaving = bringTo(0, edges, comm);
        int[] arriving = bringTo(1, edges, comm);
        return new DistGraphNeighbors(
                field(arriving, 0), field(arriving, 2), field(leaving, 1), field(leaving, 2), weights != null);
    }

    private static int[] bringTo(int end, List<int[]> edges, Intracomm comm) {
        long[] counts = new long[comm.getSize()];
        edges.forEach(edge -> counts[edge[end]] += FIELDS);
        int[] sorted = edges.stream()
                .sorted(Comparator.comparingInt(edge -> edge[end]))
                .flatMapToInt(IntStream::of)
                .toArray();
        return MPIException.translate(() -> comm.getCommunicator()
                        .shuffle(MemorySegment.ofArray(sorted), Blocks.packed(counts), dev.reprise.api.Datatype.INT))
                .data()
                .toArray(JAVA_INT);
    }

    private static int[] field(int[] edges, int field) {
        return IntStream.range(0, edges.length / FIELDS)
                .map(i -> edges[FIELDS * i + field])
                .toArray();
    }

    @Override
    Comm blank() {
        return new MpjGraphComm(whole, own);
    }

    @Override
    Neighbors neighbors() {
        if (own == null) {
            return new Neighbors(getNeighbors(getRank()), getNeighbors(getRank()), false);
        }
        return new Neighbors(
                IntStream.range(0, own.getInDegree()).map(own::getSource).toArray(),
                IntStream.range(0, own.getOutDegree()).map(own::getDestination).toArray(),
                false);
    }

    private static <T> T present(@Nullable T graph, String kind) {
        if (graph == null) {
            throw MPIException.of(MPI.ERR_TOPOLOGY, "the graph of this communicator is %s", kind);
        }
        return graph;
    }

    @Override
    public int getTopology() {
        return own == null ? MPI.GRAPH : MPI.DIST_GRAPH;
    }

    @Override
    public GraphComm clone() {
        return (GraphComm) super.clone();
    }

    @Override
    public GraphComm dup() {
        return (GraphComm) super.dup();
    }

    @Override
    public GraphComm iDup() {
        return (GraphComm) super.iDup();
    }

    @Override
    public GraphComm dupWithInfo(Info hints) {
        return (GraphComm) super.dupWithInfo(hints);
    }

    /** {@code MPI_Graph_get}. */
    public GraphParms getDims() {
        GraphParms graph = present(whole, "distributed");
        return new GraphParms(graph.index.clone(), graph.edges.clone());
    }

    /** As {@link #getDims}. */
    public GraphParms Get() {
        return getDims();
    }

    /** {@code MPI_Graph_neighbors}. */
    public int[] getNeighbors(int rank) {
        GraphParms graph = present(whole, "distributed");
        return Arrays.copyOfRange(graph.edges, route(rank) == 0 ? 0 : graph.index[rank - 1], graph.index[rank]);
    }

    /** As {@link #getNeighbors}. */
    public int[] Neighbours(int rank) {
        return getNeighbors(rank);
    }

    /** {@code MPI_Dist_graph_neighbors}. */
    public DistGraphNeighbors getDistGraphNeighbors() {
        return present(own, "not distributed");
    }

    /** {@code MPI_Graph_map}. */
    public int map(int[] index, int[] edges) {
        return getRank() < index.length ? getRank() : MPI.UNDEFINED;
    }

    /** As {@link #map}. */
    public int Map(int[] index, int[] edges) {
        return map(index, edges);
    }
}

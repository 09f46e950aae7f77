package mpi;

import com.google.common.primitives.Ints;
import dev.reprise.api.Communicator;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A communicator within one group. A rank that a call leaves out gets a null one from Open MPI's methods, and null from
 * mpiJava's.
 */
@SuppressWarnings("DoNotCallSuggester") // Programs that name what is not supported must still compile.
public class Intracomm extends Comm {
    Intracomm() {}

    static Intracomm named(String name) {
        Intracomm comm = new Intracomm();
        comm.setName(name);
        return comm;
    }

    @Override
    Comm blank() {
        return new Intracomm();
    }

    /** Of the first so many ranks. */
    private <C extends Intracomm> C first(long ranks, C blank) {
        if (ranks > getSize()) {
            throw MPIException.of(
                    MPI.ERR_TOPOLOGY,
                    "the topology has %d places, but the communicator only %d ranks",
                    ranks,
                    getSize());
        }
        return derive(() -> getCommunicator().isplit(getRank() < ranks ? 0 : Communicator.NO_COLOR, 0), blank);
    }

    @Override
    public Intracomm clone() {
        return (Intracomm) super.clone();
    }

    @Override
    public Intracomm dup() {
        return (Intracomm) super.dup();
    }

    @Override
    public Intracomm iDup() {
        return (Intracomm) super.iDup();
    }

    @Override
    public Intracomm dupWithInfo(Info hints) {
        return (Intracomm) super.dupWithInfo(hints);
    }

    private Intracomm splitBy(int color, int key) {
        return derive(
                () -> getCommunicator().isplit(color == MPI.UNDEFINED ? Communicator.NO_COLOR : color, key),
                new Intracomm());
    }

    private Intracomm subgroup(Group chosen, int tag) {
        int[] members = Group.translateRanks(
                chosen, IntStream.range(0, chosen.getSize()).toArray(), getGroup());
        if (Ints.contains(members, MPI.UNDEFINED)) {
            throw MPIException.of(MPI.ERR_GROUP, "the group has processes that the communicator lacks");
        }
        return chosen.getRank() == MPI.UNDEFINED
                ? passHandlerTo(new Intracomm())
                : derive(() -> getCommunicator().isubgroup(members, tag), new Intracomm());
    }

    private MpjCartComm cart(int[] dims, boolean[] periods) {
        return first(
                CartComm.places(dims, periods), new MpjCartComm(dims.clone(), Arrays.copyOf(periods, dims.length)));
    }

    private MpjGraphComm graph(int[] index, int[] edges) {
        return first(index.length, new MpjGraphComm(GraphComm.checked(index, edges), null));
    }

    /** {@code MPI_Comm_split}. */
    public final Intracomm split(int color, int key) {
        return handled(() -> splitBy(color, key));
    }

    /** {@code MPI_Comm_split}. As in MPJ Express, a color of -1 is {@code UNDEFINED}. */
    public final @Nullable Intracomm Split(int color, int key) {
        return orNull(splitBy(color == -1 ? MPI.UNDEFINED : color, key));
    }

    /** {@code MPI_Comm_split_type}. */
    public final Intracomm splitType(int splitType, int key, @Nullable Info hints) {
        Intracomm taking = split(splitType == MPI.UNDEFINED ? MPI.UNDEFINED : 0, 0);
        if (taking.isNull()) {
            return taking;
        }
        Intracomm host = handled(() -> derive(() -> taking.getCommunicator().isplitByHost(key), new Intracomm()));
        taking.free();
        return host;
    }

    /** {@code MPI_Comm_create}. */
    public final Intracomm create(Group group) {
        return createGroup(group, MPI.ANY_TAG);
    }

    /** {@code MPI_Comm_create}. */
    public final @Nullable Intracomm Create(Group group) {
        return orNull(subgroup(group, MPI.ANY_TAG));
    }

    /** {@code MPI_Comm_create_group}. */
    public final Intracomm createGroup(Group group, int tag) {
        return handled(() -> subgroup(group, tag));
    }

    /** {@code MPI_Cart_create}. The ranks keep their order. */
    public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder) {
        return handled(() -> cart(dims, periods));
    }

    /** As {@link #createCart}. */
    public final @Nullable MpjCartComm Create_cart(int[] dims, boolean[] periods, boolean reorder) {
        return orNull(cart(dims, periods));
    }

    /** {@code MPI_Graph_create}. The ranks keep their order. */
    public final GraphComm createGraph(int[] index, int[] edges, boolean reorder) {
        return handled(() -> graph(index, edges));
    }

    /** As {@link #createGraph}. */
    public final @Nullable MpjGraphComm Create_graph(int[] index, int[] edges, boolean reorder) {
        return orNull(graph(index, edges));
    }

    /** {@code MPI_Dist_graph_create}. */
    public final GraphComm createDistGraph(
            int[] sources,
            int[] degrees,
            int[] destinations,
            int @Nullable [] weights,
            @Nullable Info hints,
            boolean reorder) {
        return handled(() -> first(
                getSize(),
                new MpjGraphComm(null, GraphComm.distribute(this, sources, degrees, destinations, weights))));
    }

    /** {@code MPI_Dist_graph_create}, with no weights. */
    public final GraphComm createDistGraph(
            int[] sources, int[] degrees, int[] destinations, @Nullable Info hints, boolean reorder) {
        return createDistGraph(sources, degrees, destinations, null, hints, reorder);
    }

    /** {@code MPI_Dist_graph_create_adjacent}. */
    public final GraphComm createDistGraphAdjacent(
            int[] sources,
            int @Nullable [] sourceWeights,
            int[] destinations,
            int @Nullable [] destWeights,
            @Nullable Info hints,
            boolean reorder) {
        return handled(() -> {
            IntStream.of(Ints.concat(sources, destinations)).forEach(this::route);
            return first(
                    getSize(),
                    new MpjGraphComm(
                            null,
                            new DistGraphNeighbors(
                                    sources.clone(),
                                    GraphComm.weights(sourceWeights, sources.length),
                                    destinations.clone(),
                                    GraphComm.weights(destWeights, destinations.length),
                                    sourceWeights != null)));
        });
    }

    /** {@code MPI_Dist_graph_create_adjacent}, with no weights. */
    public final GraphComm createDistGraphAdjacent(
            int[] sources, int[] destinations, @Nullable Info hints, boolean reorder) {
        return createDistGraphAdjacent(sources, null, destinations, null, hints, reorder);
    }

    /** Not supported: it throws. */
    public static String openPort() {
        throw MPIException.unsupported("openPort");
    }

    /** Not supported: it throws. */
    public static String openPort(Info hints) {
        throw MPIException.unsupported("openPort");
    }

    /** Not supported: it throws. */
    public final Intercomm accept(String port, int root) {
        throw MPIException.unsupported("accept");
    }

    /** Not supported: it throws. */
    public final Intercomm accept(String port, Info hints, int root) {
        throw MPIException.unsupported("accept");
    }

    /** Not supported: it throws. */
    public final Intercomm connect(String port, int root) {
        throw MPIException.unsupported("connect");
    }

    /** Not supported: it throws. */
    public final Intercomm connect(String port, Info hints, int root) {
        throw MPIException.unsupported("connect");
    }

    /** Not supported: it throws. */
    public static void publishName(String service, String port) {
        throw MPIException.unsupported("publishName");
    }

    /** Not supported: it throws. */
    public static void publishName(String service, Info hints, String port) {
        throw MPIException.unsupported("publishName");
    }

    /** Not supported: it throws. */
    public static void unpublishName(String service, String port) {
        throw MPIException.unsupported("unpublishName");
    }

    /** Not supported: it throws. */
    public static void unpublishName(String service, Info hints, String port) {
        throw MPIException.unsupported("unpublishName");
    }

    /** Not supported: it throws. */
    public static String lookupName(String service) {
        throw MPIException.unsupported("lookupName");
    }

    /** Not supported: it throws. */
    public static String lookupName(String service, Info hints) {
        throw MPIException.unsupported("lookupName");
    }

    /** Not supported: it throws. */
    public static void closePort(String port) {
        throw MPIException.unsupported("closePort");
    }

    /** Not supported: it throws. */
    public final Intercomm spawn(String command, String[] argv, int maxprocs, Info hints, int root, int[] errcodes) {
        throw MPIException.unsupported("spawn");
    }

    /** Not supported: it throws. */
    public final Intercomm spawnMultiple(
            String[] commands, String[][] argv, int[] maxprocs, Info[] hints, int root, int[] errcodes) {
        throw MPIException.unsupported("spawnMultiple");
    }
}

package mpi;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.Communicator;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** What stands behind a {@link Comm}. The classes between the two each add one family of calls. */
abstract class CommState extends Attributes implements Freeable {
    private static final System.Logger LOG = System.getLogger("dev.reprise");

    final Collectives collectives = new Collectives(this);

    /** The program's own hold, and one for each request. A communicator that is freed lets those finish. */
    private final AtomicInteger holders = new AtomicInteger(1);

    private final AtomicInteger messageCollectives = new AtomicInteger();

    private volatile @Nullable Communicator communicator;
    private volatile dev.reprise.api.@Nullable Request<Communicator> creation;
    private volatile dev.reprise.api.@Nullable Request<Communicator> hidden;
    private volatile boolean freed;
    private volatile @Nullable Errhandler errhandler;
    private volatile Info info = new Info();

    CommState() {}

    final void bind(Communicator members) {
        communicator = members;
        hidden = members.idup();
    }

    /** Becomes a duplicate, without waiting. */
    @CanIgnoreReturnValue
    final dev.reprise.api.Request<Communicator> beginDuplicateOf(CommState original) {
        dev.reprise.api.Request<Communicator> begun = original.getCommunicator().idup();
        creation = begun;
        errhandler = original.errhandler;
        info = original.info.dup();
        original.copyAttributesTo(this);
        hidden = original.getCommunicator().idup();
        original.holdFor(hidden);

        return begun;
    }

    /**
     * {@return Reprise's communicator, on which a program can make plans} For an intercommunicator it has both groups.
     */
    public final Communicator getCommunicator() {
        Communicator own = communicator;
        return own != null && !freed && !Job.isFinalized() ? own : complete();
    }

    private Communicator complete() {
        dev.reprise.api.Request<Communicator> begun = creation;
        if (!Job.isInitialized() || Job.isFinalized()) {
            throw MPIException.of(
                    MPI.ERR_OTHER, "MPI is used %s", Job.isFinalized() ? "after MPI.Finalize" : "before MPI.Init");
        }
        if (freed || begun == null) {
            throw MPIException.of(MPI.ERR_COMM, "the communicator is null, or has been freed");
        }
        Communicator own = MPIException.translate(begun::await);
        communicator = own;
        return own;
    }

    /** For collectives that are made of messages. It is begun with the communicator, so no call waits for a peer's. */
    final Communicator hidden() {
        getCommunicator();

        return requireNonNull(hidden).await();
    }

    /** The number of the next collective that is made of messages. All members make them in one order. */
    final int nextMessageCollective() {
        return messageCollectives.getAndIncrement();
    }

    /** How many ranks a call can name. */
    int peers() {
        return getCommunicator().size();
    }

    /** Where those begin in Reprise's communicator. */
    int firstPeer() {
        return 0;
    }

    /** Reprise's rank for one that a call names. */
    final int route(int rank) {
        if (rank != MPI.PROC_NULL && (rank < 0 || rank >= peers())) {
            throw MPIException.of(MPI.ERR_RANK, "rank %d is not in 0..%d", rank, peers() - 1);
        }
        return rank < 0 ? rank : firstPeer() + rank;
    }

    final int routeFrom(int source) {
        return source == MPI.ANY_SOURCE ? source : route(source);
    }

    final Status statusOf(dev.reprise.api.Status found) {
        return new Status(
                found.source() < 0 ? found.source() : found.source() - firstPeer(), found.tag(), found.bytes());
    }

    final boolean isRoot(int root) {
        if ((root < 0 || root >= peers()) && !(isInter() && (root == MPI.ROOT || root == MPI.PROC_NULL))) {
            throw MPIException.of(MPI.ERR_ROOT, "the root %d is not in 0..%d", root, peers() - 1);
        }
        return root == (isInter() ? MPI.ROOT : getRank());
    }

    Neighbors neighbors() {
        throw MPIException.of(MPI.ERR_TOPOLOGY, "the communicator has no topology");
    }

    /** Runs a blocking call. */
    @CanIgnoreReturnValue
    static Status run(Operation operation) {
        try {
            return operation.run();
        } catch (RuntimeException e) {
            throw MPIException.from(e);
        }
    }

    /** The world is never freed, so its requests need no counting. */
    final void retain() {
        if (!equals(MPI.COMM_WORLD)) {
            holders.incrementAndGet();
        }
    }

    final void release() {
        if (!equals(MPI.COMM_WORLD) && holders.decrementAndGet() == 0) {
            Optional.ofNullable(hidden).ifPresent(begun -> begun.await().close());
            Optional.ofNullable(communicator).ifPresent(Communicator::close);
        }
    }

    /** Keeps it open until a request that the program does not know of is done. */
    @SuppressWarnings("FutureReturnValueIgnored") // Its last stage logs.
    final void holdFor(dev.reprise.api.Request<?> request) {
        if (!equals(MPI.COMM_WORLD) && !request.test()) {
            retain();
            request.toCompletableFuture().thenRun(this::release).exceptionally(CommState::logUnheard);
        }
    }

    /** Nobody is left to throw to. */
    static @Nullable Void logUnheard(Throwable failure) {
        LOG.log(
                Job.isFinalized() ? System.Logger.Level.DEBUG : System.Logger.Level.WARNING,
                "a request that had been freed has failed",
                failure);
        return null;
    }

    @Override
    final @Nullable Object predefined(int keyval) {
        return switch (keyval) {
            case MPI.TAG_UB -> Integer.MAX_VALUE;
            case MPI.HOST -> MPI.PROC_NULL;
            case MPI.IO -> MPI.ANY_SOURCE;
            case MPI.WTIME_IS_GLOBAL, MPI.APPNUM -> 0;
            case MPI.LASTUSEDCODE -> MPI.ERR_LASTCODE;
            case MPI.UNIVERSE_SIZE -> Job.world().size();
            default -> null;
        };
    }

    @Override
    public final void free() {
        getCommunicator();
        if (equals(MPI.COMM_WORLD) || equals(MPI.COMM_SELF)) {
            throw MPIException.of(MPI.ERR_COMM, "%s cannot be freed", getName());
        }
        freed = true;
        release();
    }

    /** As {@link #free}. */
    public final void Free() {
        free();
    }

    /** As {@link #free}. */
    public final void disconnect() {
        free();
    }

    /** {@return whether it has been freed, or this rank was left out of it} */
    public final boolean isNull() {
        return freed || (communicator == null && creation == null);
    }

    /** As {@link #isNull}. */
    public final boolean Is_null() {
        return isNull();
    }

    /** {@code MPI_Comm_size}. */
    public int getSize() {
        return getCommunicator().size();
    }

    /** As {@link #getSize}. */
    public int Size() {
        return getSize();
    }

    /** {@code MPI_Comm_rank}. */
    public int getRank() {
        return getCommunicator().rank();
    }

    /** As {@link #getRank}. */
    public int Rank() {
        return getRank();
    }

    /** {@code MPI_Comm_test_inter}. */
    public boolean isInter() {
        return false;
    }

    /** As {@link #isInter}. */
    public boolean Test_inter() {
        return isInter();
    }

    /** {@code MPI_Topo_test}. */
    public int getTopology() {
        return MPI.UNDEFINED;
    }

    /** As {@link #getTopology}. */
    public int Topo_test() {
        return getTopology();
    }

    /** {@code MPI_Comm_set_errhandler}. */
    public final void setErrhandler(Errhandler handler) {
        errhandler = handler;
    }

    /** As {@link #setErrhandler}. */
    public final void Errhandler_set(Errhandler handler) {
        setErrhandler(handler);
    }

    /** {@code MPI_Comm_get_errhandler}. */
    public final Errhandler getErrhandler() {
        return Objects.requireNonNullElse(errhandler, MPI.ERRORS_ARE_FATAL);
    }

    /** As {@link #getErrhandler}. */
    public final Errhandler Errorhandler_get() {
        return getErrhandler();
    }

    /** {@code MPI_Comm_call_errhandler}. */
    public final void callErrhandler(int errorCode) {
        getErrhandler().call(errorCode);
    }

    /** {@code MPI_Abort}. */
    public final void abort(int errorCode) {
        Job.abort(errorCode, "called abort");
    }

    /** As {@link #abort}. */
    public final void Abort(int errorCode) {
        abort(errorCode);
    }

    /** {@code MPI_Comm_set_info}. */
    public final void setInfo(Info hints) {
        info = Info.copyOf(hints);
    }

    /** {@code MPI_Comm_get_info}. */
    public final Info getInfo() {
        return info.dup();
    }

    /** As {@link #getAttr}. */
    public final @Nullable Object Attr_get(int keyval) {
        return getAttr(keyval);
    }

    /** As {@link #deleteAttr}. */
    public final void Attr_delete(int keyval) {
        deleteAttr(keyval);
    }
}

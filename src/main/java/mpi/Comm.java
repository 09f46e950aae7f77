package mpi;

import static java.util.Objects.requireNonNull;
import static mpi.Dialect.MPJ;
import static mpi.Dialect.OPEN_MPI;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.Communicator;
import java.nio.Buffer;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A communicator. Every call is declared here, since reflection and other languages do not find the members of a
 * superclass that is not public.
 */
public abstract class Comm implements Freeable, Cloneable {
    /** Splits by host. */
    public static final int TYPE_SHARED = 0;

    /** The local group, as MPJ Express shows it. It is null in a null communicator. */
    public @Nullable Group group;

    /** Whether the ranks have given one {@link #Bcast} different counts. All learn of it in the same call. */
    boolean broadcastsIntoRoom;

    private final Collectives collectives = new Collectives(this, OPEN_MPI);
    private final Collectives mpjCollectives = new Collectives(this, MPJ);
    private final Attributes attributes = new Attributes();

    /** The program's own hold, and one for each request. A communicator that is freed lets those finish. */
    private final AtomicInteger holders = new AtomicInteger(1);

    private final AtomicInteger messageCollectives = new AtomicInteger();

    private volatile @Nullable Communicator communicator;
    private volatile dev.reprise.api.@Nullable Request<Communicator> creation;
    private volatile dev.reprise.api.@Nullable Request<Communicator> hidden;
    private volatile boolean freed;
    private volatile @Nullable Errhandler errhandler;
    private volatile Info info = new Info();
    private @Nullable Request duplication;

    Comm() {}

    final void bind(Communicator members) {
        communicator = members;
        hidden = members.idup();
        group = groupOf(members, firstLocal(members), localSize(members));
    }

    /** Becomes a duplicate, without waiting. */
    @CanIgnoreReturnValue
    final dev.reprise.api.Request<Communicator> beginDuplicateOf(Comm original) {
        dev.reprise.api.Request<Communicator> begun = original.getCommunicator().idup();
        creation = begun;
        group = original.getGroup();
        errhandler = original.errhandler;
        info = original.info.dup();
        original.attributes.copyTo(attributes);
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

    /** How many of Reprise's ranks are in the local group. */
    int localSize(Communicator members) {
        return members.size();
    }

    /** Where those begin. */
    int firstLocal(Communicator members) {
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
            throw operation.raise(e);
        }
    }

    /** Runs a call of Open MPI's dialect that is not worth an operation. */
    final <T> T handled(Supplier<T> call) {
        try {
            return call.get();
        } catch (RuntimeException e) {
            throw OPEN_MPI.raise(this, e);
        }
    }

    /** Binds a new communicator to the members that a call yields, if it yields any. */
    final <C extends Comm> C derive(Supplier<dev.reprise.api.Request<Communicator>> making, C blank) {
        Optional<Communicator> members =
                MPIException.translate(() -> Optional.ofNullable(making.get().await()));
        members.ifPresent(blank::bind);
        return passHandlerTo(blank);
    }

    @CanIgnoreReturnValue
    final <C extends Comm> C passHandlerTo(C child) {
        child.setErrhandler(getErrhandler());
        return child;
    }

    /** mpiJava gives null for a communicator that leaves this rank out. */
    static <C extends Comm> @Nullable C orNull(C comm) {
        return comm.isNull() ? null : comm;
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
            request.toCompletableFuture().thenRun(this::release).exceptionally(Comm::logUnheard);
        }
    }

    /** Nobody is left to throw to. */
    private static @Nullable Void logUnheard(Throwable failure) {
        System.getLogger("dev.reprise")
                .log(
                        Job.isFinalized() ? System.Logger.Level.DEBUG : System.Logger.Level.WARNING,
                        "a buffered send, or the making of a duplicate, has failed",
                        failure);
        return null;
    }

    private static @Nullable Object predefined(int keyval) {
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

    /** As {@link #getSize}. As in MPJ Express, it still answers after {@code Finalize}. */
    public int Size() {
        return Job.isFinalized() && group != null ? group.Size() : getSize();
    }

    /** {@code MPI_Comm_rank}. */
    public int getRank() {
        return getCommunicator().rank();
    }

    /** As {@link #getRank}. As in MPJ Express, it still answers after {@code Finalize}. */
    public int Rank() {
        return Job.isFinalized() && group != null ? group.Rank() : getRank();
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

    /** {@return a new key for attributes} A duplicate has the same values as its original. */
    public static int createKeyval() {
        return Attributes.createKey();
    }

    /** Frees a key. Values that it has stay. */
    public static void freeKeyval(int keyval) {
        Attributes.checkOwn(keyval);
    }

    /** Sets an attribute. */
    public final void setAttr(int keyval, Object value) {
        attributes.set(keyval, value);
    }

    /** {@return an attribute, or null if it is not set} */
    public final @Nullable Object getAttr(int keyval) {
        return Attributes.isPredefined(keyval) ? predefined(keyval) : attributes.get(keyval);
    }

    /** Removes an attribute. */
    public final void deleteAttr(int keyval) {
        attributes.delete(keyval);
    }

    /** Sets the name. */
    public final void setName(String name) {
        attributes.name = name;
    }

    /** {@return the name} */
    public final String getName() {
        return attributes.name;
    }

    /** One of the same kind and topology, with no members yet. */
    abstract Comm blank();

    /** The world ranks of so many of Reprise's ranks. */
    private static Group groupOf(Communicator members, int first, int size) {
        int[] worldRanks = new int[size];
        for (int rank = 0; rank < size; rank++) {
            worldRanks[rank] = members.worldRank(first + rank);
        }
        return new Group(worldRanks);
    }

    /** The group whose ranks a call names. */
    final Group peerGroup() {
        return groupOf(getCommunicator(), firstPeer(), peers());
    }

    /** {@code MPI_Comm_group}. */
    public Group getGroup() {
        Communicator members = getCommunicator();
        return groupOf(members, firstLocal(members), localSize(members));
    }

    /** As {@link #getGroup}. */
    public Group Group() {
        return getGroup();
    }

    /** {@code MPI_Comm_dup}. */
    public Comm dup() {
        return duplicate(OPEN_MPI);
    }

    private Comm duplicate(Dialect dialect) {
        Comm copy = beginDuplicate(dialect);
        requireNonNull(copy.getRequest()).waitFor();
        return copy;
    }

    private Comm beginDuplicate(Dialect dialect) {
        Comm copy = blank();
        copy.duplication = Request.started(Operation.of(this, dialect, () -> copy.beginDuplicateOf(this), () -> {}));
        return copy;
    }

    /** {@code MPI_Comm_dup_with_info}. */
    public Comm dupWithInfo(Info hints) {
        Comm copy = dup();
        copy.setInfo(hints);
        return copy;
    }

    /** {@code MPI_Comm_idup}. The duplicate has the request. */
    public Comm iDup() {
        return beginDuplicate(OPEN_MPI);
    }

    /** {@return the request of the {@link #iDup} that made this, if one did} */
    public final @Nullable Request getRequest() {
        return duplication;
    }

    @Override
    public Comm clone() {
        return duplicate(MPJ);
    }

    /** {@code MPI_Comm_compare}. */
    public static int compare(Comm comm1, Comm comm2) {
        if (comm1.equals(comm2)) {
            return MPI.IDENT;
        }
        int local = Group.compare(comm1.getGroup(), comm2.getGroup());
        int peers = Group.compare(comm1.peerGroup(), comm2.peerGroup());
        if (local == MPI.UNEQUAL || peers == MPI.UNEQUAL) {
            return MPI.UNEQUAL;
        }
        return local == MPI.IDENT && peers == MPI.IDENT ? MPI.CONGRUENT : MPI.SIMILAR;
    }

    /** As {@link #compare}. */
    public static int Compare(Comm comm1, Comm comm2) {
        return compare(comm1, comm2);
    }

    /** {@code MPI_Intercomm_create}. */
    public final Intercomm createIntercomm(Comm localComm, int localLeader, int remoteLeader, int tag) {
        return localComm.handled(() -> Create_intercomm(localComm, localLeader, remoteLeader, tag));
    }

    /** As {@link #createIntercomm}. */
    public final Intercomm Create_intercomm(Comm localComm, int localLeader, int remoteLeader, int tag) {
        return Intercomm.between(this, localComm, localLeader, remoteLeader, tag);
    }

    /** {@code MPI_Reduce_local}. */
    public static void reduceLocal(Object inBuf, Object inOutBuf, int count, Datatype type, Op op) {
        Data in = Data.of(inBuf, 0, count, type);
        OPEN_MPI.resolve(op, type).apply(in, Data.of(inOutBuf, 0, count, type));
    }

    // Sends and receives, in Open MPI's dialect.

    /** {@code MPI_Send}. */
    public final void send(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        send(OPEN_MPI, buf, 0, count, type, dest, tag);
    }

    /** {@code MPI_Isend}. */
    public final Request iSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return Request.started(sending(OPEN_MPI, buf, 0, count, type, dest, tag, Sending.Mode.STANDARD));
    }

    /** {@code MPI_Send_init}. */
    public final Prequest sendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return new Prequest(sending(OPEN_MPI, buf, 0, count, type, dest, tag, Sending.Mode.STANDARD));
    }

    /** {@code MPI_Bsend}. */
    public final void bSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        run(sending(OPEN_MPI, buf, 0, count, type, dest, tag, Sending.Mode.BUFFERED));
    }

    /** {@code MPI_Ibsend}. */
    public final Request ibSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return Request.started(sending(OPEN_MPI, buf, 0, count, type, dest, tag, Sending.Mode.BUFFERED));
    }

    /** {@code MPI_Bsend_init}. */
    public final Prequest bSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return new Prequest(sending(OPEN_MPI, buf, 0, count, type, dest, tag, Sending.Mode.BUFFERED));
    }

    /** {@code MPI_Ssend}. */
    public final void sSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        run(sending(OPEN_MPI, buf, 0, count, type, dest, tag, Sending.Mode.SYNCHRONOUS));
    }

    /** {@code MPI_Issend}. */
    public final Request isSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return Request.started(sending(OPEN_MPI, buf, 0, count, type, dest, tag, Sending.Mode.SYNCHRONOUS));
    }

    /** {@code MPI_Ssend_init}. */
    public final Prequest sSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return new Prequest(sending(OPEN_MPI, buf, 0, count, type, dest, tag, Sending.Mode.SYNCHRONOUS));
    }

    /** {@code MPI_Rsend}. */
    public final void rSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        send(OPEN_MPI, buf, 0, count, type, dest, tag);
    }

    /** {@code MPI_Irsend}. */
    public final Request irSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return Request.started(sending(OPEN_MPI, buf, 0, count, type, dest, tag, Sending.Mode.STANDARD));
    }

    /** {@code MPI_Rsend_init}. */
    public final Prequest rSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return new Prequest(sending(OPEN_MPI, buf, 0, count, type, dest, tag, Sending.Mode.STANDARD));
    }

    /** {@code MPI_Recv}. */
    @CanIgnoreReturnValue
    public final Status recv(@Nullable Object buf, int count, Datatype type, int source, int tag) {
        return receive(OPEN_MPI, buf, 0, count, type, source, tag);
    }

    /** {@code MPI_Irecv}. */
    public final Request iRecv(@Nullable Object buf, int count, Datatype type, int source, int tag) {
        return Request.started(receiving(OPEN_MPI, buf, 0, count, type, source, tag));
    }

    /** {@code MPI_Recv_init}. */
    public final Prequest recvInit(@Nullable Object buf, int count, Datatype type, int source, int tag) {
        return new Prequest(receiving(OPEN_MPI, buf, 0, count, type, source, tag));
    }

    /** {@code MPI_Sendrecv}. */
    @SuppressWarnings("ReferenceEquality")
    @CanIgnoreReturnValue
    public final Status sendRecv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            int dest,
            int sendtag,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int source,
            int recvtag) {
        return exchange(
                sending(OPEN_MPI, sendbuf, 0, sendcount, sendtype, dest, sendtag, Sending.Mode.STANDARD)
                        .copyingIf(sendbuf == recvbuf),
                receiving(OPEN_MPI, recvbuf, 0, recvcount, recvtype, source, recvtag));
    }

    /** {@code MPI_Sendrecv_replace}. */
    @CanIgnoreReturnValue
    public final Status sendRecvReplace(
            @Nullable Object buf, int count, Datatype type, int dest, int sendtag, int source, int recvtag) {
        return exchange(
                sending(OPEN_MPI, buf, 0, count, type, dest, sendtag, Sending.Mode.STANDARD)
                        .copyingIf(true),
                receiving(OPEN_MPI, buf, 0, count, type, source, recvtag));
    }

    /** {@code MPI_Pack}. */
    public final int pack(@Nullable Object buf, int count, Datatype type, byte[] outbuf, int position) {
        try {
            return Pack(buf, 0, count, type, outbuf, position);
        } catch (RuntimeException e) {
            throw OPEN_MPI.raise(this, e);
        }
    }

    /** {@code MPI_Unpack}. */
    public final int unpack(byte[] inbuf, int position, @Nullable Object buf, int count, Datatype type) {
        try {
            return Unpack(inbuf, position, buf, 0, count, type);
        } catch (RuntimeException e) {
            throw OPEN_MPI.raise(this, e);
        }
    }

    /** {@code MPI_Pack_size}. */
    public final int packSize(int count, Datatype type) {
        return Packing.size(count, type);
    }

    /** As {@link #packSize}. */
    public final int Pack_size(int count, Datatype type) {
        return packSize(count, type);
    }

    /** {@code MPI_Probe}. */
    public final Status probe(int source, int tag) {
        return probe(OPEN_MPI, source, tag);
    }

    /** As {@link #probe(int, int)}. */
    public final Status Probe(int source, int tag) {
        return probe(MPJ, source, tag);
    }

    /** {@code MPI_Iprobe}. */
    public final @Nullable Status iProbe(int source, int tag) {
        return tryProbe(OPEN_MPI, source, tag);
    }

    /** As {@link #iProbe}. */
    public final @Nullable Status Iprobe(int source, int tag) {
        return tryProbe(MPJ, source, tag);
    }

    private Status probe(Dialect dialect, int source, int tag) {
        try {
            Receiving.checkTag(tag);
            return statusOf(getCommunicator().probe(routeFrom(source), tag)).ofProbe();
        } catch (RuntimeException e) {
            throw dialect.raise(this, e);
        }
    }

    private @Nullable Status tryProbe(Dialect dialect, int source, int tag) {
        try {
            Receiving.checkTag(tag);
            Optional<dev.reprise.api.Status> found = getCommunicator().tryProbe(routeFrom(source), tag);
            return found.isPresent() ? statusOf(found.get()).ofProbe() : null;
        } catch (RuntimeException e) {
            throw dialect.raise(this, e);
        }
    }

    private void send(Dialect dialect, @Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        try {
            Sending.send(getCommunicator(), Data.of(buf, offset, count, type), route(dest), tag);
        } catch (RuntimeException e) {
            throw dialect.raise(this, e);
        }
    }

    private Status receive(
            Dialect dialect, @Nullable Object buf, int offset, int count, Datatype type, int source, int tag) {
        try {
            Data room = room(dialect, buf, offset, count, type);
            return Receiving.receive(this, dialect, getCommunicator(), room, routeFrom(source), tag);
        } catch (RuntimeException e) {
            throw dialect.raise(this, e);
        }
    }

    private Sending sending(
            Dialect dialect,
            @Nullable Object buf,
            int offset,
            int count,
            Datatype type,
            int dest,
            int tag,
            Sending.Mode mode) {
        try {
            Data data = Data.of(buf, offset, count, type);
            return new Sending(this, dialect, getCommunicator(), data, route(dest), tag, mode);
        } catch (RuntimeException e) {
            throw dialect.raise(this, e);
        }
    }

    /** MPJ Express has copied an array once a send has started, and programs count on it. It takes no buffers. */
    private Sending sendingCopy(
            @Nullable Object buf, int offset, int count, Datatype type, int dest, int tag, Sending.Mode mode) {
        return sending(MPJ, buf, offset, count, type, dest, tag, mode).copyingIf(!(buf instanceof Buffer));
    }

    private Receiving receiving(
            Dialect dialect, @Nullable Object buf, int offset, int count, Datatype type, int source, int tag) {
        try {
            Data room = room(dialect, buf, offset, count, type);
            return new Receiving(this, dialect, getCommunicator(), room, routeFrom(source), tag);
        } catch (RuntimeException e) {
            throw dialect.raise(this, e);
        }
    }

    private static Data room(Dialect dialect, @Nullable Object buf, int offset, int count, Datatype type) {
        return Data.of(buf, offset, dialect == MPJ ? Data.fitting(buf, offset, count, type) : count, type);
    }

    private static Status exchange(Sending send, Receiving receive) {
        Request sent = Request.started(send);
        Status status = run(receive);
        sent.waitFor();
        return status;
    }

    // Sends and receives, in mpiJava's dialect. An offset counts the buffer's elements.

    /** {@code MPI_Send}. */
    public final void Send(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        send(MPJ, buf, offset, count, type, dest, tag);
    }

    /** {@code MPI_Isend}. */
    public final Request Isend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return Request.started(sendingCopy(buf, offset, count, type, dest, tag, Sending.Mode.STANDARD));
    }

    /** {@code MPI_Send_init}. */
    public final Prequest Send_init(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return new Prequest(sendingCopy(buf, offset, count, type, dest, tag, Sending.Mode.STANDARD));
    }

    /** {@code MPI_Bsend}. */
    public final void Bsend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        run(sending(MPJ, buf, offset, count, type, dest, tag, Sending.Mode.BUFFERED));
    }

    /** {@code MPI_Ibsend}. */
    public final Request Ibsend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return Request.started(sendingCopy(buf, offset, count, type, dest, tag, Sending.Mode.BUFFERED));
    }

    /** {@code MPI_Bsend_init}. */
    public final Prequest Bsend_init(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return new Prequest(sendingCopy(buf, offset, count, type, dest, tag, Sending.Mode.BUFFERED));
    }

    /** {@code MPI_Ssend}. */
    public final void Ssend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        run(sending(MPJ, buf, offset, count, type, dest, tag, Sending.Mode.SYNCHRONOUS));
    }

    /** {@code MPI_Issend}. */
    public final Request Issend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return Request.started(sendingCopy(buf, offset, count, type, dest, tag, Sending.Mode.SYNCHRONOUS));
    }

    /** {@code MPI_Ssend_init}. */
    public final Prequest Ssend_init(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return new Prequest(sendingCopy(buf, offset, count, type, dest, tag, Sending.Mode.SYNCHRONOUS));
    }

    /** {@code MPI_Rsend}. */
    public final void Rsend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        send(MPJ, buf, offset, count, type, dest, tag);
    }

    /** {@code MPI_Irsend}. */
    public final Request Irsend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return Request.started(sendingCopy(buf, offset, count, type, dest, tag, Sending.Mode.STANDARD));
    }

    /** {@code MPI_Rsend_init}. */
    public final Prequest Rsend_init(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return new Prequest(sendingCopy(buf, offset, count, type, dest, tag, Sending.Mode.STANDARD));
    }

    /** {@code MPI_Recv}. */
    @CanIgnoreReturnValue
    public final Status Recv(@Nullable Object buf, int offset, int count, Datatype type, int source, int tag) {
        return receive(MPJ, buf, offset, count, type, source, tag);
    }

    /** {@code MPI_Irecv}. */
    public final Request Irecv(@Nullable Object buf, int offset, int count, Datatype type, int source, int tag) {
        return Request.started(receiving(MPJ, buf, offset, count, type, source, tag));
    }

    /** {@code MPI_Recv_init}. */
    public final Prequest Recv_init(@Nullable Object buf, int offset, int count, Datatype type, int source, int tag) {
        return new Prequest(receiving(MPJ, buf, offset, count, type, source, tag));
    }

    /** {@code MPI_Sendrecv}. */
    @SuppressWarnings("ReferenceEquality")
    @CanIgnoreReturnValue
    public final Status Sendrecv(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            int dest,
            int sendtag,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype,
            int source,
            int recvtag) {
        return exchange(
                sending(MPJ, sendbuf, sendoffset, sendcount, sendtype, dest, sendtag, Sending.Mode.STANDARD)
                        .copyingIf(sendbuf == recvbuf),
                receiving(MPJ, recvbuf, recvoffset, recvcount, recvtype, source, recvtag));
    }

    /** {@code MPI_Sendrecv_replace}. */
    @CanIgnoreReturnValue
    public final Status Sendrecv_replace(
            @Nullable Object buf,
            int offset,
            int count,
            Datatype type,
            int dest,
            int sendtag,
            int source,
            int recvtag) {
        return exchange(
                sending(MPJ, buf, offset, count, type, dest, sendtag, Sending.Mode.STANDARD)
                        .copyingIf(true),
                receiving(MPJ, buf, offset, count, type, source, recvtag));
    }

    /** {@code MPI_Pack}. */
    public final int Pack(@Nullable Object buf, int offset, int count, Datatype type, byte[] outbuf, int position) {
        return Packing.pack(Data.of(buf, offset, count, type), outbuf, position);
    }

    /** {@code MPI_Unpack}. */
    public final int Unpack(byte[] inbuf, int position, @Nullable Object buf, int offset, int count, Datatype type) {
        return Packing.unpack(inbuf, position, Data.of(buf, offset, count, type));
    }

    // The collectives, in mpiJava's dialect.

    /** {@code MPI_Barrier}. */
    public final void Barrier() {
        run(mpjCollectives.barrier());
    }

    /** {@code MPI_Bcast}. A receiver may name more items than the root. */
    public final void Bcast(@Nullable Object buf, int offset, int count, Datatype type, int root) {
        mpjCollectives.runBroadcastIntoRoom(buf, offset, count, type, root);
    }

    /** {@code MPI_Gather}. */
    public final void Gather(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype,
            int root) {
        run(mpjCollectives.gather(
                Parts.even(sendbuf, sendoffset, sendcount, sendtype),
                0,
                Parts.even(recvbuf, recvoffset, recvcount, recvtype),
                root));
    }

    /** {@code MPI_Gatherv}. */
    public final void Gatherv(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype,
            int root) {
        run(mpjCollectives.gather(
                Parts.even(sendbuf, sendoffset, sendcount, sendtype),
                0,
                Parts.uneven(recvbuf, recvoffset, recvcounts, recvdispls, recvtype),
                root));
    }

    /** {@code MPI_Scatter}. */
    public final void Scatter(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype,
            int root) {
        run(mpjCollectives.scatter(
                Parts.even(sendbuf, sendoffset, sendcount, sendtype),
                Parts.even(recvbuf, recvoffset, recvcount, recvtype),
                0,
                root));
    }

    /** {@code MPI_Scatterv}. */
    public final void Scatterv(
            @Nullable Object sendbuf,
            int sendoffset,
            int[] sendcounts,
            int[] senddispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype,
            int root) {
        run(mpjCollectives.scatter(
                Parts.uneven(sendbuf, sendoffset, sendcounts, senddispls, sendtype),
                Parts.even(recvbuf, recvoffset, recvcount, recvtype),
                0,
                root));
    }

    /** {@code MPI_Allgather}. */
    public final void Allgather(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype) {
        run(mpjCollectives.allGather(
                Parts.even(sendbuf, sendoffset, sendcount, sendtype),
                0,
                Parts.even(recvbuf, recvoffset, recvcount, recvtype)));
    }

    /** {@code MPI_Allgatherv}. */
    public final void Allgatherv(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype) {
        run(mpjCollectives.allGather(
                Parts.even(sendbuf, sendoffset, sendcount, sendtype),
                0,
                Parts.uneven(recvbuf, recvoffset, recvcounts, recvdispls, recvtype)));
    }

    /** {@code MPI_Alltoall}. */
    public final void Alltoall(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype) {
        run(mpjCollectives.allToAll(
                Parts.even(sendbuf, sendoffset, sendcount, sendtype),
                Parts.even(recvbuf, recvoffset, recvcount, recvtype)));
    }

    /** {@code MPI_Alltoallv}. */
    public final void Alltoallv(
            @Nullable Object sendbuf,
            int sendoffset,
            int[] sendcounts,
            int[] senddispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype) {
        run(mpjCollectives.allToAll(
                Parts.uneven(sendbuf, sendoffset, sendcounts, senddispls, sendtype),
                Parts.uneven(recvbuf, recvoffset, recvcounts, recvdispls, recvtype)));
    }

    /** {@code MPI_Reduce}. */
    public final void Reduce(
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int count,
            Datatype type,
            Op op,
            int root) {
        run(mpjCollectives.reduce(
                Parts.even(sendbuf, sendoffset, count, type), Parts.even(recvbuf, recvoffset, count, type), op, root));
    }

    /** {@code MPI_Allreduce}. */
    public final void Allreduce(
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int count,
            Datatype type,
            Op op) {
        run(mpjCollectives.allReduce(
                Parts.even(sendbuf, sendoffset, count, type), Parts.even(recvbuf, recvoffset, count, type), op));
    }

    /** {@code MPI_Scan}. */
    public final void Scan(
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int count,
            Datatype type,
            Op op) {
        run(mpjCollectives.scan(
                Parts.even(sendbuf, sendoffset, count, type), Parts.even(recvbuf, recvoffset, count, type), op, false));
    }

    /** {@code MPI_Reduce_scatter}. */
    public final void Reduce_scatter(
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int[] counts,
            Datatype type,
            Op op) {
        run(mpjCollectives.reduceScatter(
                Parts.packed(sendbuf, sendoffset, counts, type), Parts.even(recvbuf, recvoffset, 0, type), op));
    }

    // The blocking collectives, in Open MPI's dialect.

    /** {@code MPI_Barrier}. */
    public final void barrier() {
        run(collectives.barrier());
    }

    /** {@code MPI_Bcast}. */
    public final void bcast(@Nullable Object buf, int count, Datatype type, int root) {
        run(collectives.broadcast(Parts.even(buf, 0, count, type), root));
    }

    /** {@code MPI_Gather}. */
    public final void gather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root) {
        run(collectives.gather(
                Parts.even(sendbuf, 0, sendcount, sendtype), 0, Parts.even(recvbuf, 0, recvcount, recvtype), root));
    }

    /** {@code MPI_Gather}, in place. */
    public final void gather(@Nullable Object buf, int count, Datatype type, int root) {
        run(collectives.gather(
                Parts.even(buf, 0, count, type), getRank() == root ? root : 0, Parts.even(buf, 0, count, type), root));
    }

    /** {@code MPI_Gatherv}. */
    public final void gatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype,
            int root) {
        run(collectives.gather(
                Parts.even(sendbuf, 0, sendcount, sendtype),
                0,
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype),
                root));
    }

    /** {@code MPI_Gatherv}, in place. */
    public final void gatherv(
            @Nullable Object recvbuf, int[] recvcounts, int[] recvdispls, Datatype recvtype, int root) {
        run(collectives.gather(
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype),
                root,
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype),
                root));
    }

    /** {@code MPI_Gatherv}, on a rank that is not the root. */
    public final void gatherv(@Nullable Object sendbuf, int sendcount, Datatype sendtype, int root) {
        run(collectives.gather(Parts.even(sendbuf, 0, sendcount, sendtype), 0, Parts.UNEVEN_ELSEWHERE, root));
    }

    /** {@code MPI_Scatter}. */
    public final void scatter(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root) {
        run(collectives.scatter(
                Parts.even(sendbuf, 0, sendcount, sendtype), Parts.even(recvbuf, 0, recvcount, recvtype), 0, root));
    }

    /** {@code MPI_Scatter}, in place. */
    public final void scatter(@Nullable Object buf, int count, Datatype type, int root) {
        run(collectives.scatter(
                Parts.even(buf, 0, count, type), Parts.even(buf, 0, count, type), getRank() == root ? root : 0, root));
    }

    /** {@code MPI_Scatterv}. */
    public final void scatterv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] senddispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root) {
        run(collectives.scatter(
                Parts.uneven(sendbuf, 0, sendcounts, senddispls, sendtype),
                Parts.even(recvbuf, 0, recvcount, recvtype),
                0,
                root));
    }

    /** {@code MPI_Scatterv}, in place. */
    public final void scatterv(
            @Nullable Object sendbuf, int[] sendcounts, int[] senddispls, Datatype sendtype, int root) {
        run(collectives.scatter(
                Parts.uneven(sendbuf, 0, sendcounts, senddispls, sendtype),
                Parts.uneven(sendbuf, 0, sendcounts, senddispls, sendtype),
                root,
                root));
    }

    /** {@code MPI_Scatterv}, on a rank that is not the root. */
    public final void scatterv(@Nullable Object recvbuf, int recvcount, Datatype recvtype, int root) {
        run(collectives.scatter(Parts.UNEVEN_ELSEWHERE, Parts.even(recvbuf, 0, recvcount, recvtype), 0, root));
    }

    /** {@code MPI_Allgather}. */
    public final void allGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        run(collectives.allGather(
                Parts.even(sendbuf, 0, sendcount, sendtype), 0, Parts.even(recvbuf, 0, recvcount, recvtype)));
    }

    /** {@code MPI_Allgather}, in place. */
    public final void allGather(@Nullable Object buf, int count, Datatype type) {
        run(collectives.allGather(Parts.even(buf, 0, count, type), getRank(), Parts.even(buf, 0, count, type)));
    }

    /** {@code MPI_Allgatherv}. */
    public final void allGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype) {
        run(collectives.allGather(
                Parts.even(sendbuf, 0, sendcount, sendtype),
                0,
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype)));
    }

    /** {@code MPI_Allgatherv}, in place. */
    public final void allGatherv(@Nullable Object recvbuf, int[] recvcounts, int[] recvdispls, Datatype recvtype) {
        run(collectives.allGather(
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype),
                getRank(),
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype)));
    }

    /** {@code MPI_Alltoall}. */
    public final void allToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        run(collectives.allToAll(
                Parts.even(sendbuf, 0, sendcount, sendtype), Parts.even(recvbuf, 0, recvcount, recvtype)));
    }

    /** {@code MPI_Alltoallv}. */
    public final void allToAllv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] senddispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype) {
        run(collectives.allToAll(
                Parts.uneven(sendbuf, 0, sendcounts, senddispls, sendtype),
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype)));
    }

    /** {@code MPI_Alltoallw}. */
    public final void allToAllw(
            Object sendbuf,
            int[] sendcounts,
            int[] senddispls,
            Datatype[] sendtypes,
            Object recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype[] recvtypes) {
        run(collectives.allToAll(
                Parts.typed(sendbuf, sendcounts, senddispls, sendtypes),
                Parts.typed(recvbuf, recvcounts, recvdispls, recvtypes)));
    }

    /** {@code MPI_Neighbor_allgather}. */
    public final void neighborAllGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        run(collectives.neighbors(
                Parts.even(sendbuf, 0, sendcount, sendtype), true, Parts.even(recvbuf, 0, recvcount, recvtype)));
    }

    /** {@code MPI_Neighbor_allgatherv}. */
    public final void neighborAllGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype) {
        run(collectives.neighbors(
                Parts.even(sendbuf, 0, sendcount, sendtype),
                true,
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype)));
    }

    /** {@code MPI_Neighbor_alltoall}. */
    public final void neighborAllToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        run(collectives.neighbors(
                Parts.even(sendbuf, 0, sendcount, sendtype), false, Parts.even(recvbuf, 0, recvcount, recvtype)));
    }

    /** {@code MPI_Neighbor_alltoallv}. */
    public final void neighborAllToAllv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] senddispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype) {
        run(collectives.neighbors(
                Parts.uneven(sendbuf, 0, sendcounts, senddispls, sendtype),
                false,
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype)));
    }

    /** {@code MPI_Reduce}. */
    public final void reduce(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op, int root) {
        run(collectives.reduce(Parts.even(sendbuf, 0, count, type), Parts.even(recvbuf, 0, count, type), op, root));
    }

    /** {@code MPI_Allreduce}. */
    public final void allReduce(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        run(collectives.allReduce(Parts.even(sendbuf, 0, count, type), Parts.even(recvbuf, 0, count, type), op));
    }

    /** {@code MPI_Scan}. */
    public final void scan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        run(collectives.scan(Parts.even(sendbuf, 0, count, type), Parts.even(recvbuf, 0, count, type), op, false));
    }

    /** {@code MPI_Reduce_scatter}. */
    public final void reduceScatter(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int[] counts, Datatype type, Op op) {
        run(collectives.reduceScatter(Parts.packed(sendbuf, 0, counts, type), Parts.even(recvbuf, 0, 0, type), op));
    }

    /** {@code MPI_Exscan}. */
    public final void exScan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        run(collectives.scan(Parts.even(sendbuf, 0, count, type), Parts.even(recvbuf, 0, count, type), op, true));
    }

    /** {@code MPI_Reduce_scatter_block}. */
    public final void reduceScatterBlock(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        run(collectives.reduceScatter(Parts.even(sendbuf, 0, count, type), Parts.even(recvbuf, 0, count, type), op));
    }

    /** {@code MPI_Reduce}, in place. */
    public final void reduce(@Nullable Object buf, int count, Datatype type, Op op, int root) {
        run(collectives.reduce(Parts.even(buf, 0, count, type), Parts.even(buf, 0, count, type), op, root));
    }

    /** {@code MPI_Allreduce}, in place. */
    public final void allReduce(@Nullable Object buf, int count, Datatype type, Op op) {
        run(collectives.allReduce(Parts.even(buf, 0, count, type), Parts.even(buf, 0, count, type), op));
    }

    /** {@code MPI_Scan}, in place. */
    public final void scan(@Nullable Object buf, int count, Datatype type, Op op) {
        run(collectives.scan(Parts.even(buf, 0, count, type), Parts.even(buf, 0, count, type), op, false));
    }

    /** {@code MPI_Reduce_scatter}, in place. */
    public final void reduceScatter(@Nullable Object buf, int[] counts, Datatype type, Op op) {
        run(collectives.reduceScatter(Parts.packed(buf, 0, counts, type), Parts.even(buf, 0, 0, type), op));
    }

    /** {@code MPI_Exscan}, in place. */
    public final void exScan(@Nullable Object buf, int count, Datatype type, Op op) {
        run(collectives.scan(Parts.even(buf, 0, count, type), Parts.even(buf, 0, count, type), op, true));
    }

    /** {@code MPI_Reduce_scatter_block}, in place. */
    public final void reduceScatterBlock(@Nullable Object buf, int count, Datatype type, Op op) {
        run(collectives.reduceScatter(Parts.even(buf, 0, count, type), Parts.even(buf, 0, count, type), op));
    }

    // The nonblocking collectives.

    /** {@code MPI_Ibarrier}. */
    public final Request iBarrier() {
        return Request.started(collectives.barrier());
    }

    /** {@code MPI_Ibcast}. */
    public final Request iBcast(@Nullable Object buf, int count, Datatype type, int root) {
        return Request.started(collectives.broadcast(Parts.even(buf, 0, count, type), root));
    }

    /** {@code MPI_Igather}. */
    public final Request iGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root) {
        return Request.started(collectives.gather(
                Parts.even(sendbuf, 0, sendcount, sendtype), 0, Parts.even(recvbuf, 0, recvcount, recvtype), root));
    }

    /** {@code MPI_Igather}, in place. */
    public final Request iGather(@Nullable Object buf, int count, Datatype type, int root) {
        return Request.started(collectives.gather(
                Parts.even(buf, 0, count, type), getRank() == root ? root : 0, Parts.even(buf, 0, count, type), root));
    }

    /** {@code MPI_Igatherv}. */
    public final Request iGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype,
            int root) {
        return Request.started(collectives.gather(
                Parts.even(sendbuf, 0, sendcount, sendtype),
                0,
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype),
                root));
    }

    /** {@code MPI_Igatherv}, in place. */
    public final Request iGatherv(
            @Nullable Object recvbuf, int[] recvcounts, int[] recvdispls, Datatype recvtype, int root) {
        return Request.started(collectives.gather(
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype),
                root,
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype),
                root));
    }

    /** {@code MPI_Igatherv}, on a rank that is not the root. */
    public final Request iGatherv(@Nullable Object sendbuf, int sendcount, Datatype sendtype, int root) {
        return Request.started(
                collectives.gather(Parts.even(sendbuf, 0, sendcount, sendtype), 0, Parts.UNEVEN_ELSEWHERE, root));
    }

    /** {@code MPI_Iscatter}. */
    public final Request iScatter(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root) {
        return Request.started(collectives.scatter(
                Parts.even(sendbuf, 0, sendcount, sendtype), Parts.even(recvbuf, 0, recvcount, recvtype), 0, root));
    }

    /** {@code MPI_Iscatter}, in place. */
    public final Request iScatter(@Nullable Object buf, int count, Datatype type, int root) {
        return Request.started(collectives.scatter(
                Parts.even(buf, 0, count, type), Parts.even(buf, 0, count, type), getRank() == root ? root : 0, root));
    }

    /** {@code MPI_Iscatterv}. */
    public final Request iScatterv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] senddispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root) {
        return Request.started(collectives.scatter(
                Parts.uneven(sendbuf, 0, sendcounts, senddispls, sendtype),
                Parts.even(recvbuf, 0, recvcount, recvtype),
                0,
                root));
    }

    /** {@code MPI_Iscatterv}, in place. */
    public final Request iScatterv(
            @Nullable Object sendbuf, int[] sendcounts, int[] senddispls, Datatype sendtype, int root) {
        return Request.started(collectives.scatter(
                Parts.uneven(sendbuf, 0, sendcounts, senddispls, sendtype),
                Parts.uneven(sendbuf, 0, sendcounts, senddispls, sendtype),
                root,
                root));
    }

    /** {@code MPI_Iscatterv}, on a rank that is not the root. */
    public final Request iScatterv(@Nullable Object recvbuf, int recvcount, Datatype recvtype, int root) {
        return Request.started(
                collectives.scatter(Parts.UNEVEN_ELSEWHERE, Parts.even(recvbuf, 0, recvcount, recvtype), 0, root));
    }

    /** {@code MPI_Iallgather}. */
    public final Request iAllGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        return Request.started(collectives.allGather(
                Parts.even(sendbuf, 0, sendcount, sendtype), 0, Parts.even(recvbuf, 0, recvcount, recvtype)));
    }

    /** {@code MPI_Iallgather}, in place. */
    public final Request iAllGather(@Nullable Object buf, int count, Datatype type) {
        return Request.started(
                collectives.allGather(Parts.even(buf, 0, count, type), getRank(), Parts.even(buf, 0, count, type)));
    }

    /** {@code MPI_Iallgatherv}. */
    public final Request iAllGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype) {
        return Request.started(collectives.allGather(
                Parts.even(sendbuf, 0, sendcount, sendtype),
                0,
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype)));
    }

    /** {@code MPI_Iallgatherv}, in place. */
    public final Request iAllGatherv(@Nullable Object recvbuf, int[] recvcounts, int[] recvdispls, Datatype recvtype) {
        return Request.started(collectives.allGather(
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype),
                getRank(),
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype)));
    }

    /** {@code MPI_Ialltoall}. */
    public final Request iAllToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        return Request.started(collectives.allToAll(
                Parts.even(sendbuf, 0, sendcount, sendtype), Parts.even(recvbuf, 0, recvcount, recvtype)));
    }

    /** {@code MPI_Ialltoallv}. */
    public final Request iAllToAllv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] senddispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype) {
        return Request.started(collectives.allToAll(
                Parts.uneven(sendbuf, 0, sendcounts, senddispls, sendtype),
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype)));
    }

    /** {@code MPI_Ialltoallw}. */
    public final Request iAllToAllw(
            Object sendbuf,
            int[] sendcounts,
            int[] senddispls,
            Datatype[] sendtypes,
            Object recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype[] recvtypes) {
        return Request.started(collectives.allToAll(
                Parts.typed(sendbuf, sendcounts, senddispls, sendtypes),
                Parts.typed(recvbuf, recvcounts, recvdispls, recvtypes)));
    }

    /** {@code MPI_Ineighbor_allgather}. */
    public final Request iNeighborAllGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        return Request.started(collectives.neighbors(
                Parts.even(sendbuf, 0, sendcount, sendtype), true, Parts.even(recvbuf, 0, recvcount, recvtype)));
    }

    /** {@code MPI_Ineighbor_allgatherv}. */
    public final Request iNeighborAllGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype) {
        return Request.started(collectives.neighbors(
                Parts.even(sendbuf, 0, sendcount, sendtype),
                true,
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype)));
    }

    /** {@code MPI_Ineighbor_alltoall}. */
    public final Request iNeighborAllToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        return Request.started(collectives.neighbors(
                Parts.even(sendbuf, 0, sendcount, sendtype), false, Parts.even(recvbuf, 0, recvcount, recvtype)));
    }

    /** {@code MPI_Ineighbor_alltoallv}. */
    public final Request iNeighborAllToAllv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] senddispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype) {
        return Request.started(collectives.neighbors(
                Parts.uneven(sendbuf, 0, sendcounts, senddispls, sendtype),
                false,
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype)));
    }

    /** {@code MPI_Ireduce}. */
    public final Request iReduce(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op, int root) {
        return Request.started(
                collectives.reduce(Parts.even(sendbuf, 0, count, type), Parts.even(recvbuf, 0, count, type), op, root));
    }

    /** {@code MPI_Iallreduce}. */
    public final Request iAllReduce(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        return Request.started(
                collectives.allReduce(Parts.even(sendbuf, 0, count, type), Parts.even(recvbuf, 0, count, type), op));
    }

    /** {@code MPI_Iscan}. */
    public final Request iScan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        return Request.started(
                collectives.scan(Parts.even(sendbuf, 0, count, type), Parts.even(recvbuf, 0, count, type), op, false));
    }

    /** {@code MPI_Ireduce_scatter}. */
    public final Request iReduceScatter(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int[] counts, Datatype type, Op op) {
        return Request.started(
                collectives.reduceScatter(Parts.packed(sendbuf, 0, counts, type), Parts.even(recvbuf, 0, 0, type), op));
    }

    /** {@code MPI_Iexscan}. */
    public final Request iExScan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        return Request.started(
                collectives.scan(Parts.even(sendbuf, 0, count, type), Parts.even(recvbuf, 0, count, type), op, true));
    }

    /** {@code MPI_Ireduce_scatter_block}. */
    public final Request iReduceScatterBlock(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        return Request.started(collectives.reduceScatter(
                Parts.even(sendbuf, 0, count, type), Parts.even(recvbuf, 0, count, type), op));
    }

    /** {@code MPI_Ireduce}, in place. */
    public final Request iReduce(@Nullable Object buf, int count, Datatype type, Op op, int root) {
        return Request.started(
                collectives.reduce(Parts.even(buf, 0, count, type), Parts.even(buf, 0, count, type), op, root));
    }

    /** {@code MPI_Iallreduce}, in place. */
    public final Request iAllReduce(@Nullable Object buf, int count, Datatype type, Op op) {
        return Request.started(
                collectives.allReduce(Parts.even(buf, 0, count, type), Parts.even(buf, 0, count, type), op));
    }

    /** {@code MPI_Iscan}, in place. */
    public final Request iScan(@Nullable Object buf, int count, Datatype type, Op op) {
        return Request.started(
                collectives.scan(Parts.even(buf, 0, count, type), Parts.even(buf, 0, count, type), op, false));
    }

    /** {@code MPI_Ireduce_scatter}, in place. */
    public final Request iReduceScatter(@Nullable Object buf, int[] counts, Datatype type, Op op) {
        return Request.started(
                collectives.reduceScatter(Parts.packed(buf, 0, counts, type), Parts.even(buf, 0, 0, type), op));
    }

    /** {@code MPI_Iexscan}, in place. */
    public final Request iExScan(@Nullable Object buf, int count, Datatype type, Op op) {
        return Request.started(
                collectives.scan(Parts.even(buf, 0, count, type), Parts.even(buf, 0, count, type), op, true));
    }

    /** {@code MPI_Ireduce_scatter_block}, in place. */
    public final Request iReduceScatterBlock(@Nullable Object buf, int count, Datatype type, Op op) {
        return Request.started(
                collectives.reduceScatter(Parts.even(buf, 0, count, type), Parts.even(buf, 0, count, type), op));
    }

    // The persistent collectives of MPI 4.

    /** {@code MPI_Barrier_init}. */
    public final Prequest barrierInit() {
        return new Prequest(collectives.barrier());
    }

    /** {@code MPI_Bcast_init}. */
    public final Prequest bcastInit(@Nullable Object buf, int count, Datatype type, int root) {
        return new Prequest(collectives.broadcast(Parts.even(buf, 0, count, type), root));
    }

    /** {@code MPI_Gather_init}. */
    public final Prequest gatherInit(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root) {
        return new Prequest(collectives.gather(
                Parts.even(sendbuf, 0, sendcount, sendtype), 0, Parts.even(recvbuf, 0, recvcount, recvtype), root));
    }

    /** {@code MPI_Gather_init}, in place. */
    public final Prequest gatherInit(@Nullable Object buf, int count, Datatype type, int root) {
        return new Prequest(collectives.gather(
                Parts.even(buf, 0, count, type), getRank() == root ? root : 0, Parts.even(buf, 0, count, type), root));
    }

    /** {@code MPI_Gatherv_init}. */
    public final Prequest gathervInit(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype,
            int root) {
        return new Prequest(collectives.gather(
                Parts.even(sendbuf, 0, sendcount, sendtype),
                0,
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype),
                root));
    }

    /** {@code MPI_Gatherv_init}, in place. */
    public final Prequest gathervInit(
            @Nullable Object recvbuf, int[] recvcounts, int[] recvdispls, Datatype recvtype, int root) {
        return new Prequest(collectives.gather(
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype),
                root,
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype),
                root));
    }

    /** {@code MPI_Gatherv_init}, on a rank that is not the root. */
    public final Prequest gathervInit(@Nullable Object sendbuf, int sendcount, Datatype sendtype, int root) {
        return new Prequest(
                collectives.gather(Parts.even(sendbuf, 0, sendcount, sendtype), 0, Parts.UNEVEN_ELSEWHERE, root));
    }

    /** {@code MPI_Scatter_init}. */
    public final Prequest scatterInit(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root) {
        return new Prequest(collectives.scatter(
                Parts.even(sendbuf, 0, sendcount, sendtype), Parts.even(recvbuf, 0, recvcount, recvtype), 0, root));
    }

    /** {@code MPI_Scatter_init}, in place. */
    public final Prequest scatterInit(@Nullable Object buf, int count, Datatype type, int root) {
        return new Prequest(collectives.scatter(
                Parts.even(buf, 0, count, type), Parts.even(buf, 0, count, type), getRank() == root ? root : 0, root));
    }

    /** {@code MPI_Scatterv_init}. */
    public final Prequest scattervInit(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] senddispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root) {
        return new Prequest(collectives.scatter(
                Parts.uneven(sendbuf, 0, sendcounts, senddispls, sendtype),
                Parts.even(recvbuf, 0, recvcount, recvtype),
                0,
                root));
    }

    /** {@code MPI_Scatterv_init}, in place. */
    public final Prequest scattervInit(
            @Nullable Object sendbuf, int[] sendcounts, int[] senddispls, Datatype sendtype, int root) {
        return new Prequest(collectives.scatter(
                Parts.uneven(sendbuf, 0, sendcounts, senddispls, sendtype),
                Parts.uneven(sendbuf, 0, sendcounts, senddispls, sendtype),
                root,
                root));
    }

    /** {@code MPI_Scatterv_init}, on a rank that is not the root. */
    public final Prequest scattervInit(@Nullable Object recvbuf, int recvcount, Datatype recvtype, int root) {
        return new Prequest(
                collectives.scatter(Parts.UNEVEN_ELSEWHERE, Parts.even(recvbuf, 0, recvcount, recvtype), 0, root));
    }

    /** {@code MPI_Allgather_init}. */
    public final Prequest allGatherInit(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        return new Prequest(collectives.allGather(
                Parts.even(sendbuf, 0, sendcount, sendtype), 0, Parts.even(recvbuf, 0, recvcount, recvtype)));
    }

    /** {@code MPI_Allgather_init}, in place. */
    public final Prequest allGatherInit(@Nullable Object buf, int count, Datatype type) {
        return new Prequest(
                collectives.allGather(Parts.even(buf, 0, count, type), getRank(), Parts.even(buf, 0, count, type)));
    }

    /** {@code MPI_Allgatherv_init}. */
    public final Prequest allGathervInit(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype) {
        return new Prequest(collectives.allGather(
                Parts.even(sendbuf, 0, sendcount, sendtype),
                0,
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype)));
    }

    /** {@code MPI_Allgatherv_init}, in place. */
    public final Prequest allGathervInit(
            @Nullable Object recvbuf, int[] recvcounts, int[] recvdispls, Datatype recvtype) {
        return new Prequest(collectives.allGather(
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype),
                getRank(),
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype)));
    }

    /** {@code MPI_Alltoall_init}. */
    public final Prequest allToAllInit(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        return new Prequest(collectives.allToAll(
                Parts.even(sendbuf, 0, sendcount, sendtype), Parts.even(recvbuf, 0, recvcount, recvtype)));
    }

    /** {@code MPI_Alltoallv_init}. */
    public final Prequest allToAllvInit(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] senddispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype) {
        return new Prequest(collectives.allToAll(
                Parts.uneven(sendbuf, 0, sendcounts, senddispls, sendtype),
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype)));
    }

    /** {@code MPI_Alltoallw_init}. */
    public final Prequest allToAllwInit(
            Object sendbuf,
            int[] sendcounts,
            int[] senddispls,
            Datatype[] sendtypes,
            Object recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype[] recvtypes) {
        return new Prequest(collectives.allToAll(
                Parts.typed(sendbuf, sendcounts, senddispls, sendtypes),
                Parts.typed(recvbuf, recvcounts, recvdispls, recvtypes)));
    }

    /** {@code MPI_Neighbor_allgather_init}. */
    public final Prequest neighborAllGatherInit(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        return new Prequest(collectives.neighbors(
                Parts.even(sendbuf, 0, sendcount, sendtype), true, Parts.even(recvbuf, 0, recvcount, recvtype)));
    }

    /** {@code MPI_Neighbor_allgatherv_init}. */
    public final Prequest neighborAllGathervInit(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype) {
        return new Prequest(collectives.neighbors(
                Parts.even(sendbuf, 0, sendcount, sendtype),
                true,
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype)));
    }

    /** {@code MPI_Neighbor_alltoall_init}. */
    public final Prequest neighborAllToAllInit(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        return new Prequest(collectives.neighbors(
                Parts.even(sendbuf, 0, sendcount, sendtype), false, Parts.even(recvbuf, 0, recvcount, recvtype)));
    }

    /** {@code MPI_Neighbor_alltoallv_init}. */
    public final Prequest neighborAllToAllvInit(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] senddispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype) {
        return new Prequest(collectives.neighbors(
                Parts.uneven(sendbuf, 0, sendcounts, senddispls, sendtype),
                false,
                Parts.uneven(recvbuf, 0, recvcounts, recvdispls, recvtype)));
    }

    /** {@code MPI_Reduce_init}. */
    public final Prequest reduceInit(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op, int root) {
        return new Prequest(
                collectives.reduce(Parts.even(sendbuf, 0, count, type), Parts.even(recvbuf, 0, count, type), op, root));
    }

    /** {@code MPI_Allreduce_init}. */
    public final Prequest allReduceInit(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        return new Prequest(
                collectives.allReduce(Parts.even(sendbuf, 0, count, type), Parts.even(recvbuf, 0, count, type), op));
    }

    /** {@code MPI_Scan_init}. */
    public final Prequest scanInit(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        return new Prequest(
                collectives.scan(Parts.even(sendbuf, 0, count, type), Parts.even(recvbuf, 0, count, type), op, false));
    }

    /** {@code MPI_Reduce_scatter_init}. */
    public final Prequest reduceScatterInit(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int[] counts, Datatype type, Op op) {
        return new Prequest(
                collectives.reduceScatter(Parts.packed(sendbuf, 0, counts, type), Parts.even(recvbuf, 0, 0, type), op));
    }

    /** {@code MPI_Exscan_init}. */
    public final Prequest exScanInit(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        return new Prequest(
                collectives.scan(Parts.even(sendbuf, 0, count, type), Parts.even(recvbuf, 0, count, type), op, true));
    }

    /** {@code MPI_Reduce_scatter_block_init}. */
    public final Prequest reduceScatterBlockInit(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        return new Prequest(collectives.reduceScatter(
                Parts.even(sendbuf, 0, count, type), Parts.even(recvbuf, 0, count, type), op));
    }

    /** {@code MPI_Reduce_init}, in place. */
    public final Prequest reduceInit(@Nullable Object buf, int count, Datatype type, Op op, int root) {
        return new Prequest(
                collectives.reduce(Parts.even(buf, 0, count, type), Parts.even(buf, 0, count, type), op, root));
    }

    /** {@code MPI_Allreduce_init}, in place. */
    public final Prequest allReduceInit(@Nullable Object buf, int count, Datatype type, Op op) {
        return new Prequest(
                collectives.allReduce(Parts.even(buf, 0, count, type), Parts.even(buf, 0, count, type), op));
    }

    /** {@code MPI_Scan_init}, in place. */
    public final Prequest scanInit(@Nullable Object buf, int count, Datatype type, Op op) {
        return new Prequest(
                collectives.scan(Parts.even(buf, 0, count, type), Parts.even(buf, 0, count, type), op, false));
    }

    /** {@code MPI_Reduce_scatter_init}, in place. */
    public final Prequest reduceScatterInit(@Nullable Object buf, int[] counts, Datatype type, Op op) {
        return new Prequest(
                collectives.reduceScatter(Parts.packed(buf, 0, counts, type), Parts.even(buf, 0, 0, type), op));
    }

    /** {@code MPI_Exscan_init}, in place. */
    public final Prequest exScanInit(@Nullable Object buf, int count, Datatype type, Op op) {
        return new Prequest(
                collectives.scan(Parts.even(buf, 0, count, type), Parts.even(buf, 0, count, type), op, true));
    }

    /** {@code MPI_Reduce_scatter_block_init}, in place. */
    public final Prequest reduceScatterBlockInit(@Nullable Object buf, int count, Datatype type, Op op) {
        return new Prequest(
                collectives.reduceScatter(Parts.even(buf, 0, count, type), Parts.even(buf, 0, count, type), op));
    }

    // Open MPI declares these calls for buffers alone, and classes that were compiled against it link by that.

    /** {@code MPI_Isend}. */
    public final Request iSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) {
        return iSend((Object) buf, count, type, dest, tag);
    }

    /** {@code MPI_Send_init}. */
    public final Prequest sendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) {
        return sendInit((Object) buf, count, type, dest, tag);
    }

    /** {@code MPI_Ibsend}. */
    public final Request ibSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) {
        return ibSend((Object) buf, count, type, dest, tag);
    }

    /** {@code MPI_Bsend_init}. */
    public final Prequest bSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) {
        return bSendInit((Object) buf, count, type, dest, tag);
    }

    /** {@code MPI_Issend}. */
    public final Request isSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) {
        return isSend((Object) buf, count, type, dest, tag);
    }

    /** {@code MPI_Ssend_init}. */
    public final Prequest sSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) {
        return sSendInit((Object) buf, count, type, dest, tag);
    }

    /** {@code MPI_Irsend}. */
    public final Request irSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) {
        return irSend((Object) buf, count, type, dest, tag);
    }

    /** {@code MPI_Rsend_init}. */
    public final Prequest rSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) {
        return rSendInit((Object) buf, count, type, dest, tag);
    }

    /** {@code MPI_Irecv}. */
    public final Request iRecv(@Nullable Buffer buf, int count, Datatype type, int source, int tag) {
        return iRecv((Object) buf, count, type, source, tag);
    }

    /** {@code MPI_Recv_init}. */
    public final Prequest recvInit(@Nullable Buffer buf, int count, Datatype type, int source, int tag) {
        return recvInit((Object) buf, count, type, source, tag);
    }

    /** {@code MPI_Ibcast}. */
    public final Request iBcast(@Nullable Buffer buf, int count, Datatype type, int root) {
        return iBcast((Object) buf, count, type, root);
    }

    /** {@code MPI_Igather}. */
    public final Request iGather(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype,
            int root) {
        return iGather((Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype, root);
    }

    /** {@code MPI_Igather}, in place. */
    public final Request iGather(@Nullable Buffer buf, int count, Datatype type, int root) {
        return iGather((Object) buf, count, type, root);
    }

    /** {@code MPI_Igatherv}. */
    public final Request iGatherv(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype,
            int root) {
        return iGatherv(
                (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcounts, recvdispls, recvtype, root);
    }

    /** {@code MPI_Igatherv}, in place. */
    public final Request iGatherv(
            @Nullable Buffer recvbuf, int[] recvcounts, int[] recvdispls, Datatype recvtype, int root) {
        return iGatherv((Object) recvbuf, recvcounts, recvdispls, recvtype, root);
    }

    /** {@code MPI_Igatherv}, on a rank that is not the root. */
    public final Request iGatherv(@Nullable Buffer sendbuf, int sendcount, Datatype sendtype, int root) {
        return iGatherv((Object) sendbuf, sendcount, sendtype, root);
    }

    /** {@code MPI_Iscatter}. */
    public final Request iScatter(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype,
            int root) {
        return iScatter((Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype, root);
    }

    /** {@code MPI_Iscatter}, in place. */
    public final Request iScatter(@Nullable Buffer buf, int count, Datatype type, int root) {
        return iScatter((Object) buf, count, type, root);
    }

    /** {@code MPI_Iscatterv}. */
    public final Request iScatterv(
            @Nullable Buffer sendbuf,
            int[] sendcounts,
            int[] senddispls,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype,
            int root) {
        return iScatterv(
                (Object) sendbuf, sendcounts, senddispls, sendtype, (Object) recvbuf, recvcount, recvtype, root);
    }

    /** {@code MPI_Iscatterv}, in place. */
    public final Request iScatterv(
            @Nullable Buffer sendbuf, int[] sendcounts, int[] senddispls, Datatype sendtype, int root) {
        return iScatterv((Object) sendbuf, sendcounts, senddispls, sendtype, root);
    }

    /** {@code MPI_Iscatterv}, on a rank that is not the root. */
    public final Request iScatterv(@Nullable Buffer recvbuf, int recvcount, Datatype recvtype, int root) {
        return iScatterv((Object) recvbuf, recvcount, recvtype, root);
    }

    /** {@code MPI_Iallgather}. */
    public final Request iAllGather(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype) {
        return iAllGather((Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype);
    }

    /** {@code MPI_Iallgather}, in place. */
    public final Request iAllGather(@Nullable Buffer buf, int count, Datatype type) {
        return iAllGather((Object) buf, count, type);
    }

    /** {@code MPI_Iallgatherv}. */
    public final Request iAllGatherv(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype) {
        return iAllGatherv((Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcounts, recvdispls, recvtype);
    }

    /** {@code MPI_Iallgatherv}, in place. */
    public final Request iAllGatherv(@Nullable Buffer recvbuf, int[] recvcounts, int[] recvdispls, Datatype recvtype) {
        return iAllGatherv((Object) recvbuf, recvcounts, recvdispls, recvtype);
    }

    /** {@code MPI_Ialltoall}. */
    public final Request iAllToAll(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype) {
        return iAllToAll((Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype);
    }

    /** {@code MPI_Ialltoallv}. */
    public final Request iAllToAllv(
            @Nullable Buffer sendbuf,
            int[] sendcounts,
            int[] senddispls,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype) {
        return iAllToAllv(
                (Object) sendbuf, sendcounts, senddispls, sendtype, (Object) recvbuf, recvcounts, recvdispls, recvtype);
    }

    /** {@code MPI_Ialltoallw}. */
    public final Request iAllToAllw(
            Buffer sendbuf,
            int[] sendcounts,
            int[] senddispls,
            Datatype[] sendtypes,
            Buffer recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype[] recvtypes) {
        return iAllToAllw(
                (Object) sendbuf,
                sendcounts,
                senddispls,
                sendtypes,
                (Object) recvbuf,
                recvcounts,
                recvdispls,
                recvtypes);
    }

    /** {@code MPI_Ineighbor_allgather}. */
    public final Request iNeighborAllGather(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype) {
        return iNeighborAllGather((Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype);
    }

    /** {@code MPI_Ineighbor_allgatherv}. */
    public final Request iNeighborAllGatherv(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype) {
        return iNeighborAllGatherv(
                (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcounts, recvdispls, recvtype);
    }

    /** {@code MPI_Ineighbor_alltoall}. */
    public final Request iNeighborAllToAll(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype) {
        return iNeighborAllToAll((Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype);
    }

    /** {@code MPI_Ineighbor_alltoallv}. */
    public final Request iNeighborAllToAllv(
            @Nullable Buffer sendbuf,
            int[] sendcounts,
            int[] senddispls,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] recvdispls,
            Datatype recvtype) {
        return iNeighborAllToAllv(
                (Object) sendbuf, sendcounts, senddispls, sendtype, (Object) recvbuf, recvcounts, recvdispls, recvtype);
    }

    /** {@code MPI_Ireduce}. */
    public final Request iReduce(
            @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op, int root) {
        return iReduce((Object) sendbuf, (Object) recvbuf, count, type, op, root);
    }

    /** {@code MPI_Iallreduce}. */
    public final Request iAllReduce(
            @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op) {
        return iAllReduce((Object) sendbuf, (Object) recvbuf, count, type, op);
    }

    /** {@code MPI_Iscan}. */
    public final Request iScan(@Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op) {
        return iScan((Object) sendbuf, (Object) recvbuf, count, type, op);
    }

    /** {@code MPI_Ireduce_scatter}. */
    public final Request iReduceScatter(
            @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int[] counts, Datatype type, Op op) {
        return iReduceScatter((Object) sendbuf, (Object) recvbuf, counts, type, op);
    }

    /** {@code MPI_Iexscan}. */
    public final Request iExScan(@Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op) {
        return iExScan((Object) sendbuf, (Object) recvbuf, count, type, op);
    }

    /** {@code MPI_Ireduce_scatter_block}. */
    public final Request iReduceScatterBlock(
            @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op) {
        return iReduceScatterBlock((Object) sendbuf, (Object) recvbuf, count, type, op);
    }

    /** {@code MPI_Ireduce}, in place. */
    public final Request iReduce(@Nullable Buffer buf, int count, Datatype type, Op op, int root) {
        return iReduce((Object) buf, count, type, op, root);
    }

    /** {@code MPI_Iallreduce}, in place. */
    public final Request iAllReduce(@Nullable Buffer buf, int count, Datatype type, Op op) {
        return iAllReduce((Object) buf, count, type, op);
    }

    /** {@code MPI_Iscan}, in place. */
    public final Request iScan(@Nullable Buffer buf, int count, Datatype type, Op op) {
        return iScan((Object) buf, count, type, op);
    }

    /** {@code MPI_Ireduce_scatter}, in place. */
    public final Request iReduceScatter(@Nullable Buffer buf, int[] counts, Datatype type, Op op) {
        return iReduceScatter((Object) buf, counts, type, op);
    }

    /** {@code MPI_Iexscan}, in place. */
    public final Request iExScan(@Nullable Buffer buf, int count, Datatype type, Op op) {
        return iExScan((Object) buf, count, type, op);
    }

    /** {@code MPI_Ireduce_scatter_block}, in place. */
    public final Request iReduceScatterBlock(@Nullable Buffer buf, int count, Datatype type, Op op) {
        return iReduceScatterBlock((Object) buf, count, type, op);
    }
}

package mpi;

import static java.util.Objects.requireNonNull;

import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A communicator. */
public abstract class Comm extends PersistentCalls implements Cloneable {
    /** Splits by host. */
    public static final int TYPE_SHARED = 0;

    private @Nullable Request duplication;

    Comm() {}

    /** One of the same kind and topology, with no members yet. */
    abstract Comm blank();

    /** The world ranks of so many of Reprise's ranks. */
    final Group groupOf(int first, int size) {
        return Group.of(IntStream.range(first, first + size).map(getCommunicator()::worldRank));
    }

    /** {@code MPI_Comm_group}. */
    public Group getGroup() {
        return groupOf(0, getSize());
    }

    /** As {@link #getGroup}. */
    public Group Group() {
        return getGroup();
    }

    /** {@code MPI_Comm_dup}. */
    public Comm dup() {
        Comm copy = iDup();
        requireNonNull(copy.getRequest()).waitFor();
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
        Comm copy = blank();
        copy.duplication = Request.started(Operation.of(this, () -> copy.beginDuplicateOf(this), () -> {}));
        return copy;
    }

    /** {@return the request of the {@link #iDup} that made this, if one did} */
    public final @Nullable Request getRequest() {
        return duplication;
    }

    @Override
    public Comm clone() {
        return dup();
    }

    /** {@code MPI_Comm_compare}. */
    public static int compare(Comm comm1, Comm comm2) {
        if (comm1.equals(comm2)) {
            return MPI.IDENT;
        }
        int local = Group.compare(comm1.getGroup(), comm2.getGroup());
        int peers = Group.compare(
                comm1.groupOf(comm1.firstPeer(), comm1.peers()), comm2.groupOf(comm2.firstPeer(), comm2.peers()));
        return Math.max(MPI.CONGRUENT, Math.max(local, peers));
    }

    /** As {@link #compare}. */
    public static int Compare(Comm comm1, Comm comm2) {
        return compare(comm1, comm2);
    }

    /** {@code MPI_Intercomm_create}. */
    public final Intercomm createIntercomm(Comm localComm, int localLeader, int remoteLeader, int tag) {
        return Intercomm.between(this, localComm, localLeader, remoteLeader, tag);
    }

    /** As {@link #createIntercomm}. */
    public final Intercomm Create_intercomm(Comm localComm, int localLeader, int remoteLeader, int tag) {
        return createIntercomm(localComm, localLeader, remoteLeader, tag);
    }

    /** {@code MPI_Reduce_local}. */
    public static void reduceLocal(Object inBuf, Object inOutBuf, int count, Datatype type, Op op) {
        Data in = Data.of(inBuf, 0, count, type);
        Op.check(op, type).apply(in, Data.of(inOutBuf, 0, count, type));
    }
}

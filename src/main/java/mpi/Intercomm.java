package mpi;

import com.google.common.primitives.Ints;
import dev.reprise.api.Communicator;
import java.util.Arrays;

/** A communicator between two groups. Behind it is one of Reprise's, in which one group follows the other. */
public final class Intercomm extends Comm {
    private final int localSize;
    private final boolean localFirst;

    private Intercomm(int localSize, boolean localFirst) {
        this.localSize = localSize;
        this.localFirst = localFirst;
    }

    static Intercomm between(Comm bridge, Comm local, int localLeader, int remoteLeader, int tag) {
        int[] own = local.getGroup().members();
        int[] size = {own.length};
        int[] others = new int[Job.world().size()];
        if (local.isRoot(localLeader)) {
            size[0] = bridge.sendRecv(
                            own,
                            own.length,
                            MPI.INT,
                            remoteLeader,
                            tag,
                            others,
                            others.length,
                            MPI.INT,
                            remoteLeader,
                            tag)
                    .getCount(MPI.INT);
        }
        local.bcast(size, 1, MPI.INT, localLeader);
        local.bcast(others, size[0], MPI.INT, localLeader);
        int[] remote = Arrays.copyOf(others, size[0]);
        Intercomm made = new Intercomm(own.length, own[0] < remote[0]);
        made.bind(MPIException.translate(() -> Job.world()
                .isubgroup(made.localFirst ? Ints.concat(own, remote) : Ints.concat(remote, own), tag)
                .await()));

        return made;
    }

    @Override
    Comm blank() {
        return new Intercomm(localSize, localFirst);
    }

    @Override
    int peers() {
        return getCommunicator().size() - localSize;
    }

    @Override
    int firstPeer() {
        return localFirst ? localSize : 0;
    }

    @Override
    int localSize(Communicator members) {
        return localSize;
    }

    @Override
    int firstLocal(Communicator members) {
        return localFirst ? 0 : members.size() - localSize;
    }

    @Override
    public int getSize() {
        return localSize;
    }

    @Override
    public int getRank() {
        return getCommunicator().rank() - firstLocal(getCommunicator());
    }

    @Override
    public boolean isInter() {
        return true;
    }

    @Override
    public Intercomm clone() {
        return (Intercomm) super.clone();
    }

    @Override
    public Intercomm dup() {
        return (Intercomm) super.dup();
    }

    @Override
    public Intercomm iDup() {
        return (Intercomm) super.iDup();
    }

    @Override
    public Intercomm dupWithInfo(Info hints) {
        return (Intercomm) super.dupWithInfo(hints);
    }

    /** {@code MPI_Comm_remote_size}. */
    public int getRemoteSize() {
        return peers();
    }

    /** As {@link #getRemoteSize}. */
    public int Remote_size() {
        return getRemoteSize();
    }

    /** {@code MPI_Comm_remote_group}. */
    public Group getRemoteGroup() {
        return peerGroup();
    }

    /** As {@link #getRemoteGroup}. */
    public Group Remote_group() {
        return getRemoteGroup();
    }

    /** {@code MPI_Intercomm_merge}. */
    public Intracomm merge(boolean high) {
        return Intracomm.of(() -> getCommunicator().isplit(0, high ? 1 : 0), new Intracomm());
    }

    /** As {@link #merge}. */
    public Intracomm Merge(boolean high) {
        return merge(high);
    }

    /** {@return a null communicator, since no process here was spawned} */
    public static Intercomm getParent() {
        return new Intercomm(0, true);
    }
}

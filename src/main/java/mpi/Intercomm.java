package mpi;

import com.google.common.primitives.Ints;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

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
            size[0] = bridge.Sendrecv(
                            own,
                            0,
                            own.length,
                            MPI.INT,
                            remoteLeader,
                            tag,
                            others,
                            0,
                            others.length,
                            MPI.INT,
                            remoteLeader,
                            tag)
                    .getCount(MPI.INT);
        }
        local.Bcast(size, 0, 1, MPI.INT, localLeader);
        local.Bcast(others, 0, size[0], MPI.INT, localLeader);
        int[] remote = Arrays.copyOf(others, size[0]);
        Intercomm made = new Intercomm(own.length, own[0] < remote[0]);
        return local.derive(
                () -> Job.world().isubgroup(made.localFirst ? Ints.concat(own, remote) : Ints.concat(remote, own), tag),
                made);
    }

    /** Every rank of both groups learns all colors and keys. Those of one color then form their communicator. */
    private Intercomm splitBy(int color, int key) {
        if (color < 0 && color != MPI.UNDEFINED) {
            throw MPIException.of(MPI.ERR_ARG, "the color %d is negative, and not UNDEFINED", color);
        }
        Communicator both = getCommunicator();
        int[] choices = new int[2 * both.size()];
        MPIException.translate(() ->
                both.irun(Collective.allgather(new int[] {color, key}, choices)).await());
        int[] local = withColor(color, choices, firstLocal(both), localSize);
        int[] remote = withColor(color, choices, firstPeer(), peers());
        if (color == MPI.UNDEFINED || remote.length == 0) {
            return passHandlerTo(new Intercomm(0, true));
        }
        return derive(
                () -> both.isubgroup(localFirst ? Ints.concat(local, remote) : Ints.concat(remote, local), 0),
                new Intercomm(local.length, localFirst));
    }

    /** Those among so many of Reprise's ranks that chose a color, in the order of their keys. */
    private static int[] withColor(int color, int[] choices, int first, int size) {
        return IntStream.range(first, first + size)
                .filter(rank -> choices[2 * rank] == color)
                .boxed()
                .sorted(Comparator.comparingInt(rank -> choices[2 * rank + 1]))
                .mapToInt(Integer::intValue)
                .toArray();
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
        return handled(() -> Merge(high));
    }

    /** As {@link #merge}. */
    public Intracomm Merge(boolean high) {
        return derive(() -> getCommunicator().isplit(0, high ? 1 : 0), new Intracomm());
    }

    /** {@code MPI_Comm_split}. A color that the other group lacks gives a null communicator. */
    public Intercomm split(int color, int key) {
        return handled(() -> splitBy(color, key));
    }

    /** As {@link #split}, but it gives null for a null communicator, and a color of -1 is {@code UNDEFINED}. */
    public @Nullable Intercomm Split(int color, int key) {
        return orNull(splitBy(color == -1 ? MPI.UNDEFINED : color, key));
    }

    /** {@return a null communicator, since no process here was spawned} */
    public static Intercomm getParent() {
        return new Intercomm(0, true);
    }
}

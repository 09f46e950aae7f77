package mpi;

import org.jspecify.annotations.Nullable;

/** The persistent collectives of MPI 4. */
abstract class PersistentCalls extends NonblockingCalls {
    PersistentCalls() {}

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
}

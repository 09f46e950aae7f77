package mpi;

import org.jspecify.annotations.Nullable;

/** The nonblocking collectives. */
abstract class NonblockingCalls extends BlockingCalls {
    NonblockingCalls() {}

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
}

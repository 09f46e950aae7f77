package mpi;

import org.jspecify.annotations.Nullable;

/** The blocking collectives, in Open MPI's dialect. */
abstract class BlockingCalls extends MpjCollectiveCalls {
    BlockingCalls() {}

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
}

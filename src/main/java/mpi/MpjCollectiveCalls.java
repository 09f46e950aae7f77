package mpi;

import org.jspecify.annotations.Nullable;

/** The collectives, in mpiJava's dialect. */
abstract class MpjCollectiveCalls extends MpjMessageCalls {
    MpjCollectiveCalls() {}

    /** {@code MPI_Barrier}. */
    public final void Barrier() {
        run(collectives.barrier());
    }

    /** {@code MPI_Bcast}. */
    public final void Bcast(@Nullable Object buf, int offset, int count, Datatype type, int root) {
        run(collectives.broadcast(Parts.even(buf, offset, count, type), root));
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
        run(collectives.gather(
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
        run(collectives.gather(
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
        run(collectives.scatter(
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
        run(collectives.scatter(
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
        run(collectives.allGather(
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
        run(collectives.allGather(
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
        run(collectives.allToAll(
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
        run(collectives.allToAll(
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
        run(collectives.reduce(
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
        run(collectives.allReduce(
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
        run(collectives.scan(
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
        run(collectives.reduceScatter(
                Parts.packed(sendbuf, sendoffset, counts, type), Parts.even(recvbuf, recvoffset, 0, type), op));
    }
}

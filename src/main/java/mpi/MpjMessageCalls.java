package mpi;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import org.jspecify.annotations.Nullable;

/** Sends and receives, in mpiJava's dialect. An offset counts the buffer's elements. */
abstract class MpjMessageCalls extends MessageCalls {
    MpjMessageCalls() {}

    /** {@code MPI_Send}. */
    public final void Send(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        Sending.send(getCommunicator(), Data.of(buf, offset, count, type), route(dest), tag);
    }

    /** {@code MPI_Isend}. */
    public final Request Isend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return Request.started(sending(Data.of(buf, offset, count, type), dest, tag, Sending.Mode.STANDARD));
    }

    /** {@code MPI_Send_init}. */
    public final Prequest Send_init(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return new Prequest(sending(Data.of(buf, offset, count, type), dest, tag, Sending.Mode.STANDARD));
    }

    /** {@code MPI_Bsend}. */
    public final void Bsend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        run(sending(Data.of(buf, offset, count, type), dest, tag, Sending.Mode.BUFFERED));
    }

    /** {@code MPI_Ibsend}. */
    public final Request Ibsend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return Request.started(sending(Data.of(buf, offset, count, type), dest, tag, Sending.Mode.BUFFERED));
    }

    /** {@code MPI_Bsend_init}. */
    public final Prequest Bsend_init(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return new Prequest(sending(Data.of(buf, offset, count, type), dest, tag, Sending.Mode.BUFFERED));
    }

    /** {@code MPI_Ssend}. */
    public final void Ssend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        run(sending(Data.of(buf, offset, count, type), dest, tag, Sending.Mode.SYNCHRONOUS));
    }

    /** {@code MPI_Issend}. */
    public final Request Issend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return Request.started(sending(Data.of(buf, offset, count, type), dest, tag, Sending.Mode.SYNCHRONOUS));
    }

    /** {@code MPI_Ssend_init}. */
    public final Prequest Ssend_init(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return new Prequest(sending(Data.of(buf, offset, count, type), dest, tag, Sending.Mode.SYNCHRONOUS));
    }

    /** {@code MPI_Rsend}. */
    public final void Rsend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        Sending.send(getCommunicator(), Data.of(buf, offset, count, type), route(dest), tag);
    }

    /** {@code MPI_Irsend}. */
    public final Request Irsend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return Request.started(sending(Data.of(buf, offset, count, type), dest, tag, Sending.Mode.STANDARD));
    }

    /** {@code MPI_Rsend_init}. */
    public final Prequest Rsend_init(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return new Prequest(sending(Data.of(buf, offset, count, type), dest, tag, Sending.Mode.STANDARD));
    }

    /** {@code MPI_Recv}. */
    @CanIgnoreReturnValue
    public final Status Recv(@Nullable Object buf, int offset, int count, Datatype type, int source, int tag) {
        return Receiving.receive(this, getCommunicator(), Data.of(buf, offset, count, type), routeFrom(source), tag);
    }

    /** {@code MPI_Irecv}. */
    public final Request Irecv(@Nullable Object buf, int offset, int count, Datatype type, int source, int tag) {
        return Request.started(receiving(Data.of(buf, offset, count, type), source, tag));
    }

    /** {@code MPI_Recv_init}. */
    public final Prequest Recv_init(@Nullable Object buf, int offset, int count, Datatype type, int source, int tag) {
        return new Prequest(receiving(Data.of(buf, offset, count, type), source, tag));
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
                sending(
                        Data.of(sendbuf, sendoffset, sendcount, sendtype),
                        dest,
                        sendtag,
                        sendbuf == recvbuf ? Sending.Mode.COPIED : Sending.Mode.STANDARD),
                receiving(Data.of(recvbuf, recvoffset, recvcount, recvtype), source, recvtag));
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
        Data data = Data.of(buf, offset, count, type);
        return exchange(sending(data, dest, sendtag, Sending.Mode.COPIED), receiving(data, source, recvtag));
    }

    /** {@code MPI_Pack}. */
    public final int Pack(@Nullable Object buf, int offset, int count, Datatype type, byte[] outbuf, int position) {
        return Packing.pack(Data.of(buf, offset, count, type), outbuf, position);
    }

    /** {@code MPI_Unpack}. */
    public final int Unpack(byte[] inbuf, int position, @Nullable Object buf, int offset, int count, Datatype type) {
        return Packing.unpack(inbuf, position, Data.of(buf, offset, count, type));
    }
}

package mpi;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import org.jspecify.annotations.Nullable;

/** Sends and receives, in Open MPI's dialect. */
abstract class MessageCalls extends CommState {
    MessageCalls() {}

    /** {@code MPI_Send}. */
    public final void send(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        Sending.send(getCommunicator(), Data.of(buf, 0, count, type), route(dest), tag);
    }

    /** {@code MPI_Isend}. */
    public final Request iSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return Request.started(sending(Data.of(buf, 0, count, type), dest, tag, Sending.Mode.STANDARD));
    }

    /** {@code MPI_Send_init}. */
    public final Prequest sendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return new Prequest(sending(Data.of(buf, 0, count, type), dest, tag, Sending.Mode.STANDARD));
    }

    /** {@code MPI_Bsend}. */
    public final void bSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        run(sending(Data.of(buf, 0, count, type), dest, tag, Sending.Mode.BUFFERED));
    }

    /** {@code MPI_Ibsend}. */
    public final Request ibSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return Request.started(sending(Data.of(buf, 0, count, type), dest, tag, Sending.Mode.BUFFERED));
    }

    /** {@code MPI_Bsend_init}. */
    public final Prequest bSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return new Prequest(sending(Data.of(buf, 0, count, type), dest, tag, Sending.Mode.BUFFERED));
    }

    /** {@code MPI_Ssend}. */
    public final void sSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        run(sending(Data.of(buf, 0, count, type), dest, tag, Sending.Mode.SYNCHRONOUS));
    }

    /** {@code MPI_Issend}. */
    public final Request isSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return Request.started(sending(Data.of(buf, 0, count, type), dest, tag, Sending.Mode.SYNCHRONOUS));
    }

    /** {@code MPI_Ssend_init}. */
    public final Prequest sSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return new Prequest(sending(Data.of(buf, 0, count, type), dest, tag, Sending.Mode.SYNCHRONOUS));
    }

    /** {@code MPI_Rsend}. */
    public final void rSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        Sending.send(getCommunicator(), Data.of(buf, 0, count, type), route(dest), tag);
    }

    /** {@code MPI_Irsend}. */
    public final Request irSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return Request.started(sending(Data.of(buf, 0, count, type), dest, tag, Sending.Mode.STANDARD));
    }

    /** {@code MPI_Rsend_init}. */
    public final Prequest rSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return new Prequest(sending(Data.of(buf, 0, count, type), dest, tag, Sending.Mode.STANDARD));
    }

    /** {@code MPI_Recv}. */
    @CanIgnoreReturnValue
    public final Status recv(@Nullable Object buf, int count, Datatype type, int source, int tag) {
        return Receiving.receive(this, getCommunicator(), Data.of(buf, 0, count, type), routeFrom(source), tag);
    }

    /** {@code MPI_Irecv}. */
    public final Request iRecv(@Nullable Object buf, int count, Datatype type, int source, int tag) {
        return Request.started(receiving(Data.of(buf, 0, count, type), source, tag));
    }

    /** {@code MPI_Recv_init}. */
    public final Prequest recvInit(@Nullable Object buf, int count, Datatype type, int source, int tag) {
        return new Prequest(receiving(Data.of(buf, 0, count, type), source, tag));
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
                sending(
                        Data.of(sendbuf, 0, sendcount, sendtype),
                        dest,
                        sendtag,
                        sendbuf == recvbuf ? Sending.Mode.COPIED : Sending.Mode.STANDARD),
                receiving(Data.of(recvbuf, 0, recvcount, recvtype), source, recvtag));
    }

    /** {@code MPI_Sendrecv_replace}. */
    @CanIgnoreReturnValue
    public final Status sendRecvReplace(
            @Nullable Object buf, int count, Datatype type, int dest, int sendtag, int source, int recvtag) {
        Data data = Data.of(buf, 0, count, type);
        return exchange(sending(data, dest, sendtag, Sending.Mode.COPIED), receiving(data, source, recvtag));
    }

    /** {@code MPI_Pack}. */
    public final int pack(@Nullable Object buf, int count, Datatype type, byte[] outbuf, int position) {
        return Packing.pack(Data.of(buf, 0, count, type), outbuf, position);
    }

    /** {@code MPI_Unpack}. */
    public final int unpack(byte[] inbuf, int position, @Nullable Object buf, int count, Datatype type) {
        return Packing.unpack(inbuf, position, Data.of(buf, 0, count, type));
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
        Receiving.checkTag(tag);
        return statusOf(MPIException.translate(() -> getCommunicator().probe(routeFrom(source), tag)));
    }

    /** As {@link #probe}. */
    public final Status Probe(int source, int tag) {
        return probe(source, tag);
    }

    /** {@code MPI_Iprobe}. */
    public final @Nullable Status iProbe(int source, int tag) {
        Receiving.checkTag(tag);
        return MPIException.translate(() -> getCommunicator().tryProbe(routeFrom(source), tag))
                .map(this::statusOf)
                .orElse(null);
    }

    /** As {@link #iProbe}. */
    public final @Nullable Status Iprobe(int source, int tag) {
        return iProbe(source, tag);
    }

    final Sending sending(Data data, int dest, int tag, Sending.Mode mode) {
        return new Sending(this, getCommunicator(), data, route(dest), tag, mode);
    }

    final Receiving receiving(Data data, int source, int tag) {
        return new Receiving(this, getCommunicator(), data, routeFrom(source), tag);
    }

    static Status exchange(Sending send, Receiving receive) {
        Request sent = Request.started(send);
        Status status = run(receive);
        sent.waitFor();
        return status;
    }
}

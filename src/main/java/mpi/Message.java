package mpi;

import static java.util.Objects.requireNonNull;

import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** A message that a probe has taken, so that no other receive can. */
public final class Message {
    private dev.reprise.api.@Nullable Message taken;
    private @Nullable Comm comm;

    /** Null, until a probe fills it. */
    public Message() {}

    private Status hold(Comm from, dev.reprise.api.Request<dev.reprise.api.Message> arriving) {
        dev.reprise.api.Message message = arriving.await();
        taken = message;
        comm = from;
        return from.statusOf(new dev.reprise.api.Status(
                        message.source(), message.tag(), message.data().byteSize()))
                .ofProbe();
    }

    /** {@return whether it holds no message} */
    public boolean isNull() {
        return taken == null;
    }

    /** {@return whether it came from {@code PROC_NULL}} */
    public boolean isNoProc() {
        return taken != null && taken.source() == MPI.PROC_NULL;
    }

    /** {@code MPI_Mprobe}. */
    public Status mProbe(int source, int tag, Comm from) {
        return from.handled(() -> {
            Receiving.checkTag(tag);
            return hold(
                    from, from.getCommunicator().ireceive(dev.reprise.api.Datatype.BYTE, from.routeFrom(source), tag));
        });
    }

    /** {@code MPI_Improbe}. */
    public @Nullable Status imProbe(int source, int tag, Comm from) {
        return from.handled(() -> {
                    Receiving.checkTag(tag);
                    return from.getCommunicator()
                            .tryReceive(dev.reprise.api.Datatype.BYTE, from.routeFrom(source), tag)
                            .map(arriving -> hold(from, arriving));
                })
                .orElse(null);
    }

    /** {@code MPI_Mrecv}. */
    public Status mRecv(@Nullable Object buf, int count, Datatype type) {
        if (taken == null || comm == null) {
            throw MPIException.of(MPI.ERR_REQUEST, "the message is null: probe for one first");
        }
        try {
            Status status = Receiving.deliver(comm, Dialect.OPEN_MPI, taken, Data.of(buf, 0, count, type));
            taken = null;
            return status;
        } catch (RuntimeException e) {
            throw Dialect.OPEN_MPI.raise(comm, e);
        }
    }

    /** {@code MPI_Imrecv}. */
    public Request imRecv(@Nullable Object buf, int count, Datatype type) {
        Status status = mRecv(buf, count, type);
        return Request.started(new Operation(requireNonNull(comm), Dialect.OPEN_MPI) {
            @Override
            void start() {}

            @Override
            Status finish() {
                return status;
            }
        });
    }

    // Open MPI declares these calls for buffers alone, and classes that were compiled against it link by that.

    /** {@code MPI_Imrecv}. */
    public Request imRecv(@Nullable Buffer buf, int count, Datatype type) {
        return imRecv((Object) buf, count, type);
    }
}

package mpi;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Communicator;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A receive: straight into the user's buffer if the items lie packed there, and otherwise through memory of Reprise's.
 */
final class Receiving extends Operation {
    private final Communicator through;
    private final Data data;
    private final int from;
    private final int tag;
    private dev.reprise.api.@Nullable Request<?> request;

    /** {@code from} is a rank of {@code through}. */
    Receiving(CommState comm, Communicator through, Data data, int from, int tag) {
        super(comm);
        checkTag(tag);
        this.through = through;
        this.data = data;
        this.from = from;
        this.tag = tag;
    }

    static void checkTag(int tag) {
        if (tag < MPI.ANY_TAG) {
            throw MPIException.of(MPI.ERR_TAG, "the tag %d is negative, and not ANY_TAG", tag);
        }
    }

    /** Blocks. Apart, since it is the most common call. */
    static Status receive(CommState comm, Communicator through, Data data, int from, int tag) {
        checkTag(tag);
        MemorySegment direct = data.direct();
        try {
            return direct != null
                    ? comm.statusOf(through.receive(direct, data.wireType(), from, tag))
                    : deliver(comm, through.receive(data.wireType(), from, tag), data);
        } catch (RuntimeException e) {
            throw MPIException.from(e);
        }
    }

    static Status deliver(CommState comm, dev.reprise.api.Message message, Data data) {
        long size = message.source() == MPI.PROC_NULL ? 0 : data.unpack(message.data());
        return comm.statusOf(new dev.reprise.api.Status(message.source(), message.tag(), size));
    }

    @Override
    void start() {
        MemorySegment direct = data.direct();
        request = direct != null
                ? through.ireceive(direct, data.wireType(), from, tag)
                : through.ireceive(data.wireType(), from, tag);
        pending.add(request);
    }

    @Override
    Status finish() {
        Object result = requireNonNull(requireNonNull(request).await());
        return result instanceof dev.reprise.api.Message message
                ? deliver(comm, message, data)
                : comm.statusOf((dev.reprise.api.Status) result);
    }

    @Override
    void cancel() {
        pending.forEach(dev.reprise.api.Request::cancel);
    }
}

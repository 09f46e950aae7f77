package mpi;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Communicator;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A receive: straight into the user's buffer if the items lie packed there, and otherwise through a {@link Landing}.
 * Where that has no room, or the items are objects of unknown size, it takes a message of any length.
 */
final class Receiving extends Operation {
    private final Communicator through;
    private final Data data;
    private final int from;
    private final int tag;
    private dev.reprise.api.@Nullable Request<?> request;
    private @Nullable Landing landing;

    /** {@code from} is a rank of {@code through}. */
    Receiving(Comm comm, Dialect dialect, Communicator through, Data data, int from, int tag) {
        super(comm, dialect);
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
    static Status receive(Comm comm, Dialect dialect, Communicator through, Data data, int from, int tag) {
        checkTag(tag);
        MemorySegment direct = data.direct();
        return direct != null
                ? statusOf(comm, dialect, data, through.receive(direct, data.wireType(), from, tag))
                : new Receiving(comm, dialect, through, data, from, tag).run();
    }

    static Status deliver(Comm comm, Dialect dialect, dev.reprise.api.Message message, Data data) {
        long size = message.source() == MPI.PROC_NULL ? 0 : data.unpack(message.data());
        return statusOf(comm, dialect, data, new dev.reprise.api.Status(message.source(), message.tag(), size));
    }

    private static Status statusOf(Comm comm, Dialect dialect, Data data, dev.reprise.api.Status found) {
        Status status = comm.statusOf(found);
        return dialect == Dialect.MPJ ? status.counting(data.type) : status;
    }

    @Override
    void start() {
        MemorySegment direct = data.direct();
        landing = direct == null ? Landing.take(data) : null;
        MemorySegment into = landing == null ? direct : landing.memory;
        request = into != null
                ? through.ireceive(into, data.wireType(), from, tag)
                : through.ireceive(data.wireType(), from, tag);
        pending.add(request);
    }

    @Override
    Status finish() {
        Object result = requireNonNull(requireNonNull(request).await());
        if (result instanceof dev.reprise.api.Message message) {
            return deliver(comm, dialect, message, data);
        }
        dev.reprise.api.Status status = (dev.reprise.api.Status) result;
        Landing used = landing;
        if (used != null) {
            landing = null;
            data.unpack(used.memory.asSlice(0, status.bytes()));
            used.give();
        }
        return statusOf(comm, dialect, data, status);
    }

    @Override
    void cancel() {
        pending.forEach(dev.reprise.api.Request::cancel);
    }
}

package mpi;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.Communicator;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A send, in any mode. */
final class Sending extends Operation {
    /** A ready send is a standard one here. */
    enum Mode {
        STANDARD,
        SYNCHRONOUS,
        BUFFERED
    }

    private final Communicator through;
    private final Data data;
    private final int to;
    private final int tag;
    private final Mode mode;
    private boolean copies;
    private @Nullable Landing copy;

    /** {@code to} is a rank of {@code through}. */
    Sending(Comm comm, Dialect dialect, Communicator through, Data data, int to, int tag, Mode mode) {
        super(comm, dialect);
        if (tag < 0) {
            throw MPIException.of(MPI.ERR_TAG, "the tag %d is negative", tag);
        }
        this.through = through;
        this.data = data;
        this.to = to;
        this.tag = tag;
        this.mode = mode;
    }

    /** With a copy, the buffer is free as soon as it has started. */
    @CanIgnoreReturnValue
    Sending copyingIf(boolean wanted) {
        copies = wanted;
        return this;
    }

    /** Blocks, in the standard mode. Apart, since it is the most common call. */
    static void send(Communicator through, Data data, int to, int tag) {
        if (tag < 0) {
            throw MPIException.of(MPI.ERR_TAG, "the tag %d is negative", tag);
        }
        MemorySegment direct = data.direct();
        through.send(direct != null ? direct : data.packMessage(), data.wireType(), to, tag);
    }

    @Override
    void start() {
        if (to == MPI.PROC_NULL) {
            return;
        }
        MemorySegment direct = mode == Mode.BUFFERED || copies ? null : data.direct();
        MemorySegment memory = direct != null ? direct : pack();
        switch (mode) {
            case STANDARD -> pending.add(through.isend(memory, data.wireType(), to, tag));
            case SYNCHRONOUS -> pending.add(through.isendSynchronous(memory, data.wireType(), to, tag));
            case BUFFERED ->
                comm.holdFor(SendBuffer.send(memory.byteSize(), () -> through.isend(memory, data.wireType(), to, tag)));
        }
    }

    /** A buffered send is done before its copy has left, so that copy cannot be used again. */
    private MemorySegment pack() {
        Landing room = mode == Mode.BUFFERED ? null : Landing.takeForCopy(data);
        copy = room;
        if (room == null) {
            return data.packMessage();
        }
        data.packInto(room.memory);
        return room.memory;
    }

    @Override
    Status finish() {
        if (copy != null) {
            copy.give();
            copy = null;
        }
        return new Status();
    }

    @Override
    void cancel() {
        pending.forEach(dev.reprise.api.Request::cancel);
    }
}

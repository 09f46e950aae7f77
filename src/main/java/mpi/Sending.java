package mpi;

import dev.reprise.api.Communicator;
import java.lang.foreign.MemorySegment;

/** A send, in any mode. */
final class Sending extends Operation {
    /** A ready send is a standard one here. */
    enum Mode {
        STANDARD,
        SYNCHRONOUS,
        BUFFERED,
        /** Standard, but the buffer is free at once. */
        COPIED
    }

    private final Communicator through;
    private final Data data;
    private final int to;
    private final int tag;
    private final Mode mode;

    /** {@code to} is a rank of {@code through}. */
    Sending(Comm comm, Communicator through, Data data, int to, int tag, Mode mode) {
        super(comm);
        if (tag < 0) {
            throw MPIException.of(MPI.ERR_TAG, "the tag %d is negative", tag);
        }
        this.through = through;
        this.data = data;
        this.to = to;
        this.tag = tag;
        this.mode = mode;
    }

    /** Blocks, in the standard mode. Apart, since it is the most common call. */
    static void send(Communicator through, Data data, int to, int tag) {
        if (tag < 0) {
            throw MPIException.of(MPI.ERR_TAG, "the tag %d is negative", tag);
        }
        MemorySegment direct = data.direct();
        try {
            through.send(direct != null ? direct : data.pack(), data.wireType(), to, tag);
        } catch (RuntimeException e) {
            throw MPIException.from(e);
        }
    }

    @Override
    void start() {
        if (to == MPI.PROC_NULL) {
            return;
        }
        MemorySegment direct = mode == Mode.BUFFERED || mode == Mode.COPIED ? null : data.direct();
        MemorySegment memory = direct != null ? direct : data.pack();
        switch (mode) {
            case STANDARD, COPIED -> pending.add(through.isend(memory, data.wireType(), to, tag));
            case SYNCHRONOUS -> pending.add(through.isendSynchronous(memory, data.wireType(), to, tag));
            case BUFFERED ->
                comm.holdFor(SendBuffer.send(memory.byteSize(), () -> through.isend(memory, data.wireType(), to, tag)));
        }
    }

    @Override
    Status finish() {
        return new Status();
    }

    @Override
    void cancel() {
        pending.forEach(dev.reprise.api.Request::cancel);
    }
}

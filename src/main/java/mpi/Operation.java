package mpi;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a call does, apart from whether it blocks. It can be started again once it has finished. */
abstract class Operation {
    final Comm comm;
    final Dialect dialect;

    /** What it waits for. */
    final List<dev.reprise.api.Request<?>> pending = new ArrayList<>(1);

    Operation(Comm comm, Dialect dialect) {
        this.comm = comm;
        this.dialect = dialect;
    }

    /** What the program's call throws if this has failed. */
    final MPIException raise(RuntimeException thrown) {
        return dialect.raise(comm, thrown);
    }

    abstract void start();

    /** Called once it is done. Brings what has arrived into the user's buffer. */
    abstract Status finish();

    /** Starts it and waits for it. */
    Status run() {
        start();
        await();
        return finish();
    }

    /** Notes that it will be started many times. */
    void persist() {}

    void free() {}

    boolean test() {
        while (!pending.isEmpty() && pending.getLast().test()) {
            pending.removeLast();
        }
        return pending.isEmpty();
    }

    void await() {
        try {
            dev.reprise.api.Request.awaitAll(pending);
        } finally {
            pending.clear();
        }
    }

    /** A request that it waits for, if it is not done and there is one. */
    dev.reprise.api.@Nullable Request<?> handle() {
        return pending.isEmpty() ? null : pending.getLast();
    }

    void cancel() {
        throw MPIException.of(MPI.ERR_REQUEST, "only a send or a receive can be cancelled");
    }

    /** An operation that waits for one request of Reprise's. */
    static Operation of(Comm comm, Dialect dialect, Supplier<dev.reprise.api.Request<?>> begin, Runnable after) {
        return new Operation(comm, dialect) {
            @Override
            void start() {
                pending.add(begin.get());
            }

            @Override
            Status finish() {
                after.run();
                return new Status();
            }
        };
    }
}

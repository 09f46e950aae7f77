package mpi;

import dev.reprise.api.Collective;
import dev.reprise.api.Plan;
import org.jspecify.annotations.Nullable;

/** A collective that is one of Reprise's. A persistent one is a plan. */
final class NativeCollective extends Operation {
    private final Collective collective;
    private final Staging input;
    private final Staging output;
    private @Nullable Plan plan;

    NativeCollective(Comm comm, Dialect dialect, Collective collective, Staging input, Staging output) {
        super(comm, dialect);
        this.collective = ByteOrders.mark(collective, input, output);
        this.input = input;
        this.output = output;
    }

    @Override
    Status run() {
        input.pack();
        comm.getCommunicator().run(collective);
        return finish();
    }

    @Override
    void persist() {
        plan = comm.getCommunicator().init(collective);
    }

    @Override
    void start() {
        input.pack();
        if (plan == null) {
            pending.add(comm.getCommunicator().irun(collective));
        } else {
            plan.start();
        }
    }

    @Override
    boolean test() {
        return plan == null ? super.test() : plan.test();
    }

    @Override
    void await() {
        if (plan == null) {
            super.await();
        } else {
            plan.await();
        }
    }

    @Override
    Status finish() {
        output.unpack();
        return new Status();
    }

    @Override
    void free() {
        if (plan != null) {
            plan.close();
        }
    }
}

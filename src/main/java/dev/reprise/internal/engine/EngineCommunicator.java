package dev.reprise.internal.engine;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Request;
import dev.reprise.api.Window;
import dev.reprise.internal.comm.Creation;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.comm.Waiter;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Context;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.plan.OneShots;
import dev.reprise.internal.plan.PlanFactory;
import dev.reprise.internal.progress.Progress;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;

/** A communicator: one {@link Context} of an {@link Engine}. */
final class EngineCommunicator implements Communicator {
    private final Engine engine;
    private final PlanFactory plans;
    private final Services services;
    private final Context context;
    private final Group group;
    private final OneShots oneShots;

    EngineCommunicator(Engine engine, PlanFactory plans, Context context) {
        this.engine = engine;
        this.plans = plans;
        this.services = plans.services();
        this.context = context;
        group = context.group();
        oneShots = new OneShots(plans, context);
    }

    @Override
    public int rank() {
        return group.rank();
    }

    @Override
    public int size() {
        return group.size();
    }

    @Override
    public int worldRank(int rank) {
        checkArgument(rank >= 0 && rank < size(), "rank %s is not in 0..%s", rank, size() - 1);
        return group.worldRank(rank);
    }

    @Override
    public MemorySegment allocate(Datatype type, long count) {
        return allocate(type, count, engine.userMemory().defaultArena());
    }

    @Override
    public MemorySegment allocate(Datatype type, long count, Arena arena) {
        services.progress().locked(context::checkOpen);
        return engine.userMemory().allocate(type, count, arena);
    }

    @Override
    public Plan init(Collective collective) {
        return plans.init(context, collective);
    }

    @Override
    public void run(Collective collective) {
        irun(collective).await();
    }

    @Override
    public Request<Void> irun(Collective collective) {
        return oneShots.irun(collective);
    }

    @Override
    public double allreduce(double value, Op op) {
        double[] values = {value};
        run(Collective.allreduce(values, op));
        return values[0];
    }

    @Override
    public long allreduce(long value, Op op) {
        long[] values = {value};
        run(Collective.allreduce(values, op));
        return values[0];
    }

    @Override
    public void barrier() {
        run(Collective.barrier());
    }

    @Override
    public Request<Communicator> idup() {
        return Creation.idup(services, context, this::child);
    }

    @Override
    public Request<Communicator> isplit(int color, int key) {
        return Creation.isplit(services, context, color, key, this::child);
    }

    @Override
    public Request<Communicator> ishrink() {
        return Creation.ishrink(services, context, this::child);
    }

    @Override
    public Request<Window> icreateWindow() {
        return engine.windows().icreate(context);
    }

    @Override
    public Map<String, Long> counters() {
        return engine.counters();
    }

    @Override
    public void close() {
        Progress progress = services.progress();
        progress.locked(() -> context.close(services.control().causeOfClosing("closed the communicator")));
        // A peer that never answers is found by heartbeat, which ends this wait too.
        progress.await(() -> context.allOwners(CallContext.Owner::isQuiet), Waiter.FOREVER, false);
    }

    @Override
    public String toString() {
        return "rank " + rank() + " of " + size();
    }

    private Communicator child(Context created) {
        return new EngineCommunicator(engine, plans, created);
    }
}

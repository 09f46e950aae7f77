package dev.reprise.internal.engine;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.ExactSum;
import dev.reprise.api.Message;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Request;
import dev.reprise.api.Shuffled;
import dev.reprise.api.Status;
import dev.reprise.api.View;
import dev.reprise.api.Window;
import dev.reprise.internal.coll.OneShots;
import dev.reprise.internal.coll.ScalarReductions;
import dev.reprise.internal.comm.Creation;
import dev.reprise.internal.comm.RejectedCall;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.comm.Waiter;
import dev.reprise.internal.control.Context;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.memory.AutoMemory;
import dev.reprise.internal.p2p.PointToPoint;
import dev.reprise.internal.plan.PlanFactory;
import dev.reprise.internal.profile.Volume;
import dev.reprise.internal.progress.Progress;
import dev.reprise.internal.rma.WindowLifecycle;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A communicator: one {@link Context} of an {@link Engine}. */
final class EngineCommunicator implements Communicator {
    private static final Collective BARRIER = Collective.barrier();

    /** From here on a shuffle receives into allocated memory, which is worth its higher price. */
    private static final long LEAST_ALLOCATED_BYTES = 1 << 20;

    private final Engine engine;
    private final PlanFactory plans;
    private final Services services;
    private final Context context;
    private final Group group;
    private final OneShots oneShots;
    private final ScalarReductions scalars;
    private final PointToPoint messages;

    EngineCommunicator(Engine engine, PlanFactory plans, Context context) {
        this.engine = engine;
        this.plans = plans;
        this.services = plans.services();
        this.context = context;
        group = context.group();
        oneShots = new OneShots(plans, context);
        scalars = new ScalarReductions(oneShots);
        messages = new PointToPoint(services, context);
        context.attach(oneShots, messages);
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
        oneShots.run(collective);
    }

    @Override
    public Request<Void> irun(Collective collective) {
        return handOver(oneShots.irun(collective), Volume.of(collective));
    }

    @Override
    public double allreduce(double value, Op op) {
        return Double.longBitsToDouble(scalars.allreduce(Double.doubleToRawLongBits(value), Datatype.DOUBLE, op));
    }

    @Override
    public long allreduce(long value, Op op) {
        return scalars.allreduce(value, Datatype.LONG, op);
    }

    @Override
    public double exactSum(MemorySegment doubles) {
        ExactSum terms = new ExactSum();
        try {
            terms.add(doubles);
        } catch (RuntimeException refusal) {
            throw RejectedCall.of(services, context, refusal);
        }
        return exactSum(terms);
    }

    @Override
    public void barrier() {
        run(BARRIER);
    }

    @Override
    public Shuffled shuffle(MemorySegment send, Blocks sent, Datatype type) {
        try {
            requireNonNull(send, "send");
            requireNonNull(sent, "sent");
            requireNonNull(type, "type");
            checkArgument(sent.size() == size(), "there are %s send blocks for %s ranks", sent.size(), size());
        } catch (RuntimeException refusal) {
            throw RejectedCall.of(services, context, refusal);
        }
        long[] counts = new long[size()];
        Arrays.setAll(counts, sent::count);
        run(Collective.alltoall(counts, counts).withName("shuffle"));
        Blocks received = Blocks.packed(counts);
        MemorySegment data;
        try {
            data = received.total() < LEAST_ALLOCATED_BYTES / type.byteSize()
                    ? AutoMemory.allocate(type, received.total())
                    : allocate(type, received.total(), Arena.ofAuto());
        } catch (RuntimeException exhausted) {
            throw RejectedCall.of(services, context, exhausted);
        }
        run(Collective.alltoallv(send, sent, data, received, type).withName("shuffle"));
        return new Shuffled(data, received);
    }

    @Override
    public void send(MemorySegment data, Datatype type, int to, int tag) {
        messages.send(data, type, to, tag);
    }

    @Override
    public Request<Void> isend(MemorySegment data, Datatype type, int to, int tag) {
        return handOver(messages.isend(data, type, to, tag, false), data.byteSize());
    }

    @Override
    public Request<Void> isendSynchronous(MemorySegment data, Datatype type, int to, int tag) {
        return handOver(messages.isend(data, type, to, tag, true), data.byteSize());
    }

    @Override
    public Status receive(MemorySegment into, Datatype type, int from, int tag) {
        return messages.receive(into, type, from, tag);
    }

    @Override
    public Request<Status> ireceive(MemorySegment into, Datatype type, int from, int tag) {
        return handOver(messages.ireceive(into, type, from, tag), into.byteSize());
    }

    @Override
    public Request<Message> ireceive(Datatype type, int from, int tag) {
        return messages.ireceive(type, from, tag);
    }

    @Override
    public Optional<Request<Message>> tryReceive(Datatype type, int from, int tag) {
        return messages.tryReceive(type, from, tag);
    }

    @Override
    public Request<Void> isend(View data, int to, int tag) {
        return handOver(messages.isend(data, to, tag), data.byteSize());
    }

    @Override
    public Request<Status> ireceive(View into, int from, int tag) {
        return handOver(messages.ireceive(into, from, tag), into.byteSize());
    }

    @Override
    public Status probe(int from, int tag) {
        return messages.probe(from, tag);
    }

    @Override
    public Optional<Status> tryProbe(int from, int tag) {
        return messages.tryProbe(from, tag);
    }

    @Override
    public Request<Communicator> idup() {
        return Creation.idup(services, context, this::child);
    }

    @Override
    public Request<@Nullable Communicator> isplit(int color, int key) {
        return Creation.isplit(services, context, "isplit", color, key, this::child);
    }

    @Override
    public Request<Communicator> isplitByHost(int key) {
        return Creation.isplit(
                services, context, "isplitByHost", services.layout().hosts()[group.ownWorldRank()], key, this::child);
    }

    @Override
    public Request<Communicator> isubgroup(int[] members, int tag) {
        return Creation.isubgroup(services, context, members.clone(), tag, this::child);
    }

    @Override
    public Request<Communicator> ishrink() {
        return Creation.ishrink(services, context, true, this::child);
    }

    @Override
    public Request<Communicator> ishrinkWithoutQuorum() {
        return Creation.ishrink(services, context, false, this::child);
    }

    @Override
    public Request<Window> icreateWindow() {
        return WindowLifecycle.icreate(services, context);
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
        progress.await(context::isQuiet, Waiter.FOREVER, false);
    }

    @Override
    public String toString() {
        return "rank " + rank() + " of " + size();
    }

    private <T> Request<T> handOver(Request<T> begun, long bytes) {
        services.progress().handover().leave(bytes);
        return begun;
    }

    private Communicator child(Context created) {
        return new EngineCommunicator(engine, plans, created);
    }
}

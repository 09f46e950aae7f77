package dev.reprise.internal.rma;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.Datatype;
import dev.reprise.api.Delivery;
import dev.reprise.api.LockMode;
import dev.reprise.api.Notify;
import dev.reprise.api.Op;
import dev.reprise.api.Region;
import dev.reprise.api.Request;
import dev.reprise.api.View;
import dev.reprise.api.Window;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.profile.Profiler;
import dev.reprise.internal.profile.Span;
import dev.reprise.internal.progress.Progress;
import dev.reprise.internal.wire.Failure;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The user's handle on a window. It takes the lock, and leaves the rest to the parts. */
final class UserWindow implements Window {
    /** A rank that never has to wait still polls once in so many calls, to serve its peers and to hear of failures. */
    private static final int CALLS_PER_POLL = 64;

    private final Progress progress;
    private final Profiler profiler;
    private final WindowLifecycle life;
    private final WindowState members;
    private final RegionTable regionTable;
    private final EpochRules rules;
    private final Synchronisation synchronisation;
    private final Accesses accesses;

    /** Only a hint, so threads may race on it. */
    private int calls;

    UserWindow(Services services, WindowLifecycle life, WindowState members, EpochRules rules) {
        this.progress = services.progress();
        this.profiler = services.profiler();
        this.life = life;
        this.members = members;
        this.rules = rules;
        regionTable = members.regionTable;
        synchronisation = new Synchronisation(members, rules);
        accesses = new Accesses(life, members, rules, synchronisation);
    }

    @Override
    public Region attach(MemorySegment memory, Datatype type) {
        return usable(() -> regionTable.attach(memory, type));
    }

    @Override
    public Request<Void> idetach(Region region) {
        return request(() -> {
            WindowRegion own = regionTable.checkOwn(region);
            regionTable.beginDetach(own);
            Condition forgotten = Condition.each(
                    IntStream.range(0, members.size()).toArray(),
                    member -> regionTable.isForgotten(own, member) || members.closeProtocol.whyClosed(member) != null);
            return Wait.then("detach", forgotten, () -> regionTable.finishDetach(own));
        });
    }

    @Override
    public Region region(byte[] bytes) {
        return usable(() -> regionTable.find(bytes));
    }

    @Override
    public Request<List<Region>> iexchange(Region mine) {
        return request(() -> Exchange.begin(members, regionTable.checkOwn(mine)));
    }

    @Override
    public void put(MemorySegment source, Region target, long byteOffset) {
        issue("put", Operands.put(source), target, byteOffset, null, false);
    }

    @Override
    public void put(View source, Region target, long byteOffset) {
        issue("put", Operands.put(source), target, byteOffset, source.type(), false);
    }

    @Override
    public void get(View destination, Region target, long byteOffset) {
        issue("get", Operands.get(destination), target, byteOffset, destination.type(), false);
    }

    @Override
    public Request<Void> ifence() {
        return request(synchronisation::fence);
    }

    @Override
    public void putSignal(MemorySegment source, Region target, long byteOffset) {
        issue("putSignal", Operands.put(source), target, byteOffset, null, true);
    }

    @Override
    public Delivery iput(MemorySegment source, Region target, long byteOffset, Notify... wanted) {
        List<Notify> asked = List.of(wanted);
        return usable(() -> {
            Span span = beginSpan("put");
            Operation put = accesses.issue(
                    "iput", Operands.put(source), target, byteOffset, null, asked.contains(Notify.REMOTE));
            endSpan(span, target.owner(), source.byteSize());
            return new Completions(
                    asked.contains(Notify.SOURCE) ? follow(target, put::hasFreedBuffers) : null,
                    asked.contains(Notify.OPERATION) ? follow(target, put::hasLanded) : null);
        });
    }

    @Override
    public Request<Void> iawaitSignal(int origin) {
        return request(() -> synchronisation.awaitSignal(origin));
    }

    @Override
    public boolean testSignal(int origin) {
        return probe(() -> synchronisation.nextSignal(origin), () -> {});
    }

    @Override
    public void get(MemorySegment destination, Region target, long byteOffset) {
        issue("get", Operands.get(destination), target, byteOffset, null, false);
    }

    @Override
    public void accumulate(MemorySegment source, Region target, long byteOffset, Datatype type, Op op) {
        Operands operands = new Operands(OpCode.ACCUMULATE, Update.of(type, op), source, MemorySegment.NULL);
        issue("accumulate", operands, target, byteOffset, type, false);
    }

    @Override
    public void getAccumulate(
            MemorySegment source, MemorySegment result, Region target, long byteOffset, Datatype type, Op op) {
        Update update = Update.of(type, op);
        Operands operands = source.byteSize() == 0
                ? new Operands(OpCode.ATOMIC_GET, null, MemorySegment.NULL, result)
                : new Operands(OpCode.GET_ACCUMULATE, update, source, result);
        issue("getAccumulate", operands, target, byteOffset, type, false);
    }

    @Override
    public Request<Long> ifetchAndOp(long value, Region target, long byteOffset, Datatype type, Op op) {
        MemorySegment source = Segments.ofIntegers(type, value);
        Operands operands =
                new Operands(OpCode.GET_ACCUMULATE, Update.of(type, op), source, Segments.ofIntegers(type, 0));
        return fetch("fetchAndOp", operands, target, byteOffset, type);
    }

    @Override
    public Request<Long> icompareAndSwap(long expected, long value, Region target, long byteOffset, Datatype type) {
        MemorySegment source = Segments.ofIntegers(type, expected, value);
        Operands operands = new Operands(OpCode.COMPARE_AND_SWAP, null, source, Segments.ofIntegers(type, 0));
        return fetch("compareAndSwap", operands, target, byteOffset, type);
    }

    @Override
    public void orderAccumulates(boolean ordered) {
        progress.locked(() -> accesses.setOrdered(ordered));
    }

    @Override
    public void post(int... origins) {
        int[] group = origins.clone();
        usable(() -> {
            rules.post(group);
            accesses.guarded(() -> synchronisation.post(group));
            return group;
        });
    }

    @Override
    public Request<Void> istart(int... targets) {
        return request(() -> synchronisation.start(targets.clone()));
    }

    @Override
    public Request<Void> icomplete() {
        return request(synchronisation::complete);
    }

    @Override
    public Request<Void> iawait() {
        return request(synchronisation::await);
    }

    @Override
    public boolean test() {
        return probe(() -> synchronisation.exposureOver("test"), rules::endExposure);
    }

    @Override
    public Request<Void> ilock(int rank, LockMode mode) {
        return request(() -> synchronisation.lock(rank, mode));
    }

    @Override
    public Request<Void> iunlock(int rank) {
        return request(() -> synchronisation.unlock(rank));
    }

    @Override
    public Request<Void> ilockAll() {
        return request(synchronisation::lockAll);
    }

    @Override
    public Request<Void> iunlockAll() {
        return request(synchronisation::unlockAll);
    }

    @Override
    @Boundary
    public void flush(int rank) {
        enter();
        try {
            Span span = beginSpan("flush");
            if (life.isUsable() && synchronisation.tryFlush(rank)) {
                endSpan(span, rank, 0);
                return;
            }
        } finally {
            progress.unlock();
        }
        iflush(rank).await();
    }

    @Override
    public Request<Void> iflush(int rank) {
        return request(() -> synchronisation.flush("flush", rank, false));
    }

    @Override
    public Request<Void> iflushAll() {
        return request(() -> synchronisation.flushAll("flushAll", false));
    }

    @Override
    public Request<Void> iflushLocal(int rank) {
        return request(() -> synchronisation.flush("flushLocal", rank, true));
    }

    @Override
    public Request<Void> iflushLocalAll() {
        return request(() -> synchronisation.flushAll("flushLocalAll", true));
    }

    @Override
    public Map<String, Long> counters() {
        return progress.lockedGet(members::counters);
    }

    @Override
    public Request<Void> cancel() {
        return progress.lockedGet(() -> life.withdraw("cancelled it"));
    }

    @Override
    public void close() {
        progress.lockedGet(life::closeAndWatch).await();
    }

    @Override
    public Request<Void> iclose() {
        return progress.lockedGet(life::close);
    }

    @Override
    public String toString() {
        return life.label();
    }

    private void issue(
            String call, Operands operands, Region target, long offset, @Nullable Datatype type, boolean signals) {
        enter();
        try {
            Span span = beginSpan(call);
            accesses.issue(call, operands, target, offset, type, signals);
            if (span != null) {
                endSpan(span, target.owner(), operands.bytes());
            }
        } catch (RuntimeException | Error e) {
            leaveToThrow();
            throw e;
        }
        progress.unlock();
    }

    /** For a call that waits for nothing. {@link Waits} has the spans of the others. */
    private @Nullable Span beginSpan(String call) {
        return profiler.isOn() ? profiler.beginBrief(Wait.activityOf(call)) : null;
    }

    private void endSpan(@Nullable Span span, int member, long bytes) {
        if (span != null) {
            span.end(members.channel.group().worldRank(member), bytes);
        }
    }

    private Request<Long> fetch(String call, Operands operands, Region target, long offset, Datatype type) {
        return usable(() -> {
            Operation operation = accesses.issue(call, operands, target, offset, type, false);
            return life.request(() -> new Wait<>(
                    call,
                    Condition.each(new int[] {target.owner()}, _ -> operation.hasLanded()),
                    () -> Segments.integerAt(operands.result(), 0, type),
                    members.target(target.owner()).confinedTo()));
        });
    }

    private Request<Void> follow(Region target, BooleanSupplier isDone) {
        Condition done = Condition.each(new int[] {target.owner()}, _ -> isDone.getAsBoolean());
        Thread owner = members.target(target.owner()).confinedTo();
        return life.request(
                () -> Wait.then("iput", done, Synchronisation::drainStores).confinedTo(owner));
    }

    /** Polls, and looks once. A loop around this must not spin for ever on a peer that has closed. */
    private boolean probe(Supplier<Condition> goal, Runnable onSuccess) {
        progress.test(() -> true);
        return usable(() -> {
            Condition condition = goal.get();
            if (condition.isMet()) {
                onSuccess.run();
                return true;
            }
            Failure obstacle = condition.obstacle();
            condition.withdraw();
            if (obstacle != null) {
                life.fail(obstacle);
                life.checkUsable();
            }
            return false;
        });
    }

    private <T> Request<T> request(Supplier<Wait<T>> call) {
        enter();
        try {
            return life.request(call);
        } finally {
            progress.unlock();
        }
    }

    @CanIgnoreReturnValue
    private <T> T usable(Supplier<T> call) {
        T result;
        enter();
        try {
            life.checkUsable();
            result = call.get();
        } catch (RuntimeException | Error e) {
            leaveToThrow();
            throw e;
        }
        progress.unlock();
        return result;
    }

    /** A call that is about to throw the window's failure first waits until the memory is the user's again. */
    private void leaveToThrow() {
        progress.unlock();
        life.awaitQuiet();
    }

    private void enter() {
        if (++calls % CALLS_PER_POLL == 0) {
            progress.test(() -> true);
        }
        progress.lock();
    }

    private record Completions(
            @Nullable Request<Void> freed, @Nullable Request<Void> landed) implements Delivery {
        @Override
        public Request<Void> source() {
            return asked(freed, Notify.SOURCE);
        }

        @Override
        public Request<Void> operation() {
            return asked(landed, Notify.OPERATION);
        }

        private static Request<Void> asked(@Nullable Request<Void> request, Notify completion) {
            checkState(request != null, "the put did not ask for the completion %s", completion);
            return requireNonNull(request);
        }
    }
}

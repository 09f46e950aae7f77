package dev.reprise.internal.rma;

import dev.reprise.api.LockMode;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Epochs, flushes and signals: what each such call sends, and what it then waits for. It runs under the lock. */
final class Synchronisation {
    private final WindowState members;
    private final EpochRules rules;
    private final SyncBlock syncBlock;
    private final int self;
    private final Counts[] counts;

    /**
     * What has passed between this rank and one member. Counting by pair keeps one's post from passing for another's.
     */
    private static final class Counts {
        long posted;
        long started;
        long signalsSent;

        @Nullable
        Signals signals;
    }

    Synchronisation(WindowState members, EpochRules rules) {
        this.members = members;
        this.rules = rules;
        syncBlock = members.syncBlock;
        self = members.rank();
        counts = Stream.generate(Counts::new).limit(members.size()).toArray(Counts[]::new);
    }

    /** The rules have accepted the post. */
    void post(int[] origins) {
        for (int origin : origins) {
            members.submit(origin, Operation.raising(OpCode.SIGNAL, SyncBlock.posts(self), ++counts[origin].posted));
        }
    }

    Wait<Void> start(int[] targets) {
        rules.start(targets);
        for (int target : targets) {
            counts[target].started++;
        }
        IntPredicate hasPosted = target -> syncBlock.hasReached(SyncBlock.posts(target), counts[target].started);
        return Wait.then("start", byCallOf(targets, hasPosted), () -> rules.grant(targets));
    }

    Wait<Void> complete() {
        return endEpoch(
                "complete",
                rules.complete(),
                target -> Operation.raising(OpCode.COMPLETE, SyncBlock.completes(self), counts[target].started));
    }

    /** Met when the origins of the open post have completed. */
    Condition exposureOver(String call) {
        return byCallOf(
                rules.exposure(call),
                origin -> syncBlock.hasReached(SyncBlock.completes(origin), counts[origin].posted));
    }

    Wait<Void> await() {
        Condition over = exposureOver("await");
        rules.beginAwait();
        return Wait.then("await, for the epochs that it posted", over, rules::endExposure);
    }

    Wait<Void> fence() {
        Wait<Void> landed = drain("fence", rules.fence(), false);
        return Wait.then("fence", Exchange.barrier(members, landed.condition()), rules::openFence)
                .confinedTo(landed.owner());
    }

    Wait<Void> lock(int rank, LockMode mode) {
        rules.lock(rank, mode);
        return acquire("lock", new int[] {rank}, mode);
    }

    Wait<Void> lockAll() {
        rules.lockAll();
        return acquire("lockAll", IntStream.range(0, members.size()).toArray(), LockMode.SHARED);
    }

    Wait<Void> unlock(int rank) {
        LockMode mode = rules.unlock(rank);
        return endEpoch("unlock", new int[] {rank}, _ -> Operation.onLock(OpCode.UNLOCK, mode));
    }

    Wait<Void> unlockAll() {
        return endEpoch("unlockAll", rules.unlockAll(), _ -> Operation.onLock(OpCode.UNLOCK, LockMode.SHARED));
    }

    /** Flushes a member that has nothing under way, and tells whether that was so. */
    boolean tryFlush(int rank) {
        rules.checkLocked("flush", rank);
        boolean idle = members.target(rank).isIdle();
        if (idle) {
            members.stats.flushes++;
            drainStores();
        }
        return idle;
    }

    Wait<Void> flush(String call, int rank, boolean local) {
        rules.checkFlushable(call, rank);
        return flush(call, new int[] {rank}, local);
    }

    Wait<Void> flushAll(String call, boolean local) {
        return flush(call, rules.locked(call), local);
    }

    /** Makes a put raise the next signal at its target. */
    void addSignal(Operation put, int target) {
        put.value = ++counts[target].signalsSent;
        put.counter = SyncBlock.signalSlot(self, put.value);
    }

    /** A place in the queue for a member's signals. */
    Signals.Turn nextSignal(int origin) {
        rules.checkRank(origin);
        Counts pair = counts[origin];
        if (pair.signals == null) {
            pair.signals = new Signals(syncBlock, origin, members.closeProtocol::whyClosed);
        }
        return pair.signals.next();
    }

    Wait<Void> awaitSignal(int origin) {
        return Wait.of("awaitSignal", nextSignal(origin));
    }

    /** A put by address has landed once it has left this core's store buffer. */
    static void drainStores() {
        VarHandle.fullFence();
    }

    private Condition byCallOf(int[] peers, IntPredicate test) {
        return Condition.byCalls(peers, test, members.closeProtocol::whyClosed);
    }

    /**
     * One after another. Two ranks that queued everywhere at once could each wait behind a writer that the other stops.
     */
    private Wait<Void> acquire(String call, int[] targets, LockMode mode) {
        Map<Integer, BooleanSupplier> requests = new HashMap<>();
        IntPredicate isHeld = target -> requests.computeIfAbsent(target, _ -> members.requestLock(target, mode))
                .getAsBoolean();
        return Wait.then(
                call, Condition.inTurn(targets, isHeld, members.closeProtocol::whyGone), () -> rules.grant(targets));
    }

    /** A closing word leaves when all before it has landed. Nobody waits for the word itself to land. */
    private Wait<Void> endEpoch(String call, int[] targets, IntFunction<Operation> closingWord) {
        for (int target : targets) {
            members.submit(target, closingWord.apply(target));
        }
        return drain(call, targets, true);
    }

    private Wait<Void> flush(String call, int[] targets, boolean local) {
        members.stats.flushes++;
        return drain(call, targets, local);
    }

    private Wait<Void> drain(String call, int[] ascending, boolean local) {
        long[] marks = new long[ascending.length];
        Thread owner = null;
        for (int i = 0; i < marks.length; i++) {
            Target target = members.target(ascending[i]);
            marks[i] = target.mark();
            owner = owner == null ? target.confinedTo() : owner;
        }
        IntPredicate isDone = member -> {
            long mark = marks[Arrays.binarySearch(ascending, member)];
            return local
                    ? members.target(member).hasFreedBuffers(mark)
                    : members.target(member).hasLanded(mark);
        };
        return Wait.then(call, Condition.each(ascending, isDone), Synchronisation::drainStores)
                .confinedTo(owner);
    }
}

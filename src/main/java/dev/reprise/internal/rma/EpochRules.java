package dev.reprise.internal.rma;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.reprise.api.LockMode;
import dev.reprise.internal.control.Group;
import java.util.Arrays;
import java.util.BitSet;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Which epochs one rank has open. Each method checks its rule before it changes anything. */
final class EpochRules {
    private final Group group;
    private Opener opener = Opener.NONE;

    /** The members that the open epochs of access cover, and those among them that have let this rank in. */
    private final BitSet covered = new BitSet();

    private final BitSet granted = new BitSet();
    private final BitSet exclusive = new BitSet();
    private int @Nullable [] exposedTo;
    private boolean awaitingExposure;

    /** Whether the epoch of a fence may end without another, since it is open and has had no access. */
    private boolean idleFence;

    /** The call that opened the epochs of access. */
    private enum Opener {
        NONE(""),
        FENCE("an epoch opened by fence"),
        START("an epoch opened by start"),
        LOCK("an epoch opened by lock"),
        LOCK_ALL("an epoch opened by lockAll");

        final String epoch;

        Opener(String epoch) {
            this.epoch = epoch;
        }
    }

    EpochRules(Group group) {
        this.group = group;
    }

    void checkRank(int rank) {
        checkArgument(rank >= 0 && rank < group.size(), "rank %s is not in 0..%s", rank, group.size() - 1);
    }

    void checkAccess(String call, int rank) {
        if (!granted.get(rank)) {
            checkState(
                    covered.get(rank),
                    "%s outside an epoch: rank %s must be locked, or named in start, before it is accessed; or call"
                            + " fence",
                    call,
                    rank);
            throw notYetOpen(call, rank);
        }
    }

    void noteAccess() {
        idleFence = false;
    }

    /** Returns the targets. */
    int[] fence() {
        checkNotInside("fence", Opener.FENCE);
        checkState(exposedTo == null, "fence inside an epoch opened by post: await must end that first");
        checkState(opener == Opener.NONE || !granted.isEmpty(), "fence while an earlier ifence is pending");
        opener = Opener.FENCE;
        idleFence = false;
        covered.set(0, group.size());
        granted.clear();
        return covered.stream().toArray();
    }

    void openFence() {
        granted.set(0, group.size());
        idleFence = true;
    }

    private void endIdleFence() {
        if (idleFence) {
            idleFence = false;
            opener = Opener.NONE;
            covered.clear();
            granted.clear();
        }
    }

    void post(int[] origins) {
        checkGroup(origins);
        endIdleFence();
        checkState(opener != Opener.FENCE, "post inside %s: another fence must end that first", opener.epoch);
        checkState(exposedTo == null, "post while the last post is open: await must end that epoch first");
        checkState(
                opener == Opener.START || !covered.get(group.rank()),
                "post while this rank has locked itself: a window cannot be locked and exposed at once");
        exposedTo = origins;
    }

    /** The origins of the open post. */
    int[] exposure(String call) {
        checkState(exposedTo != null, "%s without post: no exposure epoch is open", call);
        checkState(!awaitingExposure, "%s while an earlier iawait is pending", call);
        return requireNonNull(exposedTo);
    }

    void beginAwait() {
        awaitingExposure = true;
    }

    void endExposure() {
        exposedTo = null;
        awaitingExposure = false;
    }

    void start(int[] targets) {
        checkGroup(targets);
        checkNotInside("start", Opener.NONE);
        opener = Opener.START;
        Arrays.stream(targets).forEach(covered::set);
    }

    /** Returns the targets. */
    int[] complete() {
        checkState(opener == Opener.START, "complete without start: no epoch of start is open");
        return endAll("complete");
    }

    void lock(int rank, LockMode mode) {
        checkRank(rank);
        requireNonNull(mode, "mode");
        checkNotInside("lock", Opener.LOCK);
        checkState(!covered.get(rank), "lock on rank %s, which this rank has already locked", rank);
        checkNotExposed("lock on itself", rank == group.rank());
        opener = Opener.LOCK;
        covered.set(rank);
        exclusive.set(rank, mode == LockMode.EXCLUSIVE);
    }

    /** Returns the mode of the lock. */
    LockMode unlock(int rank) {
        checkRank(rank);
        checkState(opener != Opener.LOCK_ALL, "unlock inside %s, which only unlockAll ends", opener.epoch);
        checkLocked("unlock", rank);
        covered.clear(rank);
        granted.clear(rank);
        opener = covered.isEmpty() ? Opener.NONE : opener;
        return exclusive.get(rank) ? LockMode.EXCLUSIVE : LockMode.SHARED;
    }

    void lockAll() {
        checkNotInside("lockAll", Opener.NONE);
        checkNotExposed("lockAll", true);
        opener = Opener.LOCK_ALL;
        covered.set(0, group.size());
    }

    /** Returns the targets. */
    int[] unlockAll() {
        checkState(opener == Opener.LOCK_ALL, "unlockAll without lockAll: no epoch of lockAll is open");
        return endAll("unlockAll");
    }

    /** The members have let this rank in. */
    void grant(int[] members) {
        for (int member : members) {
            granted.set(member);
        }
    }

    void checkFlushable(String call, int rank) {
        if (opener == Opener.FENCE) {
            checkRank(rank);
            checkState(granted.get(rank), "%s while an ifence is pending", call);
        } else {
            checkLocked(call, rank);
        }
    }

    void checkLocked(String call, int rank) {
        checkRank(rank);
        checkState(
                opener != Opener.START && opener != Opener.FENCE && covered.get(rank),
                "%s without lock: this rank holds no lock on rank %s",
                call,
                rank);
        if (!granted.get(rank)) {
            throw notYetOpen(call, rank);
        }
    }

    /** The members that this rank holds a lock on. */
    int[] locked(String call) {
        checkState(opener == Opener.LOCK || opener == Opener.LOCK_ALL, "%s without lock: this rank holds none", call);
        return granted.stream().toArray();
    }

    boolean isAnyOpen() {
        return (opener != Opener.NONE && !idleFence) || exposedTo != null;
    }

    /** The open epochs, with world ranks, to follow "rank 2 is ". */
    String describe() {
        StringJoiner text = new StringJoiner(" and ").setEmptyValue("in no epoch");
        if (opener != Opener.NONE) {
            text.add("inside " + opener.epoch
                    + (opener == Opener.LOCK_ALL || opener == Opener.FENCE ? "" : " on " + ranks(covered.stream())));
        }
        if (exposedTo != null) {
            text.add("exposed by post to " + ranks(Arrays.stream(exposedTo)));
        }
        return text.toString();
    }

    private String ranks(IntStream members) {
        return "ranks " + members.mapToObj(group::worldRank).toList();
    }

    private int[] endAll(String call) {
        int[] targets = covered.stream().toArray();
        for (int target : targets) {
            checkAccess(call, target);
        }
        opener = Opener.NONE;
        covered.clear();
        granted.clear();
        return targets;
    }

    private void checkGroup(int[] members) {
        BitSet seen = new BitSet();
        for (int member : members) {
            checkRank(member);
            checkArgument(!seen.get(member), "rank %s is named twice", member);
            seen.set(member);
        }
    }

    private void checkNotInside(String call, Opener allowed) {
        endIdleFence();
        checkState(
                opener == Opener.NONE || opener == allowed,
                "%s inside %s: only locks on different ranks may be open together",
                call,
                opener.epoch);
    }

    private void checkNotExposed(String call, boolean locksItself) {
        checkState(
                !locksItself || exposedTo == null,
                "%s inside an epoch opened by post: a window cannot be locked and exposed at once",
                call);
    }

    private static IllegalStateException notYetOpen(String call, int rank) {
        return new IllegalStateException(
                call + " before the epoch on rank " + rank + " is open: await the request that opens it");
    }
}

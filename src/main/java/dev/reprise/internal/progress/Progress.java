package dev.reprise.internal.progress;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.jit.Boundary;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One rank's engine. Every poll advances <em>all</em> of the rank's active tasks, because ranks may start plans in
 * different orders. Its lock guards nearly all of the rank's state.
 */
public final class Progress {
    /** A wait on mapped memory looks at the transports once in so many polls. */
    private static final int POLLS_PER_TRANSPORT_POLL = 32;

    /** A few microseconds, which is enough for a peer that is in step. */
    private static final int BRIEF_SPINS = 128;

    /** So many short calls take 0.1 to 1 ms. The one that then polls costs as much as five. */
    private static final int MOST_SKIPS = 256;

    /** A call counts once more for each so many bytes, which take about as long. */
    private static final int BYTES_PER_SKIP = 2 << 10;

    private static final long FAULT_RETRY_NANOS = 10_000_000;
    private static final int REACHED = -1;

    private final Handover handover = new Handover();
    private final Callers callers = new Callers();
    private final Sleepers sleepers;
    private final ProgressLock lock = new ProgressLock();
    private final Tasks tasks = new Tasks(this::breakDown);
    private final IdleStrategy idler;
    private final Poller transports;
    private final Consumer<Throwable> onFault;

    @SuppressWarnings("UnnecessaryLambda") // Made once, so that a wait allocates nothing.
    private final ToIntFunction<WaitCondition> idlePoll = goal -> spin(goal, Phase.IDLE);

    private int polls;
    private int briefSpins;

    /** Whether the last poll of a wait moved anything. */
    private boolean moved;
    /** Calls that have done without, since the transports were last polled. */
    private long skips;

    /** The first error that escaped from a task or a background thread. What it left undone never ends. */
    private volatile @Nullable Throwable fault;

    /** Whether the peers and the pending work have been told of the fault. */
    private volatile boolean faultHandled;

    /** Polls the transports, and handles the messages that they deliver. */
    public interface Poller {
        /**
         * Returns 0 if nothing moved.
         *
         * @param spinning another poll follows at once unless the goal is reached, so what is rare may be left out
         */
        int poll(boolean spinning);
    }

    /** How far a wait has come. */
    private enum Phase {
        FIRST,
        BUSY,
        IDLE
    }

    /** How a wait ended. */
    public enum Outcome {
        REACHED,
        TIMED_OUT,
        INTERRUPTED
    }

    /**
     * An engine with no tasks. Both functions run under the lock.
     *
     * @param onFault fails the rank, here and on its peers
     */
    public Progress(IdleStrategy idler, Poller transports, List<EventSource> events, Consumer<Throwable> onFault) {
        sleepers = new Sleepers(lock, events, this::report);
        this.idler = idler;
        briefSpins = Math.min(idler.spins(), BRIEF_SPINS);
        this.transports = transports;
        this.onFault = onFault;
    }

    @Boundary
    public void lock() {
        lock.lock();
        callers.onCall();
    }

    /** For the background thread, which is no caller. If it insists, the callers stand back for it. */
    boolean lockInBackground(boolean insist) {
        if (insist) {
            lock.lock();
        }
        return insist || lock.tryLock();
    }

    public void unlock() {
        lock.unlock();
    }

    public Handover handover() {
        return handover;
    }

    public Callers callers() {
        return callers;
    }

    Sleepers sleepers() {
        return sleepers;
    }

    /** This thread has done what another may be waiting for. Called under the lock. */
    public void wakeSleepers() {
        sleepers.wakeIfAny();
    }

    public void locked(Runnable action) {
        lock();
        try {
            action.run();
        } finally {
            unlock();
        }
    }

    public <T> T lockedGet(Supplier<T> action) {
        lock();
        try {
            return action.get();
        } finally {
            unlock();
        }
    }

    /** Has a task polled for as long as it is active. Called under the lock. */
    public void activate(Task task) {
        callers.onWorkBegun();
        tasks.add(task);
    }

    /**
     * Whether a call may do without polls, because no other work or thread is waiting. The answer is no now and then
     * all the same, so that a loop of such calls still hears from its other peers. Called under the lock.
     */
    public boolean maySkipPolls(long bytes) {
        callers.onWorkBegun();
        boolean may = !tasks.anyActive() && skips < MOST_SKIPS && !lock.isContended() && fault == null;
        skips += may ? 1 + bytes / BYTES_PER_SKIP : 0;
        return may;
    }

    /** How long such a call may spin for a message, with the lock held. */
    public int briefSpins() {
        return briefSpins;
    }

    /** Makes calls do all their waiting in {@link #await}, where it can be timed. Called before the rank starts. */
    public void forgoBriefSpins() {
        briefSpins = 0;
    }

    /** For a goal that is being asked: whether a poll has moved anything since it last asked. Called under the lock. */
    public boolean takeMoved() {
        boolean was = moved;
        moved = false;
        return was;
    }

    /** Polls once. Called under the lock. */
    @Boundary
    public void pollNow() {
        pollAll(true, true);
    }

    /** Polls once, and tells whether the goal is reached. */
    public boolean test(WaitCondition goal) {
        handover.comeBack();

        lock();
        try {
            pollAll(false, true);
            if (goal.isReached()) {
                return true;
            }
            checkFault();
        } finally {
            unlock();
        }
        standBack();
        return false;
    }

    /**
     * Polls until the goal is reached. The limit counts from the end of the first spin, so a short wait reads no clock.
     */
    @Boundary
    public Outcome await(WaitCondition goal, long limitNanos, boolean interruptible) {
        handover.comeBack();
        int work = spin(goal, Phase.FIRST);
        return work == REACHED ? Outcome.REACHED : persist(goal, work, limitNanos, interruptible);
    }

    /** Called under the lock. */
    boolean hasActiveTask() {
        return tasks.anyActive();
    }

    /** Whether each rank has a core of its own. */
    boolean isWorthSpinning() {
        return idler.spins() > 0;
    }

    /** Takes what escaped from a background thread, and keeps that thread until the rank has been failed. */
    void report(Throwable escaped) {
        fault = fault == null ? escaped : fault;
        while (!faultHandled) {
            try {
                locked(() -> breakDown(escaped));
                IdleStrategy.park(FAULT_RETRY_NANOS);
            } catch (OutOfMemoryError stillFull) {
                // Even the first use of a lambda or a class needs memory. The fault is noted, so callers tell of it
                // too.
            }
        }
    }

    /**
     * Fails the rank, and ends every wait on it. The error may be a lack of memory, so noting it allocates nothing.
     * Telling the peers does, and is tried again at each poll until it has worked. Called under the lock.
     */
    public void breakDown(Throwable escaped) {
        Throwable first = fault == null ? escaped : fault;
        fault = first;
        sleepers.wakeIfAny();
        if (!faultHandled) {
            try {
                onFault.accept(first);
                faultHandled = true;
            } catch (OutOfMemoryError stillFull) {
                // Nothing is lost: the fault is noted, and the next call tells of it.
            }
        }
    }

    boolean isBroken() {
        return fault != null;
    }

    private void checkFault() {
        Throwable cause = fault;
        if (cause != null) {
            throw new RepriseException("this rank cannot go on after " + cause, cause);
        }
    }

    /**
     * Polls until something moves, with the lock held. It gives up sooner if another thread wants that. Returns {@link
     * #REACHED}, or else the work done.
     */
    @Boundary
    private int spin(WaitCondition goal, Phase phase) {
        int work;
        lock();
        try {
            callers.setPolling(false); // Also if the goal throws.
            if (goal.isReached() || (phase == Phase.FIRST && goal.tryWithoutPolls())) {
                return REACHED;
            }
            work = phase == Phase.IDLE ? poll(goal, false) : pollUntilMoved(goal);
            callers.setPolling(work != REACHED);
        } finally {
            unlock();
        }
        if (work != REACHED) {
            standBack();
        }
        return work;
    }

    @Boundary
    private int pollUntilMoved(WaitCondition goal) {
        int work = poll(goal, true);
        for (int first = polls; work == 0 && polls - first < idler.spins() && !lock.isContended(); ) {
            Thread.onSpinWait();
            work = poll(goal, true);
        }
        return work;
    }

    @Boundary
    private int poll(WaitCondition goal, boolean spinning) {
        int work = pollAll(spinning, !spinning || goal.needsTransports());
        moved = work > 0;
        return goal.isReached() ? REACHED : work;
    }

    /** The rest of a long wait: it spins again after any work, and otherwise rests between polls. */
    @Boundary
    private Outcome persist(WaitCondition goal, int workSoFar, long limitNanos, boolean interruptible) {
        long began = System.nanoTime();
        long lastWork = began;
        for (int work = workSoFar; work != REACHED; ) {
            long now = System.nanoTime();
            if (interruptible && Thread.currentThread().isInterrupted()) {
                return leave(Outcome.INTERRUPTED);
            }
            if (now - began >= limitNanos) {
                return leave(Outcome.TIMED_OUT);
            }
            if (work > 0) {
                lastWork = now;
                work = spin(goal, Phase.BUSY);
            } else if (fault != null) {
                stopPolling();
                checkFault();
            } else if (IdleStrategy.shouldSleep(now - lastWork)) {
                long nanos = Math.min(IdleStrategy.parkNanos(now - lastWork), limitNanos - (now - began));
                lock();
                work = sleepers.sleep(idlePoll, goal, now, nanos);
            } else {
                IdleStrategy.yieldCore();
                work = spin(goal, Phase.IDLE);
            }
        }
        return Outcome.REACHED;
    }

    private Outcome leave(Outcome outcome) {
        stopPolling();
        return outcome;
    }

    /** Leaves the work to the background thread. */
    private void stopPolling() {
        lock();
        callers.setPolling(false);
        unlock();
    }

    /** After an unlock: lets a thread that wants the lock have it. */
    void standBack() {
        if (lock.isContended()) {
            IdleStrategy.yieldCore();
        }
    }

    /** Called under the lock. Returns 0 if nothing moved. */
    @CanIgnoreReturnValue
    int pollAll(boolean spinning, boolean withTransports) {
        int work = ++polls % POLLS_PER_TRANSPORT_POLL == 0 || withTransports ? pollTransports(spinning) : 0;
        work += tasks.poll();
        if (work > 0) {
            sleepers.wakeIfAny(); // It may have taken what another thread is waiting for.
        }

        return work;
    }

    @Boundary
    private int pollTransports(boolean spinning) {
        boolean soonAgain = spinning && idler.spins() > 0 && skips < MOST_SKIPS;
        skips = 0;
        Throwable earlier = fault;
        if (earlier != null) {
            breakDown(earlier);
        }
        try {
            return transports.poll(soonAgain);
        } catch (RuntimeException | Error e) {
            breakDown(e);
            return 0;
        }
    }
}

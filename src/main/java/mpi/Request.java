package mpi;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.CancelledException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A call that is under way. Once it has been seen to be done, it is null. An array of requests may hold nulls. */
public sealed class Request implements Freeable permits Prequest {
    private static final long PLAN_POLL_NANOS = 20_000;

    /** A shorter array is always searched from its start, so that the lowest index that is done comes first. */
    private static final int LEAST_RESUMED_LENGTH = 256;

    /** Where a thread's last search of a long array ended. From the start, taking n requests would cost n². */
    private static final ThreadLocal<Integer> RESUME_AT = ThreadLocal.withInitial(() -> 0);

    @Nullable
    Operation operation;

    boolean active;
    private boolean cancelling;

    /** Whether it stands in for one that the program has freed. */
    private boolean freed;

    /** Set once it is done, until the program has been told. */
    private @Nullable Status status;

    Request(@Nullable Operation operation) {
        this.operation = operation;
        if (operation != null) {
            operation.comm.retain();
        }
    }

    static Request started(Operation operation) {
        Request request = new Request(operation);
        request.begin();
        return request;
    }

    final void begin() {
        active = true;
        cancelling = false;
        Operation current = requireNonNull(operation);
        try {
            current.start();
        } catch (RuntimeException e) {
            retire();
            throw current.raise(e);
        }
    }

    /** It is no longer active. */
    void retire() {
        active = false;
        release();
    }

    final void release() {
        Operation last = operation;
        operation = null;
        if (last != null) {
            last.free();
            last.comm.release();
        }
    }

    /** Whether it is done, or not active. With {@code block}, it waits. */
    @CanIgnoreReturnValue
    private boolean poll(boolean block) {
        Operation current = operation;
        if (!active || current == null || status != null) {
            return true;
        }
        try {
            if (block) {
                current.await();
            } else if (!current.test()) {
                return false;
            }
            status = current.finish();
        } catch (RuntimeException e) {
            current.pending.clear();
            if (!(cancelling && e instanceof CancelledException)) {
                retire();
                throw freed ? MPIException.from(e) : current.raise(e);
            }
            status = new Status();
            status.cancelled = true;
        }
        return true;
    }

    /** As {@link #poll}, for one that the program has freed. */
    final boolean finishUnheard(boolean block) {
        boolean done = poll(block);
        if (done) {
            retire();
        }
        return done;
    }

    /** Only once it is done. */
    private Status take(int index) {
        Status taken = status == null ? new Status() : status;
        taken.index = index;
        status = null;
        if (active) {
            retire();
        }
        return taken;
    }

    private static IntStream activeAmong(@Nullable Request[] requests) {
        return IntStream.range(0, requests.length).filter(i -> requests[i] != null && requests[i].active);
    }

    /** The statuses of up to so many that are done; null if none is active. */
    private static Status @Nullable [] some(@Nullable Request[] requests, int most, boolean block) {
        boolean resumes = most == 1 && requests.length >= LEAST_RESUMED_LENGTH;
        int first = resumes ? RESUME_AT.get() % requests.length : 0;
        while (true) {
            List<Status> done = new ArrayList<>();
            List<dev.reprise.api.Request<?>> handles = new ArrayList<>();
            int active = 0;
            Operation waiting = null;
            for (int step = 0; step < requests.length && done.size() < most; step++) {
                int i = (first + step) % requests.length;
                Request request = requests[i];
                if (request == null || !request.active) {
                    continue;
                }
                active++;
                if (request.poll(false)) {
                    done.add(request.take(i));
                } else {
                    waiting = requireNonNull(request.operation);
                    Optional.ofNullable(waiting.handle()).ifPresent(handles::add);
                }
            }
            if (resumes && !done.isEmpty()) {
                RESUME_AT.set(done.getFirst().index + 1);
            }
            if (active == 0 || !done.isEmpty() || !block) {
                return active == 0 ? null : done.toArray(Status[]::new);
            }
            if (handles.size() == active) {
                awaitAny(handles, requireNonNull(waiting));
            } else {
                // A plan is among them, which has no request.
                LockSupport.parkNanos(PLAN_POLL_NANOS);
            }
        }
    }

    /** A request's own failure comes from its next poll. What the wait itself meets is raised as one of theirs. */
    private static void awaitAny(List<dev.reprise.api.Request<?>> handles, Operation any) {
        try {
            var _ = dev.reprise.api.Request.awaitAny(handles);
        } catch (RuntimeException e) {
            throw any.raise(e);
        }
    }

    private static Status[] takeAll(@Nullable Request[] requests) {
        Status[] all = new Status[requests.length];
        Arrays.setAll(all, i -> requests[i] == null ? new Status() : requests[i].take(i));
        return all;
    }

    private static int @Nullable [] indices(Status @Nullable [] done) {
        return done == null
                ? null
                : Arrays.stream(done).mapToInt(Status::getIndex).toArray();
    }

    /** {@code MPI_Wait}. */
    @CanIgnoreReturnValue
    public Status waitStatus() {
        poll(true);
        return take(MPI.UNDEFINED);
    }

    /** As {@link #waitStatus}. */
    @CanIgnoreReturnValue
    public Status Wait() {
        return waitStatus();
    }

    /** {@code MPI_Wait}. */
    public void waitFor() {
        waitStatus();
    }

    /** {@code MPI_Test}. */
    public @Nullable Status testStatus() {
        return poll(false) ? take(MPI.UNDEFINED) : null;
    }

    /** As {@link #testStatus}. */
    public @Nullable Status Test() {
        return testStatus();
    }

    /** {@code MPI_Test}. */
    public boolean test() {
        return testStatus() != null;
    }

    /** {@code MPI_Request_get_status}. */
    public @Nullable Status getStatus() {
        return !poll(false) ? null : status == null ? new Status() : status;
    }

    /** {@code MPI_Cancel}. */
    public void cancel() {
        if (active && operation != null && status == null) {
            operation.cancel();
            cancelling = true;
        }
    }

    /** As {@link #cancel}. */
    public void Cancel() {
        cancel();
    }

    /** {@return whether it is done or has been freed} */
    public boolean isNull() {
        return operation == null;
    }

    /** As {@link #isNull}. */
    public boolean Is_null() {
        return isNull();
    }

    /** {@code MPI_Waitany}. */
    public static Status waitAnyStatus(@Nullable Request[] requests) {
        Status[] done = some(requests, 1, true);
        return done == null ? new Status() : done[0];
    }

    /** As {@link #waitAnyStatus}. */
    public static Status Waitany(@Nullable Request[] requests) {
        return waitAnyStatus(requests);
    }

    /** {@code MPI_Waitany}. */
    public static int waitAny(@Nullable Request[] requests) {
        return waitAnyStatus(requests).index;
    }

    /** {@code MPI_Testany}. */
    public static @Nullable Status testAnyStatus(@Nullable Request[] requests) {
        Status[] done = some(requests, 1, false);
        return done == null ? new Status() : done.length == 0 ? null : done[0];
    }

    /** As {@link #testAnyStatus}. */
    public static @Nullable Status Testany(@Nullable Request[] requests) {
        return testAnyStatus(requests);
    }

    /** {@code MPI_Testany}. */
    public static int testAny(@Nullable Request[] requests) {
        Status done = testAnyStatus(requests);
        return done == null ? MPI.UNDEFINED : done.index;
    }

    /** {@code MPI_Waitall}. */
    public static Status[] waitAllStatus(@Nullable Request[] requests) {
        for (Request request : requests) {
            if (request != null) {
                request.poll(true);
            }
        }
        return takeAll(requests);
    }

    /** As {@link #waitAllStatus}. */
    public static Status[] Waitall(@Nullable Request[] requests) {
        return waitAllStatus(requests);
    }

    /** {@code MPI_Waitall}. */
    public static void waitAll(@Nullable Request[] requests) {
        waitAllStatus(requests);
    }

    /** {@code MPI_Testall}. */
    public static Status @Nullable [] testAllStatus(@Nullable Request[] requests) {
        return activeAmong(requests).allMatch(i -> requireNonNull(requests[i]).poll(false)) ? takeAll(requests) : null;
    }

    /** As {@link #testAllStatus}. */
    public static Status @Nullable [] Testall(@Nullable Request[] requests) {
        return testAllStatus(requests);
    }

    /** {@code MPI_Testall}. */
    public static boolean testAll(@Nullable Request[] requests) {
        return testAllStatus(requests) != null;
    }

    /** {@code MPI_Waitsome}. */
    public static Status @Nullable [] waitSomeStatus(@Nullable Request[] requests) {
        return some(requests, requests.length, true);
    }

    /** As {@link #waitSomeStatus}. */
    public static Status @Nullable [] Waitsome(@Nullable Request[] requests) {
        return waitSomeStatus(requests);
    }

    /** {@code MPI_Waitsome}. */
    public static int @Nullable [] waitSome(@Nullable Request[] requests) {
        return indices(waitSomeStatus(requests));
    }

    /** {@code MPI_Testsome}. */
    public static Status @Nullable [] testSomeStatus(@Nullable Request[] requests) {
        return some(requests, requests.length, false);
    }

    /** {@code MPI_Testsome}. */
    public static Status[] Testsome(@Nullable Request[] requests) {
        return Objects.requireNonNullElse(testSomeStatus(requests), new Status[0]);
    }

    /** {@code MPI_Testsome}. */
    public static int @Nullable [] testSome(@Nullable Request[] requests) {
        return indices(testSomeStatus(requests));
    }

    /** {@code MPI_Request_free}. What is under way goes on. */
    @Override
    public void free() {
        Operation left = operation;
        if (left != null && !poll(false)) {
            operation = null;
            Request heir = new Request(left);
            heir.active = true;
            heir.cancelling = cancelling;
            heir.freed = true;
            left.comm.release();
            FreedRequests.adopt(heir, left.pending);
        }
        active = false;
        status = null;
        release();
    }

    /** As {@link #free}. */
    public void Free() {
        free();
    }

    /** Does nothing, as in MPJ Express, whose programs call it. The JVM never runs an empty finalizer. */
    @Override
    @SuppressWarnings({"removal", "Finalize", "checkstyle:NoFinalizer"})
    public void finalize() {}
}

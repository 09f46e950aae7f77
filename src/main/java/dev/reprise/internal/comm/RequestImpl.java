package dev.reprise.internal.comm;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.CancelledException;
import dev.reprise.api.DeadlineException;
import dev.reprise.api.Request;
import dev.reprise.internal.control.Stall;
import dev.reprise.internal.request.Selectable;
import dev.reprise.internal.wire.Failure;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The {@link Request} that some work hands out, and later settles under the lock. */
public final class RequestImpl<T extends @Nullable Object> implements Request<T>, Selectable, Pending {
    private final Waiter waiter;
    private final Work work;

    /** If false, the work is not asked about threads: it may have been used again once the request is settled. */
    private final boolean mayBeConfined;

    private boolean settled;
    private volatile boolean timedOut;
    private @Nullable T value;
    private @Nullable Failure failure;
    private @Nullable CompletableFuture<T> future;

    /** What a request stands for. */
    public interface Work extends Waitable {
        /**
         * Withdraws the work, which then settles its request. Called under the lock.
         *
         * @param deed to follow "rank 2 "
         * @return done when the user's buffers are left alone; null if they are already
         */
        @Nullable
        Request<Void> withdraw(String deed);

        /** Whether only the thread that owns its memory can advance it. */
        default boolean isConfined() {
            return false;
        }

        /** As {@link Pending#tryWithoutPolls}. */
        default boolean tryShortPath() {
            return false;
        }

        /** Throws if the calling thread would wait in vain. */
        default void checkThread() {}

        /** A wait for it has timed out, or the caller has come back after that. Called under the lock. */
        default void onTimedOut(boolean timedOut) {}
    }

    public RequestImpl(Waiter waiter, Work work) {
        this(waiter, work, true);
    }

    RequestImpl(Waiter waiter, Work work, boolean mayBeConfined) {
        this.mayBeConfined = mayBeConfined;
        this.waiter = waiter;
        this.work = work;
    }

    /** Does nothing if the request is settled. */
    public void complete(@Nullable T result) {
        if (!settled) {
            value = result;
            settle();
        }
    }

    /** Does nothing if the request is settled. */
    public void fail(Failure cause) {
        if (!settled) {
            failure = cause;
            settle();
        }
    }

    @Override
    public boolean test() {
        checkThread();
        setTimedOut(false);
        if (!waiter.progress().test(this)) {
            return false;
        }
        result();
        return true;
    }

    @Override
    public T await() {
        return await(Waiter.FOREVER);
    }

    @Override
    public T await(Duration limit) {
        try {
            return await(Waiter.nanos(limit));
        } catch (DeadlineException e) {
            setTimedOut(true);
            throw e;
        }
    }

    @Override
    public int awaitAmong(List<? extends Request<?>> requests) {
        for (Request<?> request : requests) {
            if (request instanceof RequestImpl<?> pending) {
                checkArgument(pending.waiter == waiter, "the requests belong to different ranks");
                pending.checkThread();
                pending.setTimedOut(false);
            }
        }
        AnyRequest any = new AnyRequest(waiter, requests);
        if (!waiter.await(any, Waiter.FOREVER)) {
            throw new CancelledException("the wait for any of " + requests.size() + " requests was interrupted");
        }
        return any.index();
    }

    @Override
    public Request<Void> cancel() {
        return withdraw("cancelled it");
    }

    @Override
    public CompletableFuture<T> toCompletableFuture() {
        if (mayBeConfined && work.isConfined()) {
            throw new IllegalStateException(label()
                    + " uses confined memory, which only its owner may touch, so it cannot finish behind a future");
        }
        setTimedOut(false);
        return waiter.progress().lockedGet(() -> future == null ? createFuture() : future);
    }

    @Override
    public boolean isReached() {
        return settled;
    }

    @Override
    public boolean tryWithoutPolls() {
        return work.tryShortPath();
    }

    @Override
    public String label() {
        return work.label();
    }

    @Override
    public Stall stall() {
        return work.stall();
    }

    @Override
    public String activity() {
        return work.activity();
    }

    @Override
    public int[] awaitedRanks() {
        return work.awaitedRanks();
    }

    private T await(long limitNanos) {
        checkThread();
        setTimedOut(false);
        if (!waiter.await(this, limitNanos)) {
            withdraw("was interrupted while it waited");
            waiter.awaitUninterruptibly(this);
        }
        return result();
    }

    private void checkThread() {
        if (mayBeConfined) {
            work.checkThread();
        }
    }

    private void setTimedOut(boolean value) {
        if (timedOut != value) {
            waiter.progress().locked(() -> {
                timedOut = value && future == null;
                work.onTimedOut(timedOut);
            });
        }
    }

    @CanIgnoreReturnValue
    private Request<Void> withdraw(String deed) {
        return waiter.progress().lockedGet(() -> {
            Request<Void> quiet = settled && failure == null ? null : work.withdraw(deed);
            return quiet != null ? quiet : DoneRequest.VOID;
        });
    }

    @CanIgnoreReturnValue
    @SuppressWarnings("NullAway") // Only a Request<Void> is completed with null.
    private T result() {
        if (failure != null) {
            throw failure.toException(label());
        }
        return value;
    }

    private void settle() {
        settled = true;
        waiter.settlements++;

        waiter.progress().wakeSleepers();
        if (future != null) {
            publish(future);
        }
    }

    private CompletableFuture<T> createFuture() {
        CompletableFuture<T> created = new CompletableFuture<>() {
            @Override
            public boolean cancel(boolean mayInterrupt) {
                boolean cancelled = super.cancel(mayInterrupt);
                RequestImpl.this.cancel();
                return cancelled;
            }
        };
        future = created;
        if (settled) {
            // Nothing depends on it yet, so no code of the user's runs here.
            transferTo(created);
        } else {
            waiter.progress().callers().expectAnother();
        }
        return created;
    }

    /** Its dependents are the user's code: they must run neither under the lock nor on the progress thread. */
    private void publish(CompletableFuture<T> target) {
        Thread.ofVirtual().name("reprise-future").start(() -> transferTo(target));
    }

    private void transferTo(CompletableFuture<T> target) {
        if (failure == null) {
            target.complete(result());
        } else {
            target.completeExceptionally(failure.toException(label()));
        }
    }
}

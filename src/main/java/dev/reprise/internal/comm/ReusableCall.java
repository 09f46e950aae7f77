package dev.reprise.internal.comm;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.Request;
import dev.reprise.internal.progress.Task;
import dev.reprise.internal.wire.Failure;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Work that a blocking call waits for, or a {@link Request} stands for, and that can then be used again: see {@link
 * CallPool}. Its state is guarded by the lock.
 */
public abstract class ReusableCall<T extends @Nullable Object> extends Task implements Pending, RequestImpl.Work {
    protected final Services services;

    private boolean over;
    private boolean reusable;
    private @Nullable Failure failure;
    private @Nullable T value;
    private @Nullable RequestImpl<T> request;
    private @Nullable RequestImpl<Void> quiet;

    /** Set once nobody will ask for its outcome again. A blocking caller does that without the lock. */
    private final AtomicBoolean free = new AtomicBoolean();

    protected ReusableCall(Services services) {
        this.services = services;
    }

    final boolean tryTake() {
        // Acquire: pairs with the release in conclude.
        if (!free.getAcquire()) {
            return false;
        }
        free.setPlain(false);
        over = false;
        failure = null;
        request = null;
        return true;
    }

    /** Waits, without the lock, until it is over. An interrupt withdraws the work. */
    public final void await() {
        if (!services.waiter().await(this, Waiter.FOREVER)) {
            services.progress().locked(() -> stopUnlessOver("was interrupted while it waited"));
            services.waiter().awaitUninterruptibly(this);
        }
    }

    /** Gives the outcome to a caller that has seen it to be over, and frees it for the next. */
    @CanIgnoreReturnValue
    @SuppressWarnings("NullAway") // Only work with no result ends with null.
    public final T conclude() {
        RuntimeException thrown = failure == null ? null : failure.toException(label());
        T result = value;
        value = null;
        // Release: pairs with the acquire in tryTake.
        free.setRelease(true);
        if (thrown != null) {
            throw thrown;
        }
        return result;
    }

    /** The request for work that has begun. Called under the lock. */
    @SuppressWarnings("unchecked") // Only a Request<Void> yields null.
    public final Request<T> toRequest() {
        if (over && failure == null && !isConfined()) {
            T result = conclude();
            return result == null ? (Request<T>) DoneRequest.VOID : new DoneRequest<>(result);
        }
        RequestImpl<T> made = new RequestImpl<>(services.waiter(), this, isConfined());
        request = made;
        reusable = !isConfined();
        if (failure != null) {
            made.fail(failure);
        } else if (over) {
            made.complete(value);
        }
        return made;
    }

    /** Makes the work end, now or once the buffers are left alone. It is not over. */
    protected abstract void stop(Failure cause);

    /** The work is over, and the buffers are the user's again. */
    protected final void settle(@Nullable T result, @Nullable Failure cause) {
        over = true;
        value = result;
        failure = cause;
        if (request != null && cause == null) {
            request.complete(result);
            value = null;
            free.setPlain(reusable && quiet == null);
        } else if (request != null && cause != null) {
            request.fail(cause);
        }
        if (quiet != null) {
            quiet.complete(null);
        }
    }

    @Override
    public final boolean isReached() {
        return over;
    }

    @Override
    public final @Nullable Request<Void> withdraw(String deed) {
        stopUnlessOver(deed);
        if (!over && quiet == null) {
            quiet = new RequestImpl<>(services.waiter(), this);
        }
        return quiet;
    }

    private void stopUnlessOver(String deed) {
        if (!over) {
            stop(causeOfWithdrawal(deed));
        }
    }

    protected Failure causeOfWithdrawal(String deed) {
        return services.control().causeOfClosing(deed);
    }
}

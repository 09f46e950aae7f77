package dev.reprise.internal.comm;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.Request;
import dev.reprise.internal.progress.Task;
import dev.reprise.internal.wire.Failure;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Work that either a blocking call waits for, after which it can be used again, or a {@link Request} stands for. So a
 * blocking call allocates nothing. Its state is guarded by the lock.
 */
public abstract class ReusableCall<T extends @Nullable Object> extends Task implements Pending, RequestImpl.Work {
    protected final Services services;

    private boolean over;
    private @Nullable Failure failure;
    private @Nullable T value;
    private @Nullable RequestImpl<T> request;
    private @Nullable RequestImpl<Void> quiet;

    /** False from when a blocking caller takes it until that has read the outcome, which it does without the lock. */
    private final AtomicBoolean free = new AtomicBoolean(true);

    protected ReusableCall(Services services) {
        this.services = services;
    }

    /** Takes it for a blocking call, unless another thread is in one. Called under the lock. */
    @CanIgnoreReturnValue
    public final boolean tryTake() {
        // Acquire: pairs with the release in conclude.
        if (!free.getAcquire()) {
            return false;
        }
        free.setPlain(false);
        over = false;
        return true;
    }

    /** Waits, without the lock, and gives the result. An interrupt withdraws the work. */
    @CanIgnoreReturnValue
    public final T await() {
        if (!services.waiter().await(this, Waiter.FOREVER)) {
            services.progress().locked(() -> stopUnlessOver("was interrupted while it waited"));
            services.waiter().awaitUninterruptibly(this);
        }
        return conclude();
    }

    /** The same for work that its caller has seen to be over. */
    @CanIgnoreReturnValue
    @SuppressWarnings("NullAway") // Only work with no result ends with null.
    public final T conclude() {
        RuntimeException thrown = failure == null ? null : failure.toException(label());
        T result = value;
        // Release: pairs with the acquire in tryTake.
        free.setRelease(true);
        if (thrown != null) {
            throw thrown;
        }
        return result;
    }

    /** The request for work that has begun, and is not to be used again. Called under the lock. */
    @SuppressWarnings("NullAway") // As in conclude.
    public final Request<T> toRequest() {
        if (over && failure == null) {
            return new DoneRequest<>(value);
        }
        RequestImpl<T> made = new RequestImpl<>(services.waiter(), this);
        request = made;
        if (failure != null) {
            made.fail(failure);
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

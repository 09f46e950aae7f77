package dev.reprise.internal.comm;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.api.Request;
import dev.reprise.internal.request.Selectable;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The request of work that was over before its call returned, and so needs no lock. */
public record DoneRequest<T extends @Nullable Object>(T value) implements Request<T>, Selectable {
    @SuppressWarnings("NullAway") // A Request<Void> yields null.
    public static final Request<Void> VOID = new DoneRequest<>(null);

    @Override
    public boolean test() {
        return true;
    }

    @Override
    public T await() {
        return value;
    }

    @Override
    public T await(Duration limit) {
        checkArgument(!limit.isNegative(), "the limit %s is negative", limit);
        return value;
    }

    @Override
    public int awaitAmong(List<? extends Request<?>> requests) {
        return 0;
    }

    @Override
    public Request<Void> cancel() {
        return VOID;
    }

    @Override
    public CompletableFuture<T> toCompletableFuture() {
        return CompletableFuture.completedFuture(value);
    }
}

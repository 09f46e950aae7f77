package dev.reprise.api;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.request.Selectable;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Work that finishes by itself, whether or not anyone waits for it. Not for outside implementation.
 *
 * @param <T> its result; a {@code Request<Void>} yields null
 */
public interface Request<T extends @Nullable Object> {
    /** {@return whether the work is done} Throws what {@link #await()} would, if it failed. */
    boolean test();

    /** {@return the result, once there is one} An interrupt cancels the work, and the thread keeps its flag. */
    @CanIgnoreReturnValue
    T await();

    /**
     * {@return the result, once there is one}
     *
     * @param limit how long to wait
     * @throws DeadlineException at the limit; the work goes on
     */
    @CanIgnoreReturnValue
    T await(Duration limit);

    /**
     * Withdraws the work, unless it is done.
     *
     * @return done when no peer will write this rank's buffers for it again
     */
    @CanIgnoreReturnValue
    Request<Void> cancel();

    /**
     * {@return a future that completes on another thread} Cancelling it cancels the work.
     *
     * @throws IllegalStateException if the work touches confined memory, so that only its owner can advance it
     */
    CompletableFuture<T> toCompletableFuture();

    /**
     * {@return the index of the first request in a list that is done or has failed, once there is one} An interrupt
     * ends the wait with a {@link CancelledException}, and cancels none of them.
     *
     * @param requests at least one, all of one rank
     */
    static int awaitAny(List<? extends Request<?>> requests) {
        checkArgument(!requests.isEmpty(), "there is no request to wait for");
        return ((Selectable) requests.getFirst()).awaitAmong(requests);
    }

    /**
     * {@return what {@link #awaitAny(List)} does}
     *
     * @param requests at least one, all of one rank
     */
    static int awaitAny(Request<?>... requests) {
        return awaitAny(List.of(requests));
    }

    /**
     * Waits for each request, also after one has failed. Then it throws the first failure, with the others suppressed.
     * Unlike {@link Plan#awaitAll(List)} it cancels nothing, since a request needs no later start by a peer.
     *
     * @param requests in any order
     */
    static void awaitAll(List<? extends Request<?>> requests) {
        RuntimeException first = null;
        for (Request<?> request : requests) {
            try {
                request.await();
            } catch (RuntimeException e) {
                if (first == null) {
                    first = e;
                } else {
                    first.addSuppressed(e);
                }
            }
        }
        if (first != null) {
            throw first;
        }
    }

    /**
     * Does what {@link #awaitAll(List)} does.
     *
     * @param requests in any order
     */
    static void awaitAll(Request<?>... requests) {
        awaitAll(List.of(requests));
    }
}

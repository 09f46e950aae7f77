package dev.reprise.internal.rma;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.reprise.api.Request;
import dev.reprise.internal.comm.RequestImpl;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.comm.Waiter;
import dev.reprise.internal.control.Stall;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.profile.Profiler;
import dev.reprise.internal.profile.Span;
import dev.reprise.internal.wire.Failure;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A window's requests that are not settled. */
final class Waits {
    private final Waiter waiter;
    private final Profiler profiler;
    private final RequestImpl.Work window;
    private final int ownWorldRank;
    private final List<Waiting<?>> waiting = new ArrayList<>();

    /** Cancelling a request withdraws the {@code window}, unless it only waits for a signal. */
    Waits(Services services, RequestImpl.Work window, int ownWorldRank) {
        this.ownWorldRank = ownWorldRank;
        this.waiter = services.waiter();
        this.profiler = services.profiler();
        this.window = window;
    }

    <T> Request<T> add(Wait<T> wait) {
        Waiting<T> request = new Waiting<>(wait);
        if (!request.tryComplete()) {
            waiting.add(request);
        }
        return request.request;
    }

    /** A request on a window that has failed. It fails with the others. */
    <T> Request<T> addDoomed() {
        Waiting<T> request = new Waiting<>(null);
        waiting.add(request);
        return request.request;
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    /** An exchange is the one request that may still send its peers something new. The window has not failed. */
    boolean hasExchange() {
        return waiting.stream().anyMatch(request -> request.call().condition() instanceof Exchange);
    }

    /** Completes those that are met, and returns how many. */
    @Boundary
    int poll() {
        int before = waiting.size();
        if (before > 0) {
            waiting.removeIf(Waiting::tryComplete);
        }
        return before - waiting.size();
    }

    /** Why one of them will never be met, if that is so. */
    @Nullable
    @Boundary
    Failure obstacle() {
        for (Waiting<?> request : waiting) {
            Failure obstacle = request.call().condition().obstacle();
            if (obstacle != null) {
                return obstacle;
            }
        }
        return null;
    }

    /** Where the oldest one waits. There is one, and the window has not failed. */
    String oldest() {
        return waiting.getFirst().call().where();
    }

    void failAll(Failure cause) {
        waiting.forEach(request -> request.fail(cause));
        waiting.clear();
    }

    private final class Waiting<T> implements RequestImpl.Work {
        private final @Nullable Wait<T> call;
        private final RequestImpl<T> request = new RequestImpl<>(waiter, this);
        private final @Nullable Span span;
        private volatile @Nullable Thread owner;

        Waiting(@Nullable Wait<T> call) {
            this.call = call;
            span = call != null && profiler.isOn() ? profiler.begin(call.activity(), null) : null;
            if (call != null && call.owner() != null) {
                owner = call.owner();
            }
        }

        Wait<T> call() {
            return requireNonNull(call);
        }

        boolean tryComplete() {
            if (!call().condition().isMet()) {
                return false;
            }
            if (isConfined()) {
                owner = null;
            }
            request.complete(call().outcome().get());
            endSpan();
            return true;
        }

        void fail(Failure cause) {
            request.fail(cause);
            endSpan();
        }

        private void endSpan() {
            if (span != null) {
                span.end();
            }
        }

        @Override
        public String activity() {
            return call == null ? window.activity() : call.activity();
        }

        @Override
        public String label() {
            return window.label();
        }

        @Override
        public Stall stall() {
            Stall whole = window.stall();
            return call == null || whole.context().isAborted(whole.number())
                    ? whole
                    : new Stall(
                            whole.context(),
                            whole.number(),
                            0,
                            call.where() + whole.where(),
                            call.condition().awaited(),
                            call.condition().needsCalls());
        }

        @Override
        public @Nullable Request<Void> withdraw(String deed) {
            if (call != null && call.condition() instanceof Signals.Turn turn) {
                turn.withdraw();
                waiting.remove(this);
                fail(Failure.cancelled(ownWorldRank, deed));
                return null;
            }
            return window.withdraw(deed);
        }

        @Override
        public void onTimedOut(boolean timedOut) {
            if (call != null && call.condition() instanceof Signals.Turn turn) {
                turn.setTimedOut(timedOut);
            }
        }

        @Override
        public boolean isConfined() {
            return owner != null;
        }

        @Override
        public void checkThread() {
            Thread only = owner;
            checkState(
                    only == null || only.equals(Thread.currentThread()),
                    "an access to this window has a buffer that is confined to %s, so only that thread can wait for it",
                    only);
        }
    }
}

package dev.reprise.internal.plan;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.Plan;
import dev.reprise.api.Request;
import dev.reprise.internal.comm.Idup;
import dev.reprise.internal.comm.Pending;
import dev.reprise.internal.comm.RequestImpl;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.comm.Waiter;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Stall;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.progress.Handover;
import dev.reprise.internal.progress.Progress;
import dev.reprise.internal.wire.Failure;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The user's handle on a plan: it checks the calls, waits, and turns failures into exceptions. */
final class PersistentPlan implements Plan, Pending, RequestImpl.Work, Lifecycle.Observer {
    private final Services services;
    private final Progress progress;
    private final CollectiveArgs call;
    private final Lifecycle life;

    /** Whether the progress thread can help, and there is enough to do. */
    private final boolean large;

    private final RequestImpl<Void> setup;
    private @Nullable RequestImpl<Void> quiet;

    /** Started, and not yet seen to be over. Only the thread that drives the plan uses it. */
    private boolean active;

    /** The last start found its peers ready, and left nothing to wait for. As {@link #active}, the driver's alone. */
    private boolean finishedAtOnce;

    private volatile boolean closed;

    private PersistentPlan(Services services, CallContext channel, CollectiveArgs call, Idup idup) {
        this.services = services;
        this.progress = services.progress();
        this.call = call;
        large = !call.isConfined() && call.blockBytes() >= Handover.LEAST_BYTES;
        life = new Lifecycle(services, channel, call, idup, this);
        setup = new RequestImpl<>(services.waiter(), this);
    }

    static Plan begin(Services services, CallContext channel, CollectiveArgs call, Idup idup) {
        PersistentPlan plan = new PersistentPlan(services, channel, call, idup);
        plan.life.launch();
        return plan;
    }

    @Override
    public Request<Void> setup() {
        checkOpen();
        return setup;
    }

    @Override
    @Boundary
    public void start() {
        call.checkThread();
        progress.lock();
        try {
            if (active || life.failure() != null || call.closedBuffer() != null) {
                throw refuseStart();
            }
            active = true;
            life.start(!large || !progress.handover().isExpected());
            finishedAtOnce = life.hasCompleted();
        } finally {
            progress.unlock();
        }
        if (large && !finishedAtOnce) {
            progress.handover().leave(call.blockBytes());
        }
    }

    @Override
    public boolean test() {
        if (!isDriven()) {
            return true;
        }
        if (!progress.test(this)) {
            return false;
        }
        conclude();
        return true;
    }

    @Override
    public void await() {
        await(Waiter.FOREVER);
    }

    @Override
    public void await(Duration limit) {
        await(Waiter.nanos(limit));
    }

    @Override
    public Request<Void> cancel() {
        return progress.lockedGet(() -> withdraw("cancelled it"));
    }

    @Override
    public String explain() {
        setup().await();
        return requireNonNull(life.compiled()).explain(call);
    }

    @Override
    public void close() {
        RequestImpl<Void> pending = progress.lockedGet(() -> {
            closed = true;
            return withdraw(life.hasCompleted() ? "closed the plan" : "closed the plan while it was active");
        });
        services.waiter().awaitUninterruptibly(pending);
    }

    @Override
    @CanIgnoreReturnValue
    public RequestImpl<Void> withdraw(String deed) {
        if (quiet == null) {
            quiet = new RequestImpl<>(services.waiter(), this);
        }
        life.end(services.control().causeOfClosing(deed));
        onChange();
        return quiet;
    }

    @Override
    public void onChange() {
        Failure failure = life.failure();
        if (life.compiled() != null) {
            setup.complete(null);
        } else if (failure != null) {
            setup.fail(failure);
        }
        if (quiet != null && life.isQuiet()) {
            quiet.complete(null);
        }
    }

    @Override
    public void onScopeClosed() {
        closed = true;
    }

    @Override
    public boolean isStartedByProgram() {
        return true;
    }

    @Override
    public boolean isReached() {
        return life.isQuiet();
    }

    @Override
    public boolean needsTransports() {
        return life.needsTransports();
    }

    @Override
    public String label() {
        return call.collective().toString();
    }

    @Override
    public Stall stall() {
        return life.stall();
    }

    @Override
    public String toString() {
        return "plan of " + label();
    }

    private void await(long limitNanos) {
        if (isDriven()) {
            if (!finishedAtOnce && !services.waiter().await(this, limitNanos)) {
                progress.locked(() -> withdraw("was interrupted while it waited"));
                services.waiter().awaitUninterruptibly(this);
            }
            conclude();
        }
    }

    /** Whether there is a replay to wait for. One that a close cut short is reported as cancelled, not as a misuse. */
    private boolean isDriven() {
        if (active) {
            call.checkThread();
        } else {
            checkOpen();
            checkState(life.wasEverStarted(), "%s has never been started, so it has no result: call start first", this);
        }
        return active;
    }

    private void conclude() {
        if (!life.hasCompleted()) {
            throw requireNonNull(life.failure()).toException(label());
        }
        active = false;
    }

    private RuntimeException refuseStart() {
        checkOpen();
        Failure failure = life.failure();
        // A replay that finished before the plan ended still has its result to give, and one that was cut short
        // may still be writing the buffers.
        if (failure != null && !(active && (life.hasCompleted() || !life.isQuiet()))) {
            return failure.toException(label());
        }
        UserBuffer buffer = call.closedBuffer();
        if (active || buffer == null) {
            return new IllegalStateException(label() + " is already active: await it before the next start");
        }
        IllegalStateException misuse =
                new IllegalStateException(label() + ": the " + buffer.name() + " buffer's arena is closed");
        life.end(Failure.error(life.channel().group().ownWorldRank(), misuse));
        return misuse;
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException(label() + " is closed");
        }
    }
}

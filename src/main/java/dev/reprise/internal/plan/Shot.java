package dev.reprise.internal.plan;

import dev.reprise.internal.comm.RequestImpl;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Failure;
import dev.reprise.internal.progress.Task;
import org.jspecify.annotations.Nullable;

/**
 * One run of a collective, as its caller sees it. As a task it delivers a result that only its caller's thread may
 * write.
 */
abstract class Shot extends Task implements RequestImpl.Work {
    final Services services;
    final CallContext channel;
    final CollectiveArgs call;
    final RequestImpl<Void> request;
    private @Nullable Runnable delivery;

    Shot(Services services, CallContext channel, CollectiveArgs call) {
        this.services = services;
        this.channel = channel;
        this.call = call;
        request = new RequestImpl<>(services.waiter(), this);
    }

    /** Called once, under the lock. */
    abstract void launch();

    /** Lets go of what the run holds. Called once. */
    void release() {
        call.release();
    }

    /** Completes the run once a thread that may touch the buffers has copied the result out. */
    final void deliver(Runnable copyOut) {
        delivery = copyOut;
        if (poll() == 0) {
            services.progress().activate(this);
        }
    }

    final void fail(Failure cause) {
        if (!request.isReached()) {
            delivery = null;
            release();
            request.fail(cause);
        }
    }

    final int ownWorldRank() {
        return channel.group().ownWorldRank();
    }

    @Override
    protected final boolean isActive() {
        return delivery != null;
    }

    @Override
    protected final int poll() {
        Runnable copyOut = delivery;
        if (copyOut == null || !call.isAccessible()) {
            return 0;
        }
        try {
            copyOut.run();
        } catch (IllegalStateException closedArena) {
            fail(Failure.error(ownWorldRank(), closedArena));
            return 1;
        }
        delivery = null;
        release();
        request.complete(null);
        return 1;
    }

    @Override
    public final String label() {
        return call.collective().toString();
    }

    @Override
    public final boolean isConfined() {
        return call.isConfined();
    }

    @Override
    public final void checkThread() {
        call.checkThread();
    }
}

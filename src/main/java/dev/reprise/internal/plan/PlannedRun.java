package dev.reprise.internal.plan;

import dev.reprise.api.Request;
import dev.reprise.internal.comm.Idup;
import dev.reprise.internal.comm.RequestImpl;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Stall;
import dev.reprise.internal.wire.Failure;
import org.jspecify.annotations.Nullable;

/** A one-shot call that is one setup and one replay, on the user's own buffers. */
final class PlannedRun implements RequestImpl.Work, Lifecycle.Observer {
    private final Services services;
    private final CollectiveArgs call;
    private final Lifecycle life;
    private final RequestImpl<Void> request;
    private @Nullable RequestImpl<Void> quiet;

    private PlannedRun(Services services, CallContext channel, CollectiveArgs call, Idup idup) {
        this.services = services;
        this.call = call;
        life = new Lifecycle(services, channel, call, idup, this);
        request = new RequestImpl<>(services.waiter(), this);
    }

    static Request<Void> begin(Services services, CallContext channel, CollectiveArgs call, Idup idup) {
        PlannedRun run = new PlannedRun(services, channel, call, idup);
        run.life.start(true);
        run.life.launch();
        return run.request;
    }

    @Override
    public void onReplayed() {
        request.complete(null);
        life.end(Failure.cancelled(life.channel().group().ownWorldRank(), "is through with it"));
    }

    @Override
    public void onChange() {
        Failure failure = life.failure();
        if (failure != null && life.isQuiet()) {
            request.fail(failure);
            if (quiet != null) {
                quiet.complete(null);
            }
        }
    }

    @Override
    public Request<Void> withdraw(String deed) {
        RequestImpl<Void> done = quiet == null ? new RequestImpl<>(services.waiter(), this) : quiet;
        quiet = done;
        life.end(services.control().causeOfClosing(deed));
        onChange();
        return done;
    }

    @Override
    public Stall stall() {
        return life.stall();
    }

    @Override
    public String label() {
        return call.collective().toString();
    }

    @Override
    public boolean isConfined() {
        return call.isConfined();
    }

    @Override
    public void checkThread() {
        call.checkThread();
    }
}

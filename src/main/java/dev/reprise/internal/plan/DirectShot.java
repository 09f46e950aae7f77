package dev.reprise.internal.plan;

import dev.reprise.api.Request;
import dev.reprise.internal.comm.Idup;
import dev.reprise.internal.comm.RequestImpl;
import dev.reprise.internal.comm.Rider;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.comm.Signature;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Failure;
import dev.reprise.internal.control.Stall;
import org.jspecify.annotations.Nullable;

/** A run that is one setup and one replay on the user's own buffers. */
final class DirectShot extends Shot implements Lifecycle.Observer {
    private final Lifecycle life;
    private @Nullable RequestImpl<Void> quiet;

    DirectShot(Services services, CallContext channel, CollectiveArgs call, Signature signature) {
        super(services, channel, call);
        Idup idup = new Idup(channel, signature, call.layout().countCheck(), Rider.NONE);
        life = new Lifecycle(services, channel, call, idup, this);
    }

    @Override
    void launch() {
        life.start();
        life.launch();
    }

    @Override
    public void onReplayed() {
        request.complete(null);
        life.end(Failure.cancelled(ownWorldRank(), "is through with it"));
    }

    /** A caller of {@code run} has no plan to close, so it learns of a failure only once its buffers are left alone. */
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
}

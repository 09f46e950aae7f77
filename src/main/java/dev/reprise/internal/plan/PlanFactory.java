package dev.reprise.internal.plan;

import dev.reprise.api.Collective;
import dev.reprise.api.Plan;
import dev.reprise.api.Request;
import dev.reprise.api.Sync;
import dev.reprise.internal.algorithm.Catalog;
import dev.reprise.internal.comm.Idup;
import dev.reprise.internal.comm.RejectedCall;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.comm.Signature;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Context;
import java.util.function.Function;

/**
 * What all of a rank's plans share.
 *
 * @param sync the mode of plans that leave it open
 */
public record PlanFactory(Services services, Catalog catalog, Sync sync) {
    /** Begins a plan's setup, and never waits. */
    public Plan init(Context context, Collective collective) {
        CollectiveArgs call = check(context, collective, false);
        Signature signature = call.signature("init");
        return open(context, call, channel -> {
            Idup idup = new Idup(channel, signature, call.layout().pairCheck());
            return PersistentPlan.begin(services, channel, call, idup);
        });
    }

    /** Runs a call that has been {@linkplain #check checked} as one setup and one replay. */
    public Request<Void> irun(Context context, CollectiveArgs call) {
        Signature signature = call.signature("run");
        return open(
                context,
                call,
                channel -> PlannedRun.begin(
                        services,
                        channel,
                        call,
                        new Idup(channel, signature, call.layout().pairCheck())));
    }

    /** Checks this rank's arguments. If they are refused, the peers' calls fail too. */
    public CollectiveArgs check(Context context, Collective collective, boolean runsNow) {
        try {
            CollectiveArgs call = new CollectiveArgs(collective, context.group(), this);
            if (runsNow && !call.isAccessible()) {
                call.release();
                call.checkThread();
            }
            return call;
        } catch (RuntimeException refusal) {
            throw RejectedCall.of(services, context, refusal);
        }
    }

    /** Takes the call's number, and hands it and the call's buffers to some work, under the lock. */
    private <T> T open(Context context, CollectiveArgs call, Function<CallContext, T> work) {
        services.progress().lock();
        try {
            if (context.isClosed()) {
                call.release();
            }
            return work.apply(context.open());
        } finally {
            services.progress().unlock();
        }
    }
}

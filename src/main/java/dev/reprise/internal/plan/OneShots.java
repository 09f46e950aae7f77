package dev.reprise.internal.plan;

import dev.reprise.api.Collective;
import dev.reprise.api.Request;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.comm.Signature;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Context;

/**
 * One communicator's {@code run} and {@code irun}. Each call takes the next creation number and opens with the same
 * agreement as a plan, so a mismatch is an error and never a hang, however the call then runs.
 */
public final class OneShots {
    private final PlanFactory plans;
    private final Context context;
    private final PlanCache cache = new PlanCache();

    public OneShots(PlanFactory plans, Context context) {
        this.plans = plans;
        this.context = context;
    }

    public Request<Void> irun(Collective collective) {
        CollectiveArgs call = plans.check(context, collective, true);
        Signature signature = call.signature("run");
        return plans.open(context, call, channel -> {
            Shot shot = shotFor(channel, call, signature);
            shot.launch();
            return shot.request;
        });
    }

    private Shot shotFor(CallContext channel, CollectiveArgs call, Signature signature) {
        Services services = plans.services();
        if (RidingShot.suits(call)) {
            return new RidingShot(services, channel, call, signature);
        }
        if (CachedShot.suits(call, context.group().size())) {
            return new CachedShot(services, channel, call, signature, cache);
        }
        return new DirectShot(services, channel, call, signature);
    }
}

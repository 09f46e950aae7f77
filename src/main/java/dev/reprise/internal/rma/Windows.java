package dev.reprise.internal.rma;

import dev.reprise.api.Request;
import dev.reprise.api.Window;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.control.Context;
import java.util.function.ObjLongConsumer;

/** Creates one rank's windows, and holds what they share. */
public final class Windows {
    private final Services services;
    private final BouncePool bounces;

    public Windows(Services services) {
        this.services = services;
        bounces = new BouncePool(services.pool(), services.config().number(Setting.BOUNCE_BUFFERS));
    }

    public Request<Window> icreate(Context context) {
        return services.progress().lockedGet(() -> new WindowLifecycle(services, bounces, context.open()).launch());
    }

    /** Gives {@code bounce.*}. Called under the lock. */
    public void report(ObjLongConsumer<String> counters) {
        bounces.report(counters);
    }
}

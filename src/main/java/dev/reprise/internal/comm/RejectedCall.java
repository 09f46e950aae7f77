package dev.reprise.internal.comm;

import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Context;
import dev.reprise.internal.wire.Failure;

/**
 * A creating call whose arguments are refused still takes its number, so that the peers' calls fail and do not hang.
 */
public final class RejectedCall {
    private RejectedCall() {}

    /** Tells the peers, and returns the exception for the caller to throw. Called without the lock. */
    public static RuntimeException of(Services services, Context context, RuntimeException refusal) {
        services.progress().locked(() -> {
            CallContext channel = context.open();
            channel.limitTo(CallContext.ABORTED, Failure.refused(context.group().ownWorldRank(), refusal));
            channel.announceEnd();
            channel.close();
        });
        return refusal;
    }
}

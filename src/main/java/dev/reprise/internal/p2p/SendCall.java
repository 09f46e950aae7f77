package dev.reprise.internal.p2p;

import dev.reprise.api.Datatype;
import dev.reprise.internal.msg.Send;
import dev.reprise.internal.wire.Failure;
import org.jspecify.annotations.Nullable;

/** A send of the user's. */
final class SendCall extends MessageCall<@Nullable Void> {
    static final String ACTIVITY = "send";

    private final Send send;

    SendCall(PointToPoint owner) {
        super(owner);
        send = new Send(buffer) {
            @Override
            protected void onEnd(@Nullable Failure failure) {
                end(null, failure);
            }
        };
        send.context = owner.context.id();
        send.source = owner.context.group().rank();
    }

    /** Its buffer has been set. */
    void post(long bytes, Datatype type, int to, int messageTag, boolean synchronous) {
        begin(to, messageTag);
        noteTransfer(to, bytes);
        send.bytes = bytes;
        send.type = type;
        send.tag = messageTag;
        send.synchronous = synchronous;
        owner.members.watch(to);
        Failure departure = owner.members.departureOf(to);
        if (departure == null) {
            services.post(owner.context.group().worldRank(to), send);
        } else {
            end(null, departure);
        }
    }

    @Override
    protected void stop(Failure cause) {
        send.revoke(cause);
    }

    @Override
    void abort(Failure cause) {
        send.abort(cause);
    }

    @Override
    boolean needsCall() {
        return false;
    }

    @Override
    public String activity() {
        return ACTIVITY;
    }

    @Override
    public String label() {
        return "send of " + describe("to");
    }
}

package dev.reprise.internal.p2p;

import dev.reprise.api.Communicator;
import dev.reprise.internal.comm.ReusableCall;
import dev.reprise.internal.control.Context;
import dev.reprise.internal.control.Stall;
import dev.reprise.internal.msg.MessageBuffer;
import dev.reprise.internal.profile.Span;
import dev.reprise.internal.wire.Failure;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A send, a receive or a probe, from its call to its end. Messages drive it, so it needs no polls. */
abstract class MessageCall<T extends @Nullable Object> extends ReusableCall<T> {
    final PointToPoint owner;
    final MessageBuffer buffer;

    /** A member, or a wildcard. */
    int peer;

    int tag;

    /** Null while nothing is being recorded. */
    private @Nullable Span span;

    private final NodeList.Node<MessageCall<?>> node = new NodeList.Node<>(this);

    MessageCall(PointToPoint owner) {
        super(owner.services);
        this.owner = owner;
        buffer = new MessageBuffer(services.pool());
    }

    final void begin(int member, int messageTag) {
        peer = member;
        tag = messageTag;
        owner.pending.add(node);
        owner.pendingSends += this instanceof SendCall ? 1 : 0;
        if (services.profiler().isOn()) {
            span = services.profiler().begin(activity(), span);
        }
    }

    /** Notes, for the trace and the profile, what it moves and which member is at the other end. */
    final void noteTransfer(int member, long bytes) {
        if (span != null) {
            span.describe(owner.context.group().worldRank(member), bytes);
        }
    }

    final void end(@Nullable T result, @Nullable Failure failure) {
        owner.pending.remove(node);
        owner.pendingSends -= this instanceof SendCall ? 1 : 0;
        buffer.release();
        if (span != null) {
            span.end();
        }
        settle(result, failure);
    }

    /** Ends it even if it has matched. */
    abstract void abort(Failure cause);

    /** Whether it waits for a call of its peer's, and not only for progress. */
    abstract boolean needsCall();

    /** Such as "tag 7 from rank 1". */
    final String describe(String direction) {
        return (tag == Communicator.ANY_TAG ? "any tag" : "tag " + tag) + " " + direction + " "
                + (peer == Communicator.ANY_SOURCE
                        ? "any rank"
                        : "rank " + owner.context.group().worldRank(peer));
    }

    /** An earlier failure of some other rank is not the reason, as it is for a collective. */
    @Override
    protected final Failure causeOfWithdrawal(String deed) {
        return Failure.cancelled(owner.context.group().ownWorldRank(), deed);
    }

    @Override
    public final Stall stall() {
        return new Stall(
                owner.context,
                Context.MESSAGES,
                0,
                "the matching, with " + owner.describeUnmatched(),
                awaited(),
                peer != Communicator.ANY_SOURCE && needsCall());
    }

    /** Not by {@link #stall}, which goes through all the unmatched messages. */
    @Override
    public final int[] awaitedRanks() {
        return Arrays.stream(awaited()).map(owner.context.group()::worldRank).toArray();
    }

    private int[] awaited() {
        return peer == Communicator.ANY_SOURCE ? owner.context.group().others() : new int[] {peer};
    }

    @Override
    public final boolean isConfined() {
        return buffer.isConfined();
    }

    @Override
    public final void checkThread() {
        if (!buffer.isAccessible()) {
            buffer.checkThread(label());
        }
    }

    @Override
    protected final boolean isActive() {
        return false;
    }

    @Override
    protected final int poll() {
        return 0;
    }
}

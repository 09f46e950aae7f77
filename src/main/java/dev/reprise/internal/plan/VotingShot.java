package dev.reprise.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.MismatchException;
import dev.reprise.api.Request;
import dev.reprise.internal.comm.Duplicate;
import dev.reprise.internal.comm.Idup;
import dev.reprise.internal.comm.Rider;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.comm.Signature;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Failure;
import dev.reprise.internal.control.Stall;
import org.jspecify.annotations.Nullable;

/** A run that puts a {@link Rider} on its opening agreement, and goes on from what that becomes. */
abstract class VotingShot extends Shot implements CallContext.Owner {
    final Signature signature;

    /** Null before and after the vote. */
    private @Nullable Idup vote;

    VotingShot(Services services, CallContext channel, CollectiveArgs call, Signature signature) {
        super(services, channel, call);
        this.signature = signature;
    }

    /** Reads the user's input, on the user's thread. */
    abstract Rider prepare();

    /** Takes over the channel, and closes it or hands it on. */
    abstract void decide(Idup complete, long[] rider);

    @Override
    final void launch() {
        channel.setOwner(this);
        try {
            vote = new Idup(channel, signature, null, prepare());
        } catch (RuntimeException e) {
            abort(Failure.error(ownWorldRank(), e));
            return;
        }
        onEvent();
    }

    @Override
    public final void onEvent() {
        Idup idup = requireNonNull(vote);
        Duplicate duplicate;
        try {
            duplicate = channel.isAborted() ? null : idup.poll();
        } catch (RuntimeException | Error e) {
            boolean mismatch = e instanceof MismatchException;
            abort(mismatch ? Failure.inSetup(ownWorldRank(), e) : Failure.error(ownWorldRank(), e));
            return;
        }
        if (duplicate != null) {
            vote = null;
            decide(idup, duplicate.rider());
        } else if (channel.isAborted()) {
            abort(channel.cause());
        }
    }

    @Override
    public final void onScopeClosed(Failure cause) {
        abort(cause);
    }

    @Override
    public final @Nullable Request<Void> withdraw(String deed) {
        Failure cause = services.control().causeOfClosing(deed);
        if (vote == null) {
            fail(cause);
        } else {
            abort(cause);
        }
        return null;
    }

    @Override
    public Stall stall() {
        return Stall.forMessage(channel, "the agreement");
    }

    @Override
    public final String status(long replay) {
        return "has called " + label();
    }

    final boolean isVoting() {
        return vote != null;
    }

    private void abort(Failure cause) {
        vote = null;
        channel.limitTo(CallContext.ABORTED, cause);
        channel.announceEnd();
        channel.close();
        fail(channel.cause());
    }
}

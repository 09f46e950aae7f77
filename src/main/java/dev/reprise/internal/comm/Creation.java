package dev.reprise.internal.comm;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Ints;
import dev.reprise.api.Communicator;
import dev.reprise.api.Request;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Context;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.control.Stall;
import dev.reprise.internal.wire.Failure;
import dev.reprise.internal.wire.Hashes;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The request for a new communicator. It runs a {@link Membership} protocol to its end, or gives the reservation up.
 */
public final class Creation<T> implements CallContext.Owner, RequestImpl.Work {
    private final Services services;
    private final CallContext channel;
    private final Context child;
    private final String call;
    private final Membership membership;
    private final Function<Context, T> wrap;
    private final RequestImpl<T> request;

    /** How the members of the new communicator are found. */
    interface Membership {
        /** The members, or null while they are not known. */
        @Nullable
        Group poll();

        /** Whether the work fails when a member of the parent ends it. */
        default boolean needsEveryMember() {
            return true;
        }

        /** Whether this rank gets no communicator. */
        default boolean isLeftOut() {
            return false;
        }

        /** The other ranks of the parent that make the call. */
        default int[] callers(Group parent) {
            return parent.others();
        }

        int[] awaited();
    }

    private Creation(
            Services services,
            CallContext channel,
            String call,
            Function<CallContext, Membership> protocol,
            Function<Context, T> wrap) {
        this.services = services;
        this.channel = channel;
        this.call = call;
        this.wrap = wrap;
        child = channel.context().reserveChild(channel);
        membership = protocol.apply(channel);
        request = new RequestImpl<>(services.waiter(), this);
    }

    public static <T> Request<T> idup(Services services, Context parent, Function<Context, T> wrap) {
        return begin(services, parent::open, "idup", SameMembers::new, wrap);
    }

    public static <T> Request<T> isplit(
            Services services, Context parent, String call, int color, int key, Function<Context, T> wrap) {
        if (color < 0 && color != Communicator.NO_COLOR) {
            throw RejectedCall.of(services, parent, new IllegalArgumentException("color " + color + " is negative"));
        }
        return begin(services, parent::open, call, channel -> new Split(channel, call, color, key), wrap);
    }

    public static <T> Request<T> isubgroup(
            Services services, Context parent, int[] members, int tag, Function<Context, T> wrap) {
        Group group = parent.group();
        for (int member : members) {
            checkArgument(member >= 0 && member < group.size(), "rank %s is not in 0..%s", member, group.size() - 1);
        }
        checkArgument(
                Arrays.stream(members).distinct().count() == members.length,
                "a rank is named twice in %s",
                Arrays.toString(members));
        checkArgument(
                Ints.contains(members, group.rank()),
                "this rank, %s, is not among %s",
                group.rank(),
                Arrays.toString(members));
        long key = Arrays.stream(members).asLongStream().reduce(tag, Hashes::mix);
        return begin(services, () -> parent.openNamed(key), "isubgroup", channel -> new Subset(channel, members), wrap);
    }

    public static <T> Request<T> ishrink(
            Services services, Context parent, boolean needsQuorum, Function<Context, T> wrap) {
        return begin(
                services,
                parent::openRecovery,
                "ishrink",
                channel -> new Shrink(channel, services.control(), needsQuorum),
                wrap);
    }

    private static <T> Request<T> begin(
            Services services,
            Supplier<CallContext> opener,
            String call,
            Function<CallContext, Membership> protocol,
            Function<Context, T> wrap) {
        return services.progress().lockedGet(() -> {
            Creation<T> creation = new Creation<>(services, opener.get(), call, protocol, wrap);
            services.profiler().count(call);
            creation.channel.setOwner(creation);
            creation.onEvent();
            return creation.request;
        });
    }

    @Override
    public void onEvent() {
        try {
            Group members = isAborted() ? null : membership.poll();
            if (members != null && membership.isLeftOut()) {
                child.release();
                channel.close();
                request.complete(null);
            } else if (members != null) {
                child.establish(members);
                channel.close();
                request.complete(wrap.apply(child));
            } else if (isAborted()) {
                fail(channel.cause());
            }
        } catch (RuntimeException e) {
            fail(Failure.inSetup(channel.group().ownWorldRank(), e));
        }
    }

    @Override
    public void onScopeClosed(Failure cause) {
        fail(cause);
    }

    @Override
    public @Nullable Request<Void> withdraw(String deed) {
        if (!request.isReached()) {
            fail(services.control().causeOfClosing(deed));
        }
        return null;
    }

    @Override
    public String label() {
        return call;
    }

    @Override
    public Stall stall() {
        return new Stall(channel, 0, "the agreement", membership.awaited(), true);
    }

    @Override
    public String status(long replay) {
        return "has called " + call;
    }

    private boolean isAborted() {
        return channel.isAborted() && membership.needsEveryMember();
    }

    private void fail(Failure cause) {
        channel.limitTo(CallContext.ABORTED, cause);
        // Every member is told: one that has not called yet would drop the word about the child, and keeps this one.
        channel.announceEnd(membership.callers(channel.group()));
        child.abandon(channel.group(), cause);
        channel.close();
        request.fail(cause);
    }

    private record SameMembers(CallContext channel, Idup idup) implements Membership {
        SameMembers(CallContext channel) {
            this(channel, new Idup(channel, Signature.of("idup").build()));
        }

        @Override
        public @Nullable Group poll() {
            return idup.poll() == null ? null : channel.group();
        }

        @Override
        public int[] awaited() {
            return channel.awaited();
        }
    }
}

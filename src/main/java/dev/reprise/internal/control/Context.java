package dev.reprise.internal.control;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.reprise.internal.wire.Hashes;
import dev.reprise.internal.wire.WireReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One communicator's share of the control messages. Its creating calls are numbered in the order in which they are
 * made, which is the same on every member. Messages for a call that this rank has not reached are kept; those for one
 * that it has left are dropped.
 *
 * <p>Recoveries are numbered apart, downwards from -1, since a failure may leave members at different calls.
 */
public final class Context {
    private final Control control;
    private final long id;
    private final Map<Long, CallContext> channels = new HashMap<>();
    private final Map<Integer, Closure> closures = new HashMap<>();
    private @Nullable Group group;
    private long creations;
    private long recoveries;
    private @Nullable Failure failure;
    private @Nullable Failure closedBy;

    /** A member closed the communicator, and makes no call from this number on. */
    private record Closure(long firstUnmade, Failure cause) {}

    Context(Control control, long id) {
        this.control = control;
        this.id = id;
    }

    /** The next creating call. If a member has failed, it is aborted from the start. */
    public CallContext open() {
        checkOpen();
        CallContext channel = channel(creations++);
        if (failure != null) {
            channel.limitTo(CallContext.ABORTED, failure);
        }
        return channel;
    }

    /** The next call that works in spite of failed members. */
    public CallContext openRecovery() {
        checkOpen();
        return channel(- ++recoveries);
    }

    /**
     * The context that a call on this one creates. It is made at the call, before this rank votes, and no peer can use
     * it before that vote. So a message for an unknown context is always for a closed one.
     */
    public Context reserveChild(CallContext creation) {
        return control.register(Hashes.mix(id, creation.number()));
    }

    /** Ends the reservation: the context can now be used. */
    public void establish(Group members) {
        group = members;
        for (int member = 0; member < members.size() && failure == null; member++) {
            failure = peers().failureOf(members.worldRank(member));
        }
    }

    /**
     * Gives up a reservation. Others of the parent's members may have completed theirs, and must not wait for this
     * rank.
     */
    public void abandon(Group parent, Failure cause) {
        for (int member : parent.others()) {
            tellClosed(parent.worldRank(member), cause);
        }
        control.unregister(id);
    }

    public Group group() {
        return requireNonNull(group);
    }

    /** Why no new call can succeed, if a member has failed. */
    public @Nullable Failure failure() {
        return failure;
    }

    public void checkOpen() {
        checkState(closedBy == null, "the communicator is closed");
    }

    /** Cancels what is pending. The context lingers until its plans and windows have retired. */
    public void close(Failure cause) {
        if (closedBy != null || group == null) {
            return;
        }
        closedBy = failure == null ? cause : failure;
        for (CallContext channel : List.copyOf(channels.values())) {
            CallContext.Owner owner = channel.owner();
            if (owner != null) {
                owner.onScopeClosed(cause);
            } else if (!isReached(channel.number())) {
                channel.senders().distinct().forEach(sender -> tellClosed(sender, closedBy));
                channel.close();
            }
        }
        for (int neighbour : group.hypercube().neighbours) {
            tellClosed(group.worldRank(neighbour), closedBy);
        }
        unregisterIfSpent();
    }

    /** Whether all the work that still lives here passes a test. */
    public boolean allOwners(Predicate<CallContext.Owner> test) {
        return owners().allMatch(test);
    }

    Stream<CallContext.Owner> owners() {
        return channels.values().stream().map(CallContext::owner).filter(Objects::nonNull);
    }

    long id() {
        return id;
    }

    Peers peers() {
        return control.peers();
    }

    public boolean isClosed() {
        return closedBy != null;
    }

    int channelCount() {
        return channels.size();
    }

    /** Where a message goes, or null if it is to be dropped. */
    @Nullable
    CallContext route(long number) {
        return isReached(number) || closedBy != null ? channels.get(number) : channel(number);
    }

    String status(long number, long replay) {
        CallContext.Owner owner = ownerOf(number);
        if (owner != null) {
            return owner.status(replay);
        }
        if (isReached(number)) {
            return "is through with it";
        }
        return "has not made that call (it has made " + creations + " on this communicator)";
    }

    boolean lacksCall(long number, long replay) {
        CallContext.Owner owner = ownerOf(number);
        return closedBy == null && (owner == null ? !isReached(number) : owner.lacksCall(replay));
    }

    @Nullable
    Failure absenceOf(int worldRank, long number) {
        Closure closure = closures.isEmpty() ? null : closures.get(worldRank);
        boolean neverMade = closure != null && (number < 0 || number >= closure.firstUnmade);
        return closure != null && neverMade ? closure.cause : peers().absenceOf(worldRank);
    }

    void onClosed(int worldRank, WireReader message) {
        closures.putIfAbsent(worldRank, new Closure(message.getLong(), Failure.read(message)));
        List.copyOf(channels.values()).forEach(CallContext::wake);
    }

    /** A rank has left, has failed, or has become harmless. */
    void onPeerChanged(int worldRank) {
        if (group == null || !group.contains(worldRank)) {
            return;
        }
        if (failure == null) {
            failure = peers().failureOf(worldRank);
        }
        for (CallContext channel : List.copyOf(channels.values())) {
            if (failure != null && channel.number() >= 0) {
                channel.limitTo(CallContext.ABORTED, failure);
            }
            channel.wake();
        }
    }

    void forget(CallContext channel) {
        channels.remove(channel.number());
        unregisterIfSpent();
    }

    private void tellClosed(int worldRank, @Nullable Failure cause) {
        control.tellClosed(worldRank, id, creations, requireNonNull(cause));
    }

    private CallContext.@Nullable Owner ownerOf(long number) {
        CallContext channel = channels.get(number);
        return channel == null ? null : channel.owner();
    }

    private boolean isReached(long number) {
        return number < creations && number >= -recoveries;
    }

    private CallContext channel(long number) {
        CallContext channel = channels.get(number);
        if (channel == null) {
            channel = new CallContext(this, number);
            channels.put(number, channel);
        }
        return channel;
    }

    private void unregisterIfSpent() {
        if (closedBy != null && channels.isEmpty()) {
            control.unregister(id);
        }
    }
}

package dev.reprise.internal.control;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.reprise.internal.msg.Envelope;
import dev.reprise.internal.wire.Failure;
import dev.reprise.internal.wire.Hashes;
import dev.reprise.internal.wire.WireReader;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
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
    /** In place of a call's number, the sends and receives. */
    public static final long MESSAGES = Long.MIN_VALUE;

    /** Each such call costs a member that has not made it some 700 bytes. */
    private static final int MOST_UNCONFIRMED = 1 << 17;

    private final Control control;
    private final long id;
    private final Map<Long, CallContext> channels = new HashMap<>();
    private final Map<Class<?>, Object> constants = new HashMap<>();
    private final Map<Integer, Closure> closures = new HashMap<>();
    private final Map<Long, Long> namedCalls = new HashMap<>();
    private @Nullable Group group;
    private Participant.@Nullable Calls calls;
    private Participant.@Nullable Messages messages;

    /** What came before the communicator was complete here. */
    private final Set<Envelope> early = new LinkedHashSet<>();

    private long creations;

    /** The last call that every member is known to have made. */
    private long confirmed = -1;

    /** The numbers of the creating calls that a slower member may have to keep messages for. */
    private final Queue<Long> unconfirmed = new ArrayDeque<>(1);

    /** No peer has named a call above this before this rank made it. */
    private long furthestNamed = -1;

    private long recoveries;
    private @Nullable Failure failure;
    private @Nullable Failure closedBy;

    /** A member closed the communicator, and makes no call from this number on, nor any more recoveries. */
    private record Closure(long firstUnmade, long recoveries, Failure cause) {
        /** A member that has forgotten the communicator can only bound the numbers. */
        Closure and(Closure later) {
            return new Closure(Math.min(firstUnmade, later.firstUnmade), Math.min(recoveries, later.recoveries), cause);
        }
    }

    Context(Control control, long id) {
        this.control = control;
        this.id = id;
    }

    /** The next creating call. If a member has failed, it is aborted from the start. */
    public CallContext open() {
        while (!unconfirmed.isEmpty() && unconfirmed.element() <= confirmed) {
            unconfirmed.remove();
        }
        checkState(
                unconfirmed.size() < MOST_UNCONFIRMED,
                "this rank is %s plans, windows and communicators ahead of another member, which is the limit",
                MOST_UNCONFIRMED);
        unconfirmed.add(takeNumber());
        return openLate(creations - 1);
    }

    /** Notes that every member has made a call, and so all before it. */
    public void confirm(long number) {
        confirmed = Math.max(confirmed, number);
    }

    /** The number of the next call, which may do without a context. */
    public long takeNumber() {
        checkOpen();
        return creations++;
    }

    /** The context of a call that has taken its number and is not over. */
    public CallContext openLate(long number) {
        CallContext channel = channel(number);
        if (failure != null) {
            channel.limitTo(CallContext.ABORTED, failure);
        }
        return channel;
    }

    /** Whether a call that has just taken its number needs its context, since there is news for it. */
    public boolean hasNewsFor(long number) {
        return failure != null || !closures.isEmpty() || (number <= furthestNamed && channels.containsKey(number));
    }

    /** Hands the messages of an established context, from its first on, to those that take them. */
    public void attach(Participant.Calls collectives, Participant.Messages pointToPoint) {
        calls = collectives;
        messages = pointToPoint;
        takeEarly().forEach(this::onEnvelope);
    }

    void onEnvelope(Envelope envelope) {
        Participant recipient = envelope.collective ? calls : messages;
        if (closedBy != null) {
            envelope.refuse(closedBy);
        } else if (recipient != null) {
            recipient.onEnvelope(envelope);
        } else {
            early.add(envelope);
            envelope.keep(early::remove);
        }
    }

    private List<Envelope> takeEarly() {
        List<Envelope> taken = List.copyOf(early);
        early.clear();
        return taken;
    }

    private List<Participant> participants() {
        return calls == null || messages == null ? List.of() : List.of(calls, messages);
    }

    void tick() {
        participants().forEach(Participant::onTick);
        CallContext recovery = recoveries == 0 ? null : channels.get(-recoveries);
        if (recovery != null) {
            recovery.wake();
        }
    }

    /** Why a rank is gone, if it has failed or its program threw. */
    public @Nullable Failure crashOf(int worldRank) {
        return peers().crashOf(worldRank);
    }

    /** Sees that this rank and another watch each other. */
    public void greet(int worldRank) {
        peers().greet(worldRank);
    }

    /** Whether the others have given up on this rank. */
    public boolean isExpelled() {
        return peers().isExpelled();
    }

    /** Why a rank will send nothing more, if it has left or failed. */
    public @Nullable Failure departureOf(int worldRank) {
        return peers().absenceOf(worldRank);
    }

    /** The next call of some members that have a key in common. Its number is a hash, far below the recoveries. */
    public CallContext openNamed(long key) {
        checkOpen();
        return channel(Hashes.mix(key, namedCalls.merge(key, 1L, Long::sum)) | Long.MIN_VALUE | 1);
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
        takeEarly().forEach(envelope -> envelope.refuse(cause));
        control.unregister(id);
    }

    /** Gives up a reservation that no member will use. */
    public void release() {
        control.unregister(id);
    }

    public Group group() {
        return requireNonNull(group);
    }

    /** Something that depends only on the members, worked out once. Called under the lock. */
    public <T> T constant(Class<T> type, Supplier<T> maker) {
        return type.cast(constants.computeIfAbsent(type, _ -> maker.get()));
    }

    /** The same, if it has been worked out. */
    public <T> Optional<T> constantIfKnown(Class<T> type) {
        return Optional.ofNullable(type.cast(constants.get(type)));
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
        participants().forEach(participant -> participant.onScopeClosed(cause));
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

    /** Whether the user's buffers are the user's again. */
    public boolean isQuiet() {
        return allOwners(CallContext.Owner::isQuiet) && participants().stream().allMatch(Participant::isQuiet);
    }

    /** Whether all the work that still lives here passes a test. */
    boolean allOwners(Predicate<CallContext.Owner> test) {
        return owners().allMatch(test);
    }

    Stream<CallContext.Owner> owners() {
        return channels.values().stream().map(CallContext::owner).filter(Objects::nonNull);
    }

    public long id() {
        return id;
    }

    StandingAnswers standingAnswers() {
        return control.standingAnswers();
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
        if (isReached(number) || closedBy != null) {
            return find(number);
        }
        furthestNamed = Math.max(furthestNamed, number);
        return channel(number);
    }

    private @Nullable CallContext find(long number) {
        if (calls != null && !channels.containsKey(number)) {
            calls.onNamed(number);
        }
        return channels.get(number);
    }

    String status(long number, long replay) {
        if (number == MESSAGES) {
            return messages == null ? "has not finished making the communicator" : messages.status();
        }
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
        if (number == MESSAGES) {
            return closedBy == null && messages != null && messages.lacksCall();
        }
        CallContext.Owner owner = ownerOf(number);
        return closedBy == null && (owner == null ? !isReached(number) : owner.lacksCall(replay));
    }

    @Nullable
    Failure absenceOf(int worldRank, long number) {
        Failure closure = closureBefore(worldRank, number);
        return closure != null ? closure : peers().absenceOf(worldRank);
    }

    /** Why a rank will never make a call, if it has closed the communicator before it. */
    @Nullable
    Failure closureBefore(int worldRank, long number) {
        Closure closure = closures.isEmpty() ? null : closures.get(worldRank);
        return closure != null && (number < -closure.recoveries || number >= closure.firstUnmade)
                ? closure.cause
                : null;
    }

    void onClosed(int worldRank, WireReader message) {
        // The communicators of one split share an id, and a rank that gives the split up tells all of the parent.
        if (group != null && !group.contains(worldRank)) {
            return;
        }
        closures.merge(
                worldRank, new Closure(message.getLong(), message.getLong(), Failure.read(message)), Closure::and);
        List.copyOf(channels.values()).forEach(CallContext::wake);
        participants().forEach(participant -> participant.onMemberChanged(worldRank));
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
        participants().forEach(participant -> participant.onMemberChanged(worldRank));
    }

    void forget(CallContext channel) {
        channels.remove(channel.number());
        unregisterIfSpent();
    }

    private void tellClosed(int worldRank, @Nullable Failure cause) {
        control.tellClosed(worldRank, id, creations, recoveries, requireNonNull(cause));
    }

    private CallContext.@Nullable Owner ownerOf(long number) {
        CallContext channel = find(number);
        return channel == null ? null : channel.owner();
    }

    public boolean isAborted(long number) {
        CallContext channel = channels.get(number);
        return channel != null && channel.isAborted();
    }

    /** Whether this rank has made a call. */
    public boolean isReached(long number) {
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

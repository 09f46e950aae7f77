package dev.reprise.internal.control;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.msg.Requests;
import dev.reprise.internal.wire.Failure;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one creating call: a plan, a window, a communicator or a one-shot collective. It is addressed by its
 * context's id and the call's number there, which is never reused, so concurrent calls cannot interact. Ranks are
 * members' ranks here.
 *
 * <p>Work that cannot go on is <em>ended</em>: the rank tells its neighbours and partners, who end too and tell theirs.
 */
public final class CallContext {
    /** As a limit: not even the setup finishes. */
    public static final long ABORTED = -1;

    private final Context context;
    private final long number;
    private final Map<Long, WireReader> unread = new HashMap<>(4);
    private @Nullable Owner owner;
    private @Nullable Failure cause;
    private long limit = Long.MAX_VALUE;
    private @Nullable Set<Integer> endedPeers;
    private int awaited = Hypercube.NOBODY;
    private boolean optional;

    /** The work that a channel belongs to. */
    public interface Owner {
        /** A message has come, or a member has ended, left or failed. */
        void onEvent();

        /** One of a peer's {@link Requests}. It is called from inside a transport, and the frame is gone on return. */
        default void onRequest(long frame) {}

        /** Its communicator is closing. */
        void onScopeClosed(Failure cause);

        /** Whether the user's buffers are the user's again. */
        default boolean isQuiet() {
            return true;
        }

        /** Whether all that it sent has landed, so that this rank may leave the job. */
        default boolean isDrained() {
            return true;
        }

        /** The transports are closed: frees what is still held for peers. */
        default void dispose() {}

        /** For a peer's stall report, to follow "rank 2 ". */
        String status(long replay);

        /** Whether a peer that waits for this rank, in that replay, will get nothing until the program calls again. */
        default boolean lacksCall(long replay) {
            return false;
        }
    }

    CallContext(Context context, long number) {
        this.context = context;
        this.number = number;
    }

    public Context context() {
        return context;
    }

    public Group group() {
        return context.group();
    }

    /** Which of its context's creating calls this is. */
    public long number() {
        return number;
    }

    /** Events before this call are not repeated: the owner looks for itself. */
    public void setOwner(Owner owner) {
        this.owner = owner;
    }

    /** Whether members may finish the call, and even leave the job, without a word on this context. */
    public void setOptional(boolean value) {
        optional = value;
    }

    /** A message to fill in and {@link #send}. */
    public WireWriter message(int tag) {
        return MessageType.STEP.begin().putLong(context.id()).putLong(number).putInt(tag);
    }

    /** Frames to a member, which go by the way of the data. They are dropped unless its call has an owner. */
    public Requests requestsTo(int peer) {
        return context.peers().requests(group().worldRank(peer), context.id(), number);
    }

    public void send(int peer, WireWriter message) {
        context.peers().send(group().worldRank(peer), message);
    }

    /** The peer's message, or null. If it can never come, the work is {@linkplain #isAborted aborted}. */
    public @Nullable WireReader take(int peer, int tag) {
        WireReader message = takeIfSent(peer, tag);
        awaited = message == null ? peer : Hypercube.NOBODY;
        Failure absence = message == null ? absenceOf(peer) : null;
        if (absence != null) {
            limitTo(ABORTED, absence);
        }
        return message;
    }

    /** The peer's message, or null, for work that outlasts its peers. */
    @CanIgnoreReturnValue
    public @Nullable WireReader takeIfSent(int peer, int tag) {
        return unread.remove(key(group().worldRank(peer), tag));
    }

    /** Whether the peer's message is here. It stays here. */
    public boolean hasReceived(int peer, int tag) {
        return unread.containsKey(key(group().worldRank(peer), tag));
    }

    /** The member whose message the last {@link #take} missed, if any. */
    public int[] awaited() {
        return awaited == Hypercube.NOBODY ? new int[0] : new int[] {awaited};
    }

    /**
     * Why a member will send nothing more here, if it has left, failed, or closed the communicator before this call.
     */
    public @Nullable Failure absenceOf(int peer) {
        int worldRank = group().worldRank(peer);
        return optional ? context.closureBefore(worldRank, number) : context.absenceOf(worldRank, number);
    }

    /** Whether a member has left or is gone, so that it can no longer touch this rank's memory. */
    public boolean hasLostAccess(int peer) {
        return context.peers().hasLostAccess(group().worldRank(peer));
    }

    /** Whether this rank and a member have exchanged any message. */
    public boolean isAcquaintedWith(int peer) {
        return context.peers().isWatched(group().worldRank(peer));
    }

    /** Whether any member has ended the work. */
    public boolean isLimited() {
        return limit != Long.MAX_VALUE;
    }

    /** Whether a member has said, itself, that it has ended. */
    public boolean hasEnded(int peer) {
        return endedPeers != null && endedPeers.contains(group().worldRank(peer));
    }

    /**
     * Whether a member has said that it takes no part: it has left, broken down, closed the communicator, or ended this
     * call.
     */
    public boolean hasWithdrawn(int peer) {
        int worldRank = group().worldRank(peer);
        return hasEnded(peer)
                || context.closureBefore(worldRank, number) != null
                || context.peers().hasSaidItsLastWord(worldRank);
    }

    /** How many replays can still finish on every rank. */
    public long limit() {
        return limit;
    }

    public boolean isAborted() {
        return limit == ABORTED;
    }

    /** The reason for the {@link #limit}; only once there is one. */
    public Failure cause() {
        return requireNonNull(cause);
    }

    /** Notes that no more than so many replays can finish. Among equal limits the first cause stands. */
    public void limitTo(long replays, Failure reason) {
        if (replays < limit) {
            limit = replays;
            cause = reason;
        }
    }

    /** Passes the limit and its cause on, to the hypercube and to the partners that may be waiting for this rank. */
    public void announceEnd(int... partners) {
        announceEnd(partners, false);
    }

    /**
     * The same, for partners that must let go of this rank's memory. One that is through with the call says so with
     * {@link Tags#RELEASED}.
     */
    public void announceEndAndRecall(int[] partners) {
        announceEnd(partners, true);
    }

    private void announceEnd(int[] partners, boolean recalls) {
        for (int peer : group().hypercube().neighbours) {
            if (!Ints.contains(partners, peer)) {
                send(peer, endNotice(false));
            }
        }
        WireWriter notice = endNotice(recalls);
        for (int peer : partners) {
            send(peer, notice);
        }
    }

    private WireWriter endNotice(boolean recalls) {
        return cause().write(MessageType.ENDED
                .begin()
                .putLong(context.id())
                .putLong(number)
                .putBoolean(recalls)
                .putLong(limit));
    }

    /**
     * Sends a message to some members, to those whose messages lie here, and to any that writes after the {@link
     * #close}.
     */
    public void answerFromNowOn(int tag, WireWriter answer, int[] members) {
        IntStream.concat(Arrays.stream(members).map(group()::worldRank), senders())
                .distinct()
                .forEach(worldRank -> context.peers().send(worldRank, answer));
        context.standingAnswers().add(context.id(), number, new StandingAnswers.Answer(tag, answer));
    }

    /** The members with which this rank agrees. */
    public int[] neighbours() {
        return group().hypercube().neighbours.clone();
    }

    /** Later messages are dropped. */
    public void close() {
        owner = null;
        context.forget(this);
    }

    @Nullable
    Owner owner() {
        return owner;
    }

    /** The world ranks whose messages lie here. */
    IntStream senders() {
        return unread.keySet().stream().mapToInt(Long::intValue);
    }

    void onStep(int worldRank, WireReader message) {
        unread.put(key(worldRank, message.getInt()), message);
        wake();
    }

    void onEnded(int worldRank, WireReader message) {
        if (endedPeers == null) {
            endedPeers = new HashSet<>();
        }
        endedPeers.add(worldRank);
        message.getBoolean(); // A call that is not over lets go in its own time.
        limitTo(message.getLong(), Failure.read(message));
        wake();
    }

    void wake() {
        if (owner != null) {
            owner.onEvent();
        }
    }

    /** Spread so that the two halves do not cancel in {@link Long#hashCode}. */
    private static long key(int worldRank, int tag) {
        return (long) Integer.rotateLeft(tag, 16) << 32 | worldRank;
    }
}

package dev.reprise.api;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An ordered group of ranks. All members make its creating and one-shot calls in one order; plans may be started in any
 * order. Not for outside implementation.
 *
 * <p>Each call that creates a communicator or a window has two forms. The one that begins with {@code i} never waits
 * for a peer, and the other awaits it. Members may use different forms.
 */
public interface Communicator extends Messaging, AutoCloseable {
    /** As a source: whichever rank's message comes first. */
    int ANY_SOURCE = -1;

    /** As the tag of a receive: any. */
    int ANY_TAG = -1;

    /** As a peer: nobody, as past the edge of a grid. Nothing moves. */
    int NO_RANK = -2;

    /** As the color of a split: leaves this rank out. */
    int NO_COLOR = Integer.MIN_VALUE;

    /** {@return this member's number, from 0} */
    int rank();

    /** {@return the number of members} */
    int size();

    /**
     * {@return a member's number in the world communicator}
     *
     * @param rank its number in this one
     */
    int worldRank(int rank);

    /**
     * {@return zeroed memory that peers can reach directly} It is good for any communicator, and is freed once it is
     * unreachable, or with the arena given to {@code Reprise.join} if there was one.
     *
     * @param type the type of its elements
     * @param count how many
     */
    MemorySegment allocate(Datatype type, long count);

    /**
     * {@return zeroed memory that peers can reach directly} It is good for any communicator.
     *
     * @param type the type of its elements
     * @param count how many
     * @param arena frees it on closing
     */
    MemorySegment allocate(Datatype type, long count, Arena arena);

    /**
     * {@return a plan whose setup is under way} Never waits for a peer, and reads no buffer.
     *
     * @param collective what to replay
     * @throws IllegalArgumentException if this rank's arguments break a rule; the peers' plans then fail too
     */
    Plan init(Collective collective);

    /**
     * Runs a collective once, and waits for it.
     *
     * @param collective what to run
     */
    void run(Collective collective);

    /**
     * {@return one run of a collective, under way}
     *
     * @param collective what to run
     */
    Request<Void> irun(Collective collective);

    /**
     * {@return all ranks' values, combined}
     *
     * @param value this rank's
     * @param op how to combine them
     */
    double allreduce(double value, Op op);

    /**
     * {@return all ranks' values, combined}
     *
     * @param value this rank's
     * @param op how to combine them
     */
    long allreduce(long value, Op op);

    /**
     * {@return the sum of all ranks' values, correctly rounded} It is the same for any number of ranks, and any
     * division of the values among them.
     *
     * @param doubles this rank's values
     */
    default double exactSum(MemorySegment doubles) {
        return exactSum(new ExactSum().add(doubles));
    }

    /**
     * {@return the sum of all ranks' terms, correctly rounded}
     *
     * @param terms this rank's, which stay as they are
     */
    default double exactSum(ExactSum terms) {
        ExactSum all = new ExactSum();
        run(Collective.allreduce(terms.words(), all.words(), Op.SUM).withName("exactSum"));
        return all.value();
    }

    /** Waits until every member has called this. */
    void barrier();

    /**
     * {@return what all ranks sent to this one} An alltoallv whose receivers do not know the counts. To shuffle
     * objects, use {@link Values#shuffle}.
     *
     * @param send what this rank gives; whatever lies outside the blocks is not sent
     * @param sent where the block for each rank lies in {@code send}, counted in elements of {@code type}
     * @param type the type of its elements
     */
    Shuffled shuffle(MemorySegment send, Blocks sent, Datatype type);

    /**
     * {@return this communicator's messages and collectives for objects} It is cheap, and involves no peer.
     *
     * @param <T> the type of the objects
     * @param codec turns them into bytes and back
     */
    default <T> Values<T> values(Codec<T> codec) {
        return new Values<>(this, codec);
    }

    /** {@return a new communicator with the same members} */
    default Communicator dup() {
        return idup().await();
    }

    /** {@return a {@link #dup} under way} */
    Request<Communicator> idup();

    /**
     * {@return a new communicator of the members that give the same color, or null for {@link #NO_COLOR}}
     *
     * @param color 0 or more, or {@link #NO_COLOR}
     * @param key orders the new ranks; equal keys keep their order
     */
    default @Nullable Communicator split(int color, int key) {
        return isplit(color, key).await();
    }

    /**
     * {@return a {@link #split} under way}
     *
     * @param color 0 or more; or {@link #NO_COLOR}, and then the request yields null
     * @param key orders the new ranks; equal keys keep their order
     */
    Request<@Nullable Communicator> isplit(int color, int key);

    /**
     * {@return a new communicator of the members on this rank's host}
     *
     * @param key orders the new ranks; equal keys keep their order
     */
    default Communicator splitByHost(int key) {
        return isplitByHost(key).await();
    }

    /**
     * {@return a {@link #splitByHost} under way}
     *
     * @param key orders the new ranks; equal keys keep their order
     */
    Request<Communicator> isplitByHost(int key);

    /**
     * {@return a new communicator of some members, which they alone ask for} It has no place in the order of the other
     * calls.
     *
     * @param members their ranks here, in their new order; this rank is among them
     * @param tag tells apart calls with the same members that different threads make
     */
    default Communicator subgroup(int[] members, int tag) {
        return isubgroup(members, tag).await();
    }

    /**
     * {@return a {@link #subgroup} under way}
     *
     * @param members their ranks here, in their new order; this rank is among them
     * @param tag tells apart calls with the same members that different threads make
     */
    Request<Communicator> isubgroup(int[] members, int tag);

    /**
     * {@return a new communicator of the members that have neither failed nor left, in their order} All survivors call
     * this, whatever other calls each has made, and all get the same members.
     *
     * <p>If the network is cut, only one side goes on. It needs more than half of the members that are not known to
     * have ended, or half with the lowest of them. On any other side this throws a {@link RepriseException}.
     */
    default Communicator shrink() {
        return ishrink().await();
    }

    /** {@return a {@link #shrink} under way} */
    Request<Communicator> ishrink();

    /**
     * {@return what {@link #shrink} does, however few members are left} After a cut in the network, every side goes on
     * as a job of its own.
     */
    default Communicator shrinkWithoutQuorum() {
        return ishrinkWithoutQuorum().await();
    }

    /** {@return a {@link #shrinkWithoutQuorum} under way} */
    Request<Communicator> ishrinkWithoutQuorum();

    /** {@return a window over the same members, with nothing attached} */
    default Window createWindow() {
        return icreateWindow().await();
    }

    /** {@return a {@link #createWindow} under way} */
    Request<Window> icreateWindow();

    /** {@return this rank's counts of traffic, memory and transfers, by name, over all its communicators} */
    Map<String, Long> counters();

    /** Closes its plans and windows and cancels what is pending on it. Communicators made from it go on. */
    @Override
    void close();
}

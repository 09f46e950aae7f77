package dev.reprise.api;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A collective that is prepared once and replayed many times. One thread drives it at a time; any thread may cancel or
 * close it. Not for outside implementation.
 */
public interface Plan extends AutoCloseable {
    /** {@return the setup, which is done once every rank has compiled the plan} Nobody has to wait for it. */
    Request<Void> setup();

    /**
     * Begins a replay, which reads the buffers from now on. If setup has not finished, the replay follows it.
     *
     * @throws IllegalStateException if the last start has not been awaited, or the plan or a buffer is closed
     */
    void start();

    /**
     * {@return whether the replay is over} Throws what {@link #await()} would, if it failed.
     *
     * @throws IllegalStateException if the plan has never been started
     */
    boolean test();

    /**
     * Waits until the result is whole and no peer touches this rank's buffers. A failure, too, is thrown only once the
     * buffers are left alone. An interrupt cancels the plan, and the thread keeps its flag.
     *
     * @throws IllegalStateException if the plan has never been started
     */
    void await();

    /**
     * Waits like {@link #await()}, for a limited time.
     *
     * @param limit how long to wait
     * @throws DeadlineException at the limit; the replay stays active
     */
    void await(Duration limit);

    /** Starts a replay and waits for it. */
    default void run() {
        start();
        await();
    }

    /**
     * Starts each plan. If one has failed, it cancels the others as {@link #awaitAll(Plan...)} does.
     *
     * @param plans the plans, in any order
     */
    static void startAll(Plan... plans) {
        eachOrNone(plans, Plan::start);
    }

    /**
     * Does what {@link #startAll(Plan...)} does.
     *
     * @param plans the plans, in any order
     */
    static void startAll(List<? extends Plan> plans) {
        startAll(plans.toArray(Plan[]::new));
    }

    /**
     * Waits for each plan. At the first failure it cancels the others, and throws once none writes its buffers. To wait
     * for those could hang, since a peer that met the failure may never start them.
     *
     * @param plans the plans, in any order
     */
    static void awaitAll(Plan... plans) {
        eachOrNone(plans, Plan::await);
    }

    /**
     * Does what {@link #awaitAll(Plan...)} does.
     *
     * @param plans the plans, in any order
     */
    static void awaitAll(List<? extends Plan> plans) {
        awaitAll(plans.toArray(Plan[]::new));
    }

    private static void eachOrNone(Plan[] plans, Consumer<Plan> step) {
        try {
            for (Plan plan : plans) {
                step.accept(plan);
            }
        } catch (RepriseException e) {
            Request.awaitAll(Stream.of(plans).map(Plan::cancel).toList());
            throw e;
        }
    }

    /**
     * Ends the plan on every rank. Replays that this rank has completed still finish on the others.
     *
     * @return done when no peer will write this rank's buffers again
     */
    @CanIgnoreReturnValue
    Request<Void> cancel();

    /**
     * {@return the algorithm and why, the sync mode, the transport for each peer, and the RMA schedule} Waits for
     * setup.
     */
    String explain();

    /** Frees the plan. An idle one closes at once; an active one is cancelled first. Closing twice does nothing. */
    @Override
    void close();
}

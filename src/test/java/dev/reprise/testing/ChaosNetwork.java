package dev.reprise.testing;

import static com.google.common.base.Preconditions.checkState;

import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Transport;
import dev.reprise.internal.transport.TransportContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;

/**
 * A network for ranks that are threads of one JVM, as unkind as the {@link Endpoint} contract allows. From its seed it
 * delays, refuses, tears and reorders. An access that would corrupt memory on a real fabric is left out, and recorded
 * among the {@link #violations}.
 *
 * <p>Any thread may call it. Its monitor guards all of its transports.
 */
public final class ChaosNetwork {
    /** Where an operation can be held. */
    public enum Stage {
        /** Accepted, and still at its origin: it can be withdrawn. */
        QUEUED,
        /** On the wire, with nothing more arriving: it must drain, or its peer be severed. */
        IN_FLIGHT
    }

    /** What an endpoint can be asked for. */
    public enum Kind {
        PUT,
        PUT_SIGNAL,
        SIGNAL,
        GET,
        FLUSH,
        MESSAGE
    }

    private record Hold(Stage stage, IntPredicate origin, IntPredicate target) {}

    private final long seed;
    private final Map<Integer, ChaosTransport> transports = new HashMap<>();
    private final List<Hold> holds = new ArrayList<>();
    private final List<String> violations = new ArrayList<>();
    private final long[] accepted = new long[Kind.values().length];

    public ChaosNetwork(long seed) {
        this.seed = seed;
    }

    /** The transport of one rank. A network serves one job. */
    public synchronized ChaosTransport open(TransportContext context) {
        checkState(!transports.containsKey(context.rank()), "rank %s is already on this network", context.rank());
        ChaosTransport transport =
                new ChaosTransport(this, context, new SplittableRandom(seed * 1009 + context.rank()));
        transports.put(context.rank(), transport);
        return transport;
    }

    /** Stops every operation at a stage, until {@link #release}. */
    public synchronized void hold(Stage stage) {
        holds.add(new Hold(stage, _ -> true, _ -> true));
    }

    /** Stops the operations that a rank makes, its gets included. */
    public synchronized void holdFrom(int rank, Stage stage) {
        holds.add(new Hold(stage, origin -> origin == rank, _ -> true));
    }

    /** Stops the operations whose target is a rank, gets from it included. */
    public synchronized void holdTo(int rank, Stage stage) {
        holds.add(new Hold(stage, _ -> true, target -> target == rank));
    }

    /** Ends every hold. */
    public synchronized void release() {
        holds.clear();
    }

    /** How many operations are at a stage now, held or not. */
    public synchronized long pending(Stage stage) {
        return transports.values().stream()
                .mapToLong(rank -> rank.pending(stage))
                .sum();
    }

    /** How often {@link Transport#query} has been called, on all ranks. */
    public synchronized long queries() {
        return transports.values().stream().mapToLong(ChaosTransport::queries).sum();
    }

    public synchronized long queries(int rank) {
        return transports.containsKey(rank) ? transports.get(rank).queries() : 0;
    }

    /** How many operations have been accepted, on all ranks. */
    public synchronized long operations() {
        return Arrays.stream(accepted).sum();
    }

    public synchronized long operations(Kind kind) {
        return accepted[kind.ordinal()];
    }

    /** How many registrations are open, on all ranks. */
    public synchronized long registrations() {
        return transports.values().stream()
                .mapToLong(ChaosTransport::registrations)
                .sum();
    }

    /** What the transports' users have done against the contract, in order. */
    public synchronized List<String> violations() {
        return List.copyOf(violations);
    }

    ChaosTransport transportOf(int rank) {
        return transports.get(rank);
    }

    boolean isHeld(Stage stage, int origin, int target) {
        for (Hold hold : holds) {
            if (hold.stage == stage && hold.origin.test(origin) && hold.target.test(target)) {
                return true;
            }
        }
        return false;
    }

    void count(Kind kind) {
        accepted[kind.ordinal()]++;
    }

    void violate(String what) {
        violations.add(what + " (seed " + seed + ")");
    }
}

package dev.reprise.internal.coll;

import dev.reprise.api.Collective;
import dev.reprise.api.Op;
import dev.reprise.internal.algorithm.Catalog;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.msg.Send;
import dev.reprise.internal.plan.CollectiveArgs;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.internal.schedule.Draft;
import dev.reprise.internal.schedule.MessageLowering;
import dev.reprise.internal.schedule.MessageSchedule;
import dev.reprise.internal.schedule.Shape;
import dev.reprise.spi.Algorithm;
import dev.reprise.spi.Topology;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a one-shot call runs over messages or as a plan, and compiles it. All ranks with the same signature
 * must decide alike, and know nothing else of each other: not whether they work in place, nor their buffers or counts.
 */
final class RunCompiler {
    /** Above this a plan may cut a reduction into slices, which can change the order of its operands. */
    private static final long MOST_UNSLICED_BYTES = 512 << 10;

    /** Up to here, an allreduce of two ranks is best sent in one piece, even if that must be copied. */
    private static final long MOST_UNHALVED_BYTES = 16 << 10;

    /** From here on, as in the shipped rules, two ranks gain more by reading less than they lose by a second round. */
    private static final long LEAST_UNCACHED_BYTES = 4 << 20;

    /** In place, an alltoall over messages copies all that it sends. A plan needs only slots. */
    private static final long MOST_COPIED_BYTES = 16 << 20;

    private final Catalog catalog;
    private final Group group;
    private final Topology topology;

    RunCompiler(Catalog catalog, Group group, Topology topology) {
        this.catalog = catalog;
        this.group = group;
        this.topology = topology;
    }

    /** Null if the call is to be a plan. */
    @Nullable
    MessageSchedule compile(CollectiveArgs call) {
        if (call.needsPlan() || call.unitBytes() > Send.AT_ONCE_BYTES) {
            return null;
        }
        return call.layout().pairCheck() == null ? compileRegular(call) : compileVector(call);
    }

    private @Nullable MessageSchedule compileRegular(CollectiveArgs call) {
        long bytes = call.layout().blockBytes();
        Collective collective = call.collective();
        if (collective.kind() == Collective.Kind.ALLTOALL && bytes > MOST_COPIED_BYTES / group.size()) {
            return null;
        }
        if (collective.kind() == Collective.Kind.ALLREDUCE
                && group.size() == 2
                && bytes > MOST_UNHALVED_BYTES
                && !asksForAlgorithm(collective)
                && catalog.usesShippedRules(collective.kind())) {
            // A half that has to be copied to the peer may as well spare it the work.
            boolean copied = !topology.isMapped() || !collective.send().isNative();
            boolean reduced = copied || call.shape().inPlaceShift().isPresent() || bytes >= LEAST_UNCACHED_BYTES;
            return MessageLowering.ofPair(group.rank(), bytes, call.unitBytes(), reduced);
        }
        Algorithm algorithm = select(call, bytes);
        if (algorithm == null || (bytes > MOST_UNSLICED_BYTES && needsSlices(call, algorithm))) {
            return null;
        }
        Shape shape = call.shape();
        Map<Integer, Shape> hostShapes = new HashMap<>();
        if (algorithm.readsHostBlocks()) {
            topology.ranksOn(topology.hostOf(group.rank())).forEach(neighbour -> hostShapes.put(neighbour, shape));
        }
        AgreedFacts facts = facts(call, bytes, true, false);
        return MessageLowering.of(
                Draft.write(algorithm, facts, shape, hostShapes).logical(), facts, Send.AT_ONCE_BYTES);
    }

    private @Nullable MessageSchedule compileVector(CollectiveArgs call) {
        Collective collective = call.collective();
        Collective.Kind kind = collective.kind();
        if (asksForAlgorithm(collective)) {
            return null;
        }
        // Rules may depend on the largest block, which no rank knows. Where the order matters, a plan must find out.
        if (!isOrderFree(collective)
                && !(catalog.usesShippedRules(kind)
                        && foldsInRankOrder(select(call, 0))
                        && foldsInRankOrder(select(call, Long.MAX_VALUE)))) {
            return null;
        }
        boolean snapshot = call.shape().inPlaceShift().isPresent()
                && (kind == Collective.Kind.ALLTOALLV || kind == Collective.Kind.REDUCE_SCATTERV);
        return MessageLowering.ofBlocks(kind, group.rank(), group.size(), collective.root(), snapshot);
    }

    /** A built-in algorithm that gives the bits of any plan of this call, if there is one. */
    private @Nullable Algorithm select(CollectiveArgs call, long bytes) {
        Set<Algorithm> candidates = new LinkedHashSet<>();
        try {
            for (boolean inPlace : List.of(true, false)) {
                for (boolean allocated : List.of(false, true)) {
                    candidates.add(
                            call.select(facts(call, bytes, inPlace, allocated)).algorithm());
                }
            }
        } catch (IllegalArgumentException doesNotApply) {
            // To the real buffers it may. If not, the plan says so on every rank.
            return null;
        }
        boolean alike = candidates.size() == 1 || isOrderFree(call.collective());
        return alike && candidates.stream().allMatch(Catalog::isBuiltIn)
                ? candidates.iterator().next()
                : null;
    }

    /** Whether a large call needs a plan, for its bounded scratch or for the same bits. */
    private boolean needsSlices(CollectiveArgs call, Algorithm algorithm) {
        Collective collective = call.collective();
        boolean elementwise = collective.op().isPresent() && collective.kind() != Collective.Kind.REDUCE_SCATTER;
        return elementwise
                && !foldsInRankOrder(algorithm)
                && !(algorithm.name().equals("ring") && isOrderFree(collective));
    }

    private static boolean asksForAlgorithm(Collective collective) {
        return collective.algorithm().isPresent() || collective.schedule().isPresent();
    }

    private static boolean foldsInRankOrder(@Nullable Algorithm algorithm) {
        return algorithm != null
                && (algorithm.name().equals("direct") || algorithm.name().equals("two-shot"));
    }

    /** Whether every algorithm gives the same bits. */
    private boolean isOrderFree(Collective collective) {
        Op op = collective.op().orElse(null);
        return op == null
                || group.size() <= 2
                || (op.combiner().isEmpty() && collective.type().isIntegral());
    }

    private AgreedFacts facts(CollectiveArgs call, long bytes, boolean inPlace, boolean allocated) {
        Collective collective = call.collective();
        return new AgreedFacts(
                collective.kind(),
                bytes,
                call.unitBytes(),
                collective.op().map(Op::isCommutative).orElse(true),
                collective.root(),
                inPlace,
                allocated,
                topology);
    }
}

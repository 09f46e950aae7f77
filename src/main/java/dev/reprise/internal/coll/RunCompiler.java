package dev.reprise.internal.coll;

import dev.reprise.api.Collective;
import dev.reprise.api.Op;
import dev.reprise.internal.algorithm.Catalog;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.datatype.Arithmetic;
import dev.reprise.internal.msg.Send;
import dev.reprise.internal.plan.CollectiveArgs;
import dev.reprise.internal.plan.EdgeArgs;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.internal.schedule.Compiler;
import dev.reprise.internal.schedule.Draft;
import dev.reprise.internal.schedule.Limits;
import dev.reprise.internal.schedule.LogicalSchedule;
import dev.reprise.internal.schedule.MessageLowering;
import dev.reprise.internal.schedule.MessageSchedule;
import dev.reprise.internal.schedule.ResourceNeeds;
import dev.reprise.internal.schedule.Shape;
import dev.reprise.internal.schedule.Shapes;
import dev.reprise.spi.Algorithm;
import dev.reprise.spi.Topology;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a one-shot call runs over messages or as a plan, and compiles it. All ranks with the same signature
 * must decide alike, and know nothing else of each other: not whether they work in place, nor their buffers or counts.
 */
final class RunCompiler {
    /**
     * In place, an alltoall over messages copies all that it sends, and a reduce-scatter keeps a block's wide sums. A
     * plan needs only slots.
     */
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
        if (call.needsPlan() || call.unitBytes() > Send.EAGER_BYTES) {
            return null;
        }
        EdgeArgs edges = call.edges();
        if (edges != null) {
            return compileExchange(edges);
        }
        return call.layout().pairCheck() == null ? compileRegular(call) : compileVector(call);
    }

    /** If this rank's edges to itself do not pair up, a plan's setup names them, and the peers' calls join it. */
    private @Nullable MessageSchedule compileExchange(EdgeArgs edges) {
        return bytesToSelf(edges.sends()).equals(bytesToSelf(edges.receives()))
                ? MessageLowering.ofEdges(
                        group.rank(), topology, peersOf(edges.sends()), peersOf(edges.receives()), edges.combines())
                : null;
    }

    private List<Long> bytesToSelf(List<EdgeArgs.FlatEdge> edges) {
        return edges.stream()
                .filter(edge -> edge.peer() == group.rank())
                .map(edge -> edge.map().bytes())
                .toList();
    }

    private static int[] peersOf(List<EdgeArgs.FlatEdge> edges) {
        return edges.stream().mapToInt(EdgeArgs.FlatEdge::peer).toArray();
    }

    private @Nullable MessageSchedule compileRegular(CollectiveArgs call) {
        long bytes = call.blockBytes();
        Collective collective = call.collective();
        if (collective.kind() == Collective.Kind.ALLTOALL && bytes > MOST_COPIED_BYTES / group.size()) {
            return null;
        }
        long sumBytes = sumBytesOf(call);
        if (collective.kind() == Collective.Kind.REDUCE_SCATTER && sumBytes > MOST_COPIED_BYTES) {
            return null;
        }
        Algorithm algorithm = select(call, bytes);
        if (algorithm == null) {
            return null;
        }

        Shape shape = call.shape();
        Map<Integer, Shape> hostShapes = new HashMap<>();
        if (algorithm.readsHostBlocks()) {
            topology.ranksOn(topology.hostOf(group.rank())).forEach(neighbour -> hostShapes.put(neighbour, shape));
        }
        AgreedFacts facts = facts(call, bytes, true, false);
        Draft draft = Draft.write(algorithm, facts, shape, hostShapes);
        List<LogicalSchedule> slices = Draft.maySlice(facts, Limits.DEFAULT)
                ? draft.slices(demandOfAll(algorithm, facts, shape).merge(new ResourceNeeds(0, sumBytes, 0, 0)))
                : List.of(draft.logical());
        return MessageLowering.of(slices, facts, Send.EAGER_BYTES);
    }

    /**
     * The scratch for a wide sum, which a call keeps for a whole fold and a plan only for a fragment. Slicing the call
     * to bound it changes no bit, since each such sum is made in rank order.
     */
    private long sumBytesOf(CollectiveArgs call) {
        Arithmetic arithmetic = call.arithmetic();
        boolean inParts = call.collective().kind() == Collective.Kind.ALLREDUCE && !asksForAlgorithm(call.collective());
        return arithmetic == null ? 0 : arithmetic.sumBytes(call.blockBytes() / (inParts ? group.size() : 1));
    }

    /** What the ranks of a plan would agree on. It depends on nothing that this rank does not know. */
    private ResourceNeeds demandOfAll(Algorithm algorithm, AgreedFacts facts, Shape own) {
        List<Shape> shapes = IntStream.range(0, group.size())
                .mapToObj(rank -> Shapes.regular(
                        facts.kind(), rank, group.size(), facts.bytes(), own.elementBytes(), facts.root(), false, true))
                .map(shape -> own.input().form() == Shape.Form.CONVERTED ? shape.convertingInput() : shape)
                .toList();
        return Compiler.draftAll(algorithm, facts, shapes, Limits.DEFAULT).stream()
                .map(Draft::demand)
                .reduce(ResourceNeeds::merge)
                .orElseThrow();
    }

    private @Nullable MessageSchedule compileVector(CollectiveArgs call) {
        Collective collective = call.collective();
        Collective.Kind kind = collective.kind();
        if (asksForAlgorithm(collective) || call.arithmetic() != null) {
            return null;
        }
        // Rules may depend on the largest block, which no rank knows. Where the order matters, a plan must find out.
        if (!isOrderFree(collective)
                && !(catalog.usesShippedRules(kind)
                        && Catalog.foldsInRankOrder(select(call, 0))
                        && Catalog.foldsInRankOrder(select(call, Long.MAX_VALUE)))) {
            return null;
        }
        boolean snapshot = call.shape().inPlaceShift().isPresent()
                && (kind == Collective.Kind.ALLTOALLV || kind == Collective.Kind.REDUCE_SCATTERV);
        return MessageLowering.ofBlocks(kind, group.rank(), topology, collective.root(), snapshot);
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

    private static boolean asksForAlgorithm(Collective collective) {
        return collective.algorithm().isPresent() || collective.schedule().isPresent();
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

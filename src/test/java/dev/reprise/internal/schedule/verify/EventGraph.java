package dev.reprise.internal.schedule.verify;

import com.google.common.graph.Traverser;
import dev.reprise.api.Collective.Kind;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.Lane;
import dev.reprise.internal.schedule.Phase;
import dev.reprise.internal.schedule.Place;
import dev.reprise.internal.schedule.RmaSchedule;
import dev.reprise.internal.schedule.Shape;
import dev.reprise.internal.schedule.Step;
import dev.reprise.internal.schedule.Step.Await;
import dev.reprise.internal.schedule.Step.Copy;
import dev.reprise.internal.schedule.Step.Put;
import dev.reprise.internal.schedule.Step.Reduce;
import dev.reprise.internal.schedule.Step.Signal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A second opinion that shares no code with the verifier. It unrolls more replays than that does into a graph of all
 * events, takes the transitive closure, and tries all pairs of accesses.
 */
final class EventGraph {
    private static final int REPLAYS = 6;

    private final List<Shape> shapes;
    private final List<List<Integer>> predecessors = new ArrayList<>();
    private final List<Touch> touches = new ArrayList<>();
    private final Map<Bytes, NavigableMap<Long, Integer>> raises = new HashMap<>();
    private final List<Wait> waits = new ArrayList<>();

    /** Two accesses, numbered in program order rank by rank, of which the first happens before the second. */
    record Ordering(int first, int second) {}

    private record Bytes(Area area, long from, long to) {}

    private record Touch(int node, Bytes bytes, boolean writes) {}

    private record Wait(int node, Bytes counter, long needed) {}

    private record Fragment(Lane lane, long number, long tick, long sliceOffset) {}

    private EventGraph(List<Shape> shapes) {
        this.shapes = shapes;
    }

    /**
     * Every order between conflicting accesses that holds in all runs. Together they decide what a schedule computes.
     */
    static Set<Ordering> orderedConflicts(Kind kind, List<Shape> shapes, List<RmaSchedule> schedules) {
        EventGraph graph = new EventGraph(shapes);
        schedules.forEach(schedule -> graph.unroll(schedule, kind == Kind.BARRIER));
        for (Wait wait : graph.waits) {
            graph.predecessors
                    .get(wait.node)
                    .add(graph.raises
                            .get(wait.counter)
                            .ceilingEntry(wait.needed)
                            .getValue());
        }
        return graph.orderedConflicts();
    }

    private Set<Ordering> orderedConflicts() {
        BitSet[] pasts = new BitSet[predecessors.size()];
        Arrays.setAll(pasts, _ -> new BitSet());
        List<Integer> nodes = IntStream.range(0, pasts.length).boxed().toList();
        for (int node : Traverser.<Integer>forGraph(predecessors::get).depthFirstPostOrder(nodes)) {
            for (int predecessor : predecessors.get(node)) {
                pasts[node].or(pasts[predecessor]);
                pasts[node].set(predecessor);
            }
        }
        Set<Ordering> orderings = new HashSet<>();
        Map<Area, List<Integer>> byArea = IntStream.range(0, touches.size())
                .boxed()
                .collect(Collectors.groupingBy(index -> touches.get(index).bytes.area));
        for (List<Integer> neighbours : byArea.values()) {
            for (int first : neighbours) {
                for (int second : neighbours) {
                    Touch a = touches.get(first);
                    Touch b = touches.get(second);
                    boolean overlap = Math.max(a.bytes.from, b.bytes.from) < Math.min(a.bytes.to, b.bytes.to);
                    if (overlap && (a.writes || b.writes) && pasts[b.node].get(a.node)) {
                        orderings.add(new Ordering(first, second));
                    }
                }
            }
        }
        return orderings;
    }

    private void unroll(RmaSchedule schedule, boolean barrier) {
        int last = user(schedule.rank(), barrier, node(List.of()));
        for (int replay = 0; replay < REPLAYS; replay++) {
            for (Phase phase : schedule.phases()) {
                for (long slice = 0; slice < phase.slices(); slice++) {
                    for (List<Lane> round : phase.rounds()) {
                        last = round(round, replay * phase.slices() + slice, slice * phase.strideBytes(), last);
                    }
                }
            }
            last = user(schedule.rank(), barrier, node(List.of(last)));
        }
    }

    /** The users of a barrier behave as if they all wrote one byte. */
    private int user(int rank, boolean barrier, int node) {
        Shape shape = shapes.get(rank);
        touch(node, bytes(Area.of(Area.Kind.INPUT, rank), 0, shape.input().bytes()), true);
        touch(node, bytes(Area.of(Area.Kind.OUTPUT, rank), 0, shape.output().bytes()), true);
        if (barrier) {
            touch(node, new Bytes(Area.of(Area.Kind.OUTPUT, 0), 0, 1), true);
        }
        return node;
    }

    private int round(List<Lane> lanes, long earlierPasses, long sliceOffset, int start) {
        List<Integer> ends = new ArrayList<>(List.of(start));
        for (Lane lane : lanes) {
            int last = start;
            for (long number = 0; number < lane.fragments(); number++) {
                Fragment fragment =
                        new Fragment(lane, number, earlierPasses * lane.fragments() + number + 1, sliceOffset);
                for (Step step : lane.steps()) {
                    last = node(List.of(last));
                    add(step, fragment, last);
                }
            }
            ends.add(last);
        }
        return node(ends);
    }

    private void add(Step step, Fragment at, int node) {
        switch (step) {
            case Await await
            when at.tick > await.lag() ->
                waits.add(new Wait(node, counter(await.counter(), at), at.tick - await.lag()));
            case Await _ -> {}
            case Signal signal -> {
                if (at.tick % signal.period() == 0) {
                    raise(counter(signal.counter(), at), at.tick, node);
                }
            }
            case Put put -> {
                int landing = node(List.of(node));
                touch(node, data(put.from(), at), false);
                touch(landing, data(put.to(), at), true);
                // As a write, the flag must stay in order with the next put's, which could otherwise overtake it.
                touch(landing, counter(put.counter(), at), true);
                raise(counter(put.counter(), at), at.tick, landing);
            }
            case Copy copy -> {
                touch(node, data(copy.from(), at), false);
                touch(node, data(copy.to(), at), true);
            }
            case Reduce reduce -> {
                touch(node, data(reduce.left(), at), false);
                touch(node, data(reduce.right(), at), false);
                touch(node, data(reduce.out(), at), true);
            }
        }
    }

    private int node(List<Integer> after) {
        predecessors.add(new ArrayList<>(after));
        return predecessors.size() - 1;
    }

    private void touch(int node, Bytes bytes, boolean writes) {
        touches.add(new Touch(node, bytes, writes));
    }

    private void raise(Bytes counter, long value, int node) {
        raises.computeIfAbsent(counter, _ -> new TreeMap<>()).putIfAbsent(value, node);
    }

    private Bytes counter(Place place, Fragment at) {
        return bytes(place.area(), offset(place, at), Long.BYTES);
    }

    private Bytes data(Place place, Fragment at) {
        long length = Math.min(at.lane.fragmentBytes(), at.lane.bytes() - at.number * at.lane.fragmentBytes());
        return bytes(place.area(), offset(place, at), length);
    }

    private Bytes bytes(Area area, long offset, long length) {
        OptionalLong shift = shapes.get(area.owner()).inPlaceShift();
        return area.kind() == Area.Kind.INPUT && shift.isPresent()
                ? bytes(Area.of(Area.Kind.OUTPUT, area.owner()), offset + shift.getAsLong(), length)
                : new Bytes(area, offset, offset + length);
    }

    private static long offset(Place place, Fragment at) {
        return place.offset()
                + (place.streams() ? at.number * at.lane.fragmentBytes() : 0)
                + ((at.tick + place.lead()) % place.slots()) * place.slotBytes()
                + (place.area().isUsers() ? at.sliceOffset : 0);
    }
}

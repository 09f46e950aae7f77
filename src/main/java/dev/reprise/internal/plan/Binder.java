package dev.reprise.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.reprise.internal.exposure.Attachment;
import dev.reprise.internal.exposure.DynamicWindow;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.plan.RemoteAction.Runs;
import dev.reprise.internal.plan.RemoteAction.Target;
import dev.reprise.internal.profile.Probe;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.Lane;
import dev.reprise.internal.schedule.Phase;
import dev.reprise.internal.schedule.Place;
import dev.reprise.internal.schedule.RmaSchedule;
import dev.reprise.internal.schedule.Step;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.transport.RemoteMemory;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns an RMA schedule into actions on real memory, endpoints and kernels. */
final class Binder {
    private final DynamicWindow window;
    private final CollectiveArgs call;
    private final PlanMemory own;
    private final @Nullable Probe stepProbe;
    private final @Nullable EdgeBinder edges;
    private final @Nullable PackedBinder packed;
    private final int rank;
    private final Map<Integer, PeerMemory> peers = new HashMap<>();

    /** Without a {@code stepProbe}, the actions hold no trace of tracing. */
    Binder(DynamicWindow window, CollectiveArgs call, PlanMemory own, @Nullable Probe stepProbe) {
        this.stepProbe = stepProbe;
        this.window = window;
        this.call = call;
        this.own = own;
        edges = own.edges();
        packed = own.packed();
        rank = window.routes().channel().group().rank();
    }

    Replay bind(RmaSchedule schedule, Map<Integer, byte[]> keys) {
        keys.forEach((peer, bytes) -> {
            PlanMemory.Keys theirs = PlanMemory.Keys.read(bytes);
            peers.put(peer, new PeerMemory(window.partner(peer), theirs));
            if (edges != null) {
                edges.takeKeys(peer, theirs.views());
            } else if (packed != null) {
                packed.takeKeys(peer, theirs.views());
            }
        });
        List<Replay.BoundRound> rounds = new ArrayList<>();
        for (Phase phase : schedule.phases()) {
            int count = phase.rounds().size();
            for (int number = 1; number <= count; number++) {
                Cursor[] lanes = bind(phase.rounds().get(number - 1));
                rounds.add(new Replay.BoundRound(lanes, number, count, phase.slices(), phase.strideBytes()));
            }
        }
        Replay.BoundRound finish = packed == null ? null : packed.finish();
        if (finish != null) {
            rounds.add(finish);
        }
        return new Replay(rounds, own.revokedAddress());
    }

    private Cursor[] bind(List<Lane> round) {
        List<BoundLane> lanes = round.stream().map(lane -> bind(lane, round)).toList();
        // Receives that combine wait for each other, so a pair could wait for itself.
        if (edges != null && !edges.combines()) {
            lanes = BoundLane.pairFaces(lanes);
        }
        Cursor[] cursors = new Cursor[lanes.size()];
        for (int i = 0; i < cursors.length; i++) {
            cursors[i] = new Cursor(lanes.get(i).lane(), lanes.get(i).actions());
            if (edges != null) {
                edges.onBound(lanes.get(i).lane(), cursors[i]);
            }
        }
        return cursors;
    }

    private BoundLane bind(Lane lane, List<Lane> round) {
        List<Action> actions = new ArrayList<>();
        for (Step step : lane.steps()) {
            switch (step) {
                case Step.Await(Place counter, long lag, Step.Role _) -> {
                    int writer = counter.area().peerOf(rank);
                    actions.add(new Action.Await(addressed(counter), lag, writer == rank ? Action.NO_PEER : writer));
                }

                case Step.Signal(Place counter, Step.Role _, int period) ->
                    actions.add(
                            isOwn(counter)
                                    ? new Action.Mark(addressed(counter))
                                    : new RemoteAction.Signal(targetOf(counter), period));
                case Step.Put put -> bindPut(put, lane, lane.pipelines(put, round), actions);
                case Step.Copy(Place from, Place to) -> {
                    bindCopy(from, to, lane, actions);
                    afterReading(from, actions);
                }
                case Step.Reduce(Place left, Place right, Place out) -> {
                    actions.add(reduce(left, right, out, lane));
                    afterReading(left, actions);
                    afterReading(right, actions);
                }
            }
            if (stepProbe != null) {
                actions.add(new Action.Note(stepProbe, nameOf(step)));
            }
        }
        return new BoundLane(lane, actions);
    }

    private void bindCopy(Place from, Place to, Lane lane, List<Action> actions) {
        if (edges != null) {
            edges.copy(from, to, lane.bytes(), this::addressed, actions);
        } else if (packed != null) {
            actions.add(packed.copy(from, to, this::addressed));
        } else {
            actions.add(new Action.Copy(addressed(from), addressed(to), window.mapsAllPartners()));
        }
    }

    private Action reduce(Place left, Place right, Place out, Lane lane) {
        return packed != null
                ? packed.reduce(left, right, out, lane, this::addressed)
                : new Action.Reduce(call.kernel(), call.unitBytes(), addressed(left), addressed(right), addressed(out));
    }

    private String nameOf(Step step) {
        return switch (step) {
            case Step.Await await ->
                "await " + await.role() + " from rank " + await.counter().area().peerOf(rank);
            case Step.Signal signal ->
                "signal " + signal.role() + " to rank "
                        + signal.counter().area().owner();
            case Step.Put put -> "put to rank " + put.to().area().peerOf(rank);
            case Step.Copy copy ->
                !copy.from().area().isRemoteTo(rank)
                        ? "copy"
                        : "get from rank " + copy.from().area().owner();
            case Step.Reduce _ -> "reduce";
        };
    }

    private void bindPut(Step.Put put, Lane lane, boolean pipelined, List<Action> actions) {
        PeerMemory peer = peer(put.to());
        Runs<Registration> source = sourceOf(put);
        if (source == null || put.to().area().isShared()) {
            // No transport touches these. The peer is mapped, so this rank copies the data there itself.
            bindCopy(put.from(), put.to(), lane, actions);
            actions.add(
                    new Action.Publish(addressed(put.counter()), peer.partner().endpoint()));
            return;
        }
        Runs<RemoteMemory> tensors = packed == null ? null : packed.destinationRuns(put.to());
        Runs<RemoteMemory> destination = tensors != null
                ? tensors
                : Runs.one(relative(put.to()), peer.memoryOf(put.to().area()));
        Target target = targetOf(put.counter());
        if (!source.isOne() || !destination.isOne()) {
            actions.add(new RemoteAction.ScatteredPut(target, source, destination));
        } else if (pipelined) {
            actions.add(new RemoteAction.PipelinedPut(target, source, destination));
        } else {
            actions.add(new RemoteAction.Put(target, source, destination));
        }
    }

    /** The memory from which a transport takes a put, or null if none can. */
    private @Nullable Runs<Registration> sourceOf(Step.Put put) {
        int peer = put.to().area().peerOf(rank);
        Runs<Registration> tensors =
                packed == null || peer(put.to()).partner().endpoint().maps()
                        ? null
                        : packed.sourceRuns(put.from(), peer);
        Attachment whole = own.attachmentOf(put.from().area());
        return tensors != null || whole == null ? tensors : Runs.one(relative(put.from()), whole.registrationFor(peer));
    }

    private Target targetOf(Place counter) {
        PeerMemory peer = peer(counter);
        return new Target(counter.area().owner(), peer.partner(), peer.memoryOf(counter.area()), relative(counter));
    }

    private void afterReading(Place place, List<Action> actions) {
        if (place.area().isRemoteTo(rank)) {
            actions.add(new Action.Confirm(
                    peer(place).revokedAddress(), place.area().owner()));
            actions.add(new Action.Count(peer(place).partner().endpoint()));
        }
    }

    /** A place as this core reaches it. */
    private Location addressed(Place place) {
        Area area = place.area();
        if (!isOwn(place)) {
            PeerMemory peer = peer(place);
            return Location.of(place, NativeAccess.ALL, peer.memoryOf(area).mappedAddress() + peer.offsetOf(area));
        }
        Attachment attachment = own.attachmentOf(area);
        if (attachment == null) {
            UserBuffer buffer = area.kind() == Area.Kind.INPUT ? call.input() : call.output();
            return Location.of(place, buffer.memory(), 0);
        }
        return Location.of(place, NativeAccess.ALL, attachment.memory().address() + own.offsetOf(area));
    }

    /** A place as a transport reaches it: by its offset in the registered memory that holds it. */
    private Location relative(Place place) {
        Area area = place.area();
        return Location.of(
                place,
                MemorySegment.NULL,
                isOwn(place) ? own.offsetOf(area) : peer(place).offsetOf(area));
    }

    private boolean isOwn(Place place) {
        return place.area().owner() == rank;
    }

    private PeerMemory peer(Place place) {
        return requireNonNull(peers.get(place.area().peerOf(rank)));
    }
}

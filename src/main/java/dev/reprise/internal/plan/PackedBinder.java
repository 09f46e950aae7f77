package dev.reprise.internal.plan;

import dev.reprise.internal.datatype.Arithmetic;
import dev.reprise.internal.datatype.Boundaries;
import dev.reprise.internal.datatype.FlatBuffer;
import dev.reprise.internal.datatype.PackedBuffer;
import dev.reprise.internal.datatype.PackedMove;
import dev.reprise.internal.datatype.PackedMoves;
import dev.reprise.internal.datatype.StridedMap;
import dev.reprise.internal.datatype.TensorBuffer;
import dev.reprise.internal.datatype.Typemap;
import dev.reprise.internal.exposure.Attachment;
import dev.reprise.internal.exposure.DynamicWindow;
import dev.reprise.internal.exposure.PeerState;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Span;
import dev.reprise.internal.plan.RemoteAction.Runs;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.Lane;
import dev.reprise.internal.schedule.Place;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.transport.RemoteMemory;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Binds the copies and reductions of a plan that has an {@link Arithmetic}. Its schedule is written in packed bytes;
 * here each place in the program's buffers becomes a position in a {@link PackedBuffer}.
 */
final class PackedBinder {
    private final DynamicWindow window;
    private final CollectiveArgs call;
    private final Arithmetic arithmetic;
    private final PackedMoves moves;
    private final FlatBuffer addresses = new FlatBuffer();

    /** The runs of this rank's tensors that peers may reach, if they may. */
    private final List<Attachment> attachments;

    /** By rank, the tensors that this rank may read by address. */
    private final Map<Integer, TensorBuffer> pulled = new HashMap<>();

    /** By rank, the tensors that a transport may write. */
    private final Map<Integer, List<RemoteRun>> pushed = new HashMap<>();

    private long sumBytes;

    private record Operand(PackedBuffer buffer, Location at) {}

    private record RemoteRun(long bytes, RemoteMemory memory) {}

    PackedBinder(DynamicWindow window, CollectiveArgs call, Arithmetic arithmetic) {
        this.window = window;
        this.call = call;
        this.arithmetic = arithmetic;
        TensorArgs given = call.tensors();
        List<Span> runs = given != null && call.isOutputReachable(window.routes())
                ? given.reachableRuns(window.routes())
                : List.of();
        attachments = runs.stream().map(window::attach).toList();
        if (given == null) {
            moves = new PackedMoves(arithmetic, flat(call.input()), flat(call.output()));
        } else {
            TensorBuffer tensors = runs.isEmpty() ? asGiven(given) : byAddress(runs, Span::bytes, Span::address);
            moves = new PackedMoves(arithmetic, tensors, tensors);
        }
    }

    private static TensorBuffer asGiven(TensorArgs given) {
        TensorBuffer tensors = new TensorBuffer(given.maps());
        for (int i = 0; i < given.tensors().size(); i++) {
            UserBuffer buffer = given.tensors().get(i).buffer();
            tensors.place(i, buffer.segment(), buffer.base());
        }
        return tensors;
    }

    private static <R> TensorBuffer byAddress(List<R> runs, ToLongFunction<R> bytes, ToLongFunction<R> address) {
        TensorBuffer tensors = new TensorBuffer(runs.stream()
                .<Typemap>map(run -> StridedMap.contiguous(0, bytes.applyAsLong(run)))
                .toList());
        for (int i = 0; i < runs.size(); i++) {
            tensors.place(i, NativeAccess.ALL, address.applyAsLong(runs.get(i)));
        }
        return tensors;
    }

    private static FlatBuffer flat(UserBuffer buffer) {
        FlatBuffer flat = new FlatBuffer();
        flat.place(buffer.segment(), buffer.base());
        return flat;
    }

    byte[] keysFor(int peer) {
        WireWriter out = new WireWriter();
        attachments.forEach(run -> out.putLong(run.memory().bytes())
                .putBytes(run.registrationFor(peer).key()));
        return out.toBytes();
    }

    /** The setup has made sure that the peer's runs are together as long as this rank's tensors. */
    void takeKeys(int peer, byte[] keys) {
        if (keys.length == 0) {
            return;
        }
        PeerState partner = window.partner(peer);
        List<RemoteRun> runs = new ArrayList<>();
        for (WireReader in = new WireReader(keys); in.remaining() > 0; ) {
            runs.add(new RemoteRun(in.getLong(), partner.open(in.getBytes())));
        }
        if (partner.endpoint().maps()) {
            pulled.put(peer, byAddress(runs, RemoteRun::bytes, run -> run.memory.mappedAddress()));
        } else {
            pushed.put(peer, runs);
        }
    }

    /** This rank's tensors as the source of a put to a peer, or null if a transport cannot take the place from them. */
    @Nullable
    Runs<Registration> sourceRuns(Place from, int peer) {
        Area area = from.area();
        if (attachments.isEmpty()
                || !area.isUsers()
                || (area.kind() == Area.Kind.INPUT && arithmetic.convertsInput())) {
            return null;
        }
        return new Runs<>(
                positionOf(from),
                Boundaries.of(attachments.stream()
                        .mapToLong(run -> run.memory().bytes())
                        .toArray()),
                attachments.stream().map(run -> run.registrationFor(peer)).toList());
    }

    /** A peer's tensors as the destination of a push, or null if the place is not in them. */
    @Nullable
    Runs<RemoteMemory> destinationRuns(Place to) {
        List<RemoteRun> runs = to.area().isUsers() ? pushed.get(to.area().owner()) : null;
        if (runs == null) {
            return null;
        }
        return new Runs<>(
                positionOf(to),
                Boundaries.of(runs.stream().mapToLong(RemoteRun::bytes).toArray()),
                runs.stream().map(RemoteRun::memory).toList());
    }

    private static Location positionOf(Place place) {
        return Location.of(place, MemorySegment.NULL, 0);
    }

    /** {@code addressed} finds any place that lies as it is. */
    Action copy(Place from, Place to, Function<Place, Location> addressed) {
        Operand source = operand(from, addressed);
        Operand target = operand(to, addressed);
        PackedMove move = moves.copy(source.buffer, target.buffer);
        // A pull is a plain copy, which is quicker in long portions.
        return from.area().isRemoteTo(rank())
                ? new Action.Packed(move, Action.Copy.BYTES_PER_POLL, call.unitBytes(), source.at, source.at, target.at)
                : action(move, source.at, source.at, target.at);
    }

    Action reduce(Place left, Place right, Place out, Lane lane, Function<Place, Location> addressed) {
        long needed = arithmetic.sumBytes(lane.fragmentBytes());
        if (needed > sumBytes) {
            // One lane folds at a time, so all can share these.
            sumBytes = needed;
            moves.placeSums(MemorySegment.ofArray(new float[Math.toIntExact(needed / Float.BYTES)]), 0);
        }
        Operand l = operand(left, addressed);
        Operand r = operand(right, addressed);
        Operand o = operand(out, addressed);
        return action(moves.reduce(l.buffer, r.buffer, o.buffer), l.at, r.at, o.at);
    }

    /** The round that follows the schedule, if one has to. By then no peer reads this rank's output any more. */
    Replay.@Nullable BoundRound finish() {
        long bytes = call.shape().output().bytes();
        PackedMove move = bytes == 0 ? null : moves.finish();
        if (move == null) {
            return null;
        }
        Location all = Location.streaming(MemorySegment.NULL, 0);
        Cursor lane = new Cursor(new Lane(bytes, bytes, List.of()), List.of(action(move, all, all, all)));
        return new Replay.BoundRound(new Cursor[] {lane}, 1, 1, 1, 0);
    }

    private Action action(PackedMove move, Location left, Location right, Location out) {
        return new Action.Packed(move, Action.Reduce.BYTES_PER_POLL, call.unitBytes(), left, right, out);
    }

    private Operand operand(Place place, Function<Place, Location> addressed) {
        PackedBuffer packed = packedBufferOf(place.area());
        return packed == null ? new Operand(addresses, addressed.apply(place)) : new Operand(packed, positionOf(place));
    }

    private int rank() {
        return window.routes().channel().group().rank();
    }

    private @Nullable PackedBuffer packedBufferOf(Area area) {
        if (!area.isUsers()) {
            return null;
        }
        if (area.owner() != rank()) {
            return pulled.get(area.owner());
        }
        return area.kind() == Area.Kind.INPUT ? moves.input() : moves.output();
    }
}

package dev.reprise.internal.plan;

import static java.util.Objects.requireNonNull;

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
import org.jspecify.annotations.Nullable;

/**
 * Binds the copies and reductions of a plan that has an {@link Arithmetic}. Its schedule is written in packed bytes;
 * here each place in the program's buffers becomes a position in a {@link PackedBuffer}.
 */
final class PackedBinder {
    private final DynamicWindow window;
    private final CollectiveArgs call;
    private final PackedMoves moves;
    private final FlatBuffer addresses = new FlatBuffer();

    /** For each tensor, where peers may reach it. Empty if they may not. */
    private final List<Attachment> attachments = new ArrayList<>();

    /** By rank, the tensors that this rank may read by address. */
    private final Map<Integer, TensorBuffer> pulled = new HashMap<>();

    /** By rank, the tensors that a transport may write. */
    private final Map<Integer, List<RemoteMemory>> pushed = new HashMap<>();

    private long sumBytes;

    private record Operand(PackedBuffer buffer, Location at) {}

    PackedBinder(DynamicWindow window, CollectiveArgs call, Arithmetic arithmetic) {
        this.window = window;
        this.call = call;
        TensorArgs given = call.tensors();
        if (given == null) {
            moves = new PackedMoves(arithmetic, flat(call.input()), flat(call.output()));
            return;
        }
        TensorBuffer tensors = new TensorBuffer(given.maps());
        boolean reachable = call.isOutputReachable(window.routes());
        for (int i = 0; i < given.tensors().size(); i++) {
            TensorArgs.Tensor tensor = given.tensors().get(i);
            tensors.place(i, tensor.buffer().segment(), tensor.buffer().base());
            if (reachable) {
                Typemap map = tensor.map();
                attachments.add(
                        window.attach(requireNonNull(tensor.buffer().span()).slice(map.offset(), map.bytes())));
            }
        }
        moves = new PackedMoves(arithmetic, tensors, tensors);
    }

    private static FlatBuffer flat(UserBuffer buffer) {
        FlatBuffer flat = new FlatBuffer();
        flat.place(buffer.segment(), buffer.base());
        return flat;
    }

    byte[] keysFor(int peer) {
        WireWriter out = new WireWriter();
        attachments.forEach(tensor -> out.putBytes(tensor.registrationFor(peer).key()));
        return out.toBytes();
    }

    /** The setup has made sure that the peer's tensors are as long as this rank's. */
    void takeKeys(int peer, byte[] keys) {
        if (keys.length == 0) {
            return;
        }
        PeerState partner = window.partner(peer);
        List<RemoteMemory> opened = new ArrayList<>();
        for (WireReader in = new WireReader(keys); in.remaining() > 0; ) {
            opened.add(partner.open(in.getBytes()));
        }
        if (!partner.endpoint().maps()) {
            pushed.put(peer, opened);
            return;
        }
        TensorBuffer tensors = new TensorBuffer(maps().stream()
                .<Typemap>map(map -> StridedMap.contiguous(0, map.bytes()))
                .toList());
        for (int i = 0; i < opened.size(); i++) {
            tensors.place(i, NativeAccess.ALL, opened.get(i).mappedAddress());
        }
        pulled.put(peer, tensors);
    }

    /** This rank's tensors as the source of a push to a peer, or null if the place is not in them. */
    Action.ScatteredPut.@Nullable Runs<Registration> sourceRuns(Place from, int peer) {
        return attachments.isEmpty() || !from.area().isUsers()
                ? null
                : runs(
                        from,
                        attachments.stream()
                                .map(tensor -> tensor.registrationFor(peer))
                                .toList());
    }

    /** A peer's tensors as the destination of a push, or null if the place is not in them. */
    Action.ScatteredPut.@Nullable Runs<RemoteMemory> destinationRuns(Place to) {
        List<RemoteMemory> tensors = to.area().isUsers() ? pushed.get(to.area().owner()) : null;
        return tensors == null ? null : runs(to, tensors);
    }

    private <M> Action.ScatteredPut.Runs<M> runs(Place place, List<M> memory) {
        return new Action.ScatteredPut.Runs<>(Location.of(place, MemorySegment.NULL, 0), Boundaries.of(maps()), memory);
    }

    private List<Typemap> maps() {
        return requireNonNull(call.tensors()).maps();
    }

    /** {@code addressed} finds any place that lies as it is. */
    Action copy(Place from, Place to, Function<Place, Location> addressed) {
        Operand source = operand(from, addressed);
        Operand target = operand(to, addressed);
        return action(moves.copy(source.buffer, target.buffer), source.at, source.at, target.at);
    }

    Action reduce(Place left, Place right, Place out, Lane lane, Function<Place, Location> addressed) {
        long needed = moves.sumBytes(lane.fragmentBytes());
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
        return new Action.Packed(move, call.unitBytes(), left, right, out);
    }

    private Operand operand(Place place, Function<Place, Location> addressed) {
        PackedBuffer packed = packedBufferOf(place.area());
        return packed == null
                ? new Operand(addresses, addressed.apply(place))
                : new Operand(packed, Location.of(place, MemorySegment.NULL, 0));
    }

    private @Nullable PackedBuffer packedBufferOf(Area area) {
        if (!area.isUsers()) {
            return null;
        }
        if (area.owner() != window.routes().channel().group().rank()) {
            return pulled.get(area.owner());
        }
        return area.kind() == Area.Kind.INPUT ? moves.input() : moves.output();
    }
}

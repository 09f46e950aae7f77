package dev.reprise.internal.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.reprise.internal.datatype.MapCombiner;
import dev.reprise.internal.datatype.MapCopier;
import dev.reprise.internal.datatype.MapPair;
import dev.reprise.internal.datatype.StridedMap;
import dev.reprise.internal.datatype.Typemap;
import dev.reprise.internal.exposure.Attachment;
import dev.reprise.internal.exposure.DynamicWindow;
import dev.reprise.internal.kernel.Kernel;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.plan.EdgeArgs.FlatEdge;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.Lane;
import dev.reprise.internal.schedule.Place;
import dev.reprise.internal.schedule.Step;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Binds the copies of an exchange. Its schedule is written in packed bytes; here each such place becomes a view, so
 * that a copy packs, unpacks, or goes from stride to stride.
 */
final class EdgeBinder {
    private final DynamicWindow window;
    private final EdgeArgs edges;
    private final Map<Long, FlatEdge> sends;
    private final Map<Long, Integer> receives = new HashMap<>();
    private final Map<Area, Map<Long, byte[]>> peersSends = new HashMap<>();
    /** For each strided edge whose other end is strided too, both maps in the order in which the bytes travel. */
    private final IdentityHashMap<FlatEdge, MapPair> orders = new IdentityHashMap<>();

    private final IdentityHashMap<UserBuffer, Attachment> attachments = new IdentityHashMap<>();

    /** By receive, its lane. */
    private final @Nullable Cursor[] lanes;

    EdgeBinder(DynamicWindow window, EdgeArgs edges) {
        this.window = window;
        this.edges = edges;
        sends = Maps.uniqueIndex(edges.sends(), FlatEdge::offset);
        edges.receives().forEach(receive -> receives.put(receive.offset(), receives.size()));
        lanes = new Cursor[receives.size()];
        int self = window.routes().channel().group().rank();
        Streams.forEachPair(with(self, edges.sends()), with(self, edges.receives()), (send, receive) -> {
            orders.put(send, new MapPair(send.map(), receive.map()).tiledUnless(edges.combines()));
            orders.put(receive, orders.get(send));
        });
    }

    /** The maps of the edges with a peer, and where the sends lie that it may read. */
    byte[] keysFor(int peer) {
        WireWriter out = new WireWriter();
        with(peer, edges.receives()).forEach(receive -> writeIfStrided(receive.map(), out));
        with(peer, edges.sends()).forEach(send -> {
            writeIfStrided(send.map(), out);
            out.putLong(send.offset()).putBytes(EdgeArgs.isPulled(send, window.routes()) ? keyOf(send) : new byte[0]);
        });
        return out.toBytes();
    }

    /** The setup has made sure that the two ranks' edges pair up. */
    void takeKeys(int peer, byte[] keys) {
        WireReader in = new WireReader(keys);
        for (FlatEdge send : with(peer, edges.sends()).toList()) {
            if (in.getBoolean()) {
                orders.put(send, new MapPair(send.map(), StridedMap.read(in)).tiledUnless(edges.combines()));
            }
        }
        Map<Long, byte[]> byOffset = new HashMap<>();
        for (FlatEdge receive : with(peer, edges.receives()).toList()) {
            if (in.getBoolean()) {
                orders.put(receive, new MapPair(StridedMap.read(in), receive.map()).tiledUnless(edges.combines()));
            }
            byOffset.put(in.getLong(), in.getBytes());
        }
        peersSends.put(Area.of(Area.Kind.INPUT, peer), byOffset);
    }

    private static Stream<FlatEdge> with(int peer, List<FlatEdge> edges) {
        return edges.stream().filter(edge -> edge.peer() == peer);
    }

    private static void writeIfStrided(Typemap map, WireWriter out) {
        out.putBoolean(map instanceof StridedMap);
        if (map instanceof StridedMap strided) {
            strided.write(out);
        }
    }

    private byte[] keyOf(FlatEdge send) {
        return attachments
                .computeIfAbsent(send.buffer(), buffer -> window.attach(requireNonNull(buffer.span())))
                .registrationFor(send.peer())
                .key();
    }

    private MapPair orderOf(FlatEdge edge) {
        return orders.getOrDefault(edge, new MapPair(edge.map(), edge.map()));
    }

    /** Adds the actions of a copy, of which either place is an edge. {@code packed} finds any other. */
    void copy(Place from, Place to, long bytes, Function<Place, Location> packed, List<Action> actions) {
        Typemap whole = StridedMap.contiguous(0, bytes);
        if (!to.area().isUsers()) {
            FlatEdge send = requireNonNull(sends.get(from.offset()));
            MapCopier packing = MapCopier.between(orderOf(send).from(), whole);
            actions.add(new Action.MapCopy(packing, 1, locate(send.buffer()), packed.apply(to)));
            return;
        }
        int index = requireNonNull(receives.get(to.offset()));
        FlatEdge receive = edges.receives().get(index);
        Typemap sourceMap = from.area().isUsers() ? orderOf(receive).from() : whole;
        Typemap targetMap = orderOf(receive).to();
        Location source = from.area().isUsers() ? send(from) : packed.apply(from);
        Kernel kernel = receive.kernel();

        if (kernel != null && index > 0) {
            actions.add(new Action.After(lanes, index - 1));
        }
        MapCopier copier = kernel == null
                ? MapCopier.between(sourceMap, targetMap)
                : new MapCombiner(sourceMap, targetMap, kernel, receive.unitBytes());
        actions.add(new Action.MapCopy(copier, receive.unitBytes(), source, locate(receive.buffer())));
    }

    boolean combines() {
        return edges.combines();
    }

    /** Notes the lane of a receive. */
    void onBound(Lane lane, Cursor cursor) {
        for (Step step : lane.steps()) {
            if (step instanceof Step.Copy copy && copy.to().area().isUsers()) {
                lanes[requireNonNull(receives.get(copy.to().offset()))] = cursor;
            }
        }
    }

    /** Where the buffer of a send lies: this rank's own, or that of a peer which lets this rank read it. */
    private Location send(Place place) {
        Map<Long, byte[]> ofPeer = peersSends.get(place.area());
        if (ofPeer == null) {
            return locate(requireNonNull(sends.get(place.offset())).buffer());
        }
        byte[] key = requireNonNull(ofPeer.get(place.offset()));
        return Location.streaming(
                NativeAccess.ALL, window.partner(place.area().owner()).open(key).mappedAddress());
    }

    private static Location locate(UserBuffer buffer) {
        return Location.streaming(buffer.segment(), buffer.base());
    }
}

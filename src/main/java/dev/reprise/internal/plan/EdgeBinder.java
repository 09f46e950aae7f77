package dev.reprise.internal.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.reprise.internal.datatype.MapCombiner;
import dev.reprise.internal.datatype.MapCopier;
import dev.reprise.internal.datatype.StridedMap;
import dev.reprise.internal.datatype.Typemap;
import dev.reprise.internal.exposure.Attachment;
import dev.reprise.internal.exposure.DynamicWindow;
import dev.reprise.internal.kernel.Kernel;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Span;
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
    private final Map<Area, Map<Long, Exposed>> peersSends = new HashMap<>();
    private final IdentityHashMap<UserBuffer, Attachment> attachments = new IdentityHashMap<>();

    /** By receive, its lane. */
    private final @Nullable Cursor[] lanes;

    private record Exposed(byte[] key, StridedMap map) {}

    /** A place, and how its bytes lie from there; null if they are packed. */
    private record End(Location location, @Nullable Typemap map) {}

    EdgeBinder(DynamicWindow window, EdgeArgs edges) {
        this.window = window;
        this.edges = edges;
        sends = Maps.uniqueIndex(edges.sends(), FlatEdge::offset);
        edges.receives().forEach(receive -> receives.put(receive.offset(), receives.size()));
        lanes = new Cursor[receives.size()];
    }

    /** Where the sends lie that a peer may read. */
    byte[] keysFor(int peer) {
        WireWriter out = new WireWriter();
        for (FlatEdge send : edges.sends()) {
            if (send.peer() == peer && EdgeArgs.isPulled(send, window.routes())) {
                Attachment memory = attachments.computeIfAbsent(
                        send.buffer(), buffer -> window.attach(requireNonNull(buffer.span())));
                ((StridedMap) send.map())
                        .write(out.putLong(send.offset())
                                .putBytes(memory.registrationFor(peer).key()));
            }
        }
        return out.toBytes();
    }

    void takeKeys(int peer, byte[] keys) {
        Map<Long, Exposed> byOffset = new HashMap<>();
        for (WireReader in = new WireReader(keys); in.remaining() > 0; ) {
            byOffset.put(in.getLong(), new Exposed(in.getBytes(), StridedMap.read(in)));
        }
        peersSends.put(Area.of(Area.Kind.INPUT, peer), byOffset);
    }

    /** Adds the actions of a copy, of which either place is an edge. {@code packed} finds any other. */
    void copy(Place from, Place to, long bytes, Function<Place, Location> packed, List<Action> actions) {
        End source = from.area().isUsers() ? send(from) : new End(packed.apply(from), null);
        Typemap whole = StridedMap.contiguous(0, bytes);
        Typemap sourceMap = source.map == null ? whole : source.map;
        if (!to.area().isUsers()) {
            actions.add(new Action.MapCopy(MapCopier.between(sourceMap, whole), 1, source.location, packed.apply(to)));
            return;
        }
        int index = requireNonNull(receives.get(to.offset()));
        FlatEdge receive = edges.receives().get(index);
        Kernel kernel = receive.kernel();
        if (kernel != null && index > 0) {
            actions.add(new Action.After(lanes, index - 1));
        }
        MapCopier copier = kernel == null
                ? MapCopier.between(sourceMap, receive.map())
                : new MapCombiner(sourceMap, receive.map(), kernel, receive.unitBytes());
        actions.add(new Action.MapCopy(copier, receive.unitBytes(), source.location, locate(receive.buffer())));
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

    private End send(Place place) {
        Map<Long, Exposed> ofPeer = peersSends.get(place.area());
        if (ofPeer == null) {
            FlatEdge own = requireNonNull(sends.get(place.offset()));
            return new End(locate(own.buffer()), own.map());
        }
        Exposed theirs = requireNonNull(ofPeer.get(place.offset()));
        return new End(
                Location.streaming(
                        NativeAccess.ALL,
                        window.partner(place.area().owner()).open(theirs.key).mappedAddress()),
                theirs.map);
    }

    private static Location locate(UserBuffer buffer) {
        Span span = buffer.span();
        return span == null
                ? Location.streaming(buffer.memory(), 0)
                : Location.streaming(NativeAccess.ALL, span.address());
    }
}

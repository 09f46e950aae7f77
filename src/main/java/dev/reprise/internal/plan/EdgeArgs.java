package dev.reprise.internal.plan;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.api.Communicator;
import dev.reprise.api.Edge;
import dev.reprise.api.Edges;
import dev.reprise.api.Op;
import dev.reprise.api.View;
import dev.reprise.internal.datatype.Overlaps;
import dev.reprise.internal.datatype.StridedMap;
import dev.reprise.internal.datatype.Typemap;
import dev.reprise.internal.exposure.Routes;
import dev.reprise.internal.kernel.Kernel;
import dev.reprise.internal.kernel.Kernels;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.msg.MessageBuffer;
import dev.reprise.internal.schedule.PackedEdge;
import dev.reprise.internal.schedule.Shape;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The edges of an exchange, checked and flattened. It holds their allocated buffers until it is released. */
public final class EdgeArgs {
    /** Each needs slots of its own, within a plan's memory. */
    private static final int MOST_EDGES = 2048;

    /** A peer that read shorter runs where they lie would fetch far more than their bytes from this core's cache. */
    private static final long LEAST_PULLED_RUN_BYTES = 256;

    private final List<FlatEdge> sends;
    private final List<FlatEdge> receives;
    private final UserBuffer[] buffers;
    private final boolean combines;

    /**
     * An edge along which something moves.
     *
     * @param index its place in the call's list
     * @param offset its place if all were packed
     * @param kernel for a receive that combines
     */
    public record FlatEdge(
            int index,
            int peer,
            long offset,
            Typemap map,
            UserBuffer buffer,
            @Nullable Kernel kernel,
            int unitBytes) {}

    /** Throws, and holds nothing, if an edge breaks a rule. */
    EdgeArgs(Edges edges, @Nullable Op op, int size, Pool pool) {
        combines = op != null;
        List<Overlaps.Use> uses = new ArrayList<>();
        List<Typemap> sent = flatten("send", edges.sends(), op, size, uses);
        List<Typemap> received = flatten("receive", edges.receives(), op, size, uses);
        Overlaps.requireApart(uses, op != null, "a receive must be apart from all other edges");
        IdentityHashMap<MemorySegment, UserBuffer> held = new IdentityHashMap<>();
        sends = hold("send", edges.sends(), sent, null, pool, held);
        receives = hold("receive", edges.receives(), received, op, pool, held);
        buffers = held.values().toArray(UserBuffer[]::new);
    }

    private static List<Typemap> flatten(
            String role, List<Edge> edges, @Nullable Op op, int size, List<Overlaps.Use> uses) {
        boolean written = role.equals("receive");
        int limit = Math.max(MOST_EDGES, 2 * size);
        checkArgument(edges.size() <= limit, "there are %s %ss, and the limit is %s", edges.size(), role, limit);
        List<Typemap> maps = new ArrayList<>();
        for (Edge edge : edges) {
            String name = role + " " + maps.size();
            View view = edge.data();
            checkArgument(
                    (edge.peer() >= 0 && edge.peer() < size) || edge.peer() == Communicator.NO_RANK,
                    "the peer %s of %s is not a rank of 0..%s",
                    edge.peer(),
                    name,
                    size - 1);
            maps.add(Typemap.of(view));
            if (moves(edge)) {
                MessageBuffer.check(name, view.memory(), view.type(), written);
                uses.add(new Overlaps.Use(name, view.memory(), maps.getLast(), written));
                if (op != null) {
                    Kernels.of(view.type(), op);
                    checkArgument(
                            view.count() % op.width() == 0,
                            "the count %s of %s is not a multiple of the width of '%s', %s",
                            view.count(),
                            name,
                            op,
                            op.width());
                }
            }
        }
        return maps;
    }

    private static List<FlatEdge> hold(
            String role,
            List<Edge> edges,
            List<Typemap> maps,
            @Nullable Op op,
            Pool pool,
            IdentityHashMap<MemorySegment, UserBuffer> held) {
        List<FlatEdge> flat = new ArrayList<>();
        long offset = 0;
        for (int i = 0; i < edges.size(); i++) {
            View view = edges.get(i).data();
            if (moves(edges.get(i))) {
                UserBuffer buffer = held.computeIfAbsent(view.memory(), memory -> UserBuffer.of(role, memory, pool));
                int unitBytes = view.type().byteSize() * (op == null ? 1 : op.width());
                flat.add(new FlatEdge(
                        i,
                        edges.get(i).peer(),
                        offset,
                        maps.get(i),
                        buffer,
                        op == null ? null : Kernels.of(view.type(), op),
                        unitBytes));
                offset += view.byteSize();
            }
        }
        return flat;
    }

    private static boolean moves(Edge edge) {
        return edge.peer() != Communicator.NO_RANK && edge.data().count() > 0;
    }

    public List<FlatEdge> sends() {
        return sends;
    }

    public List<FlatEdge> receives() {
        return receives;
    }

    public boolean combines() {
        return combines;
    }

    UserBuffer[] buffers() {
        return buffers;
    }

    long largestBytes() {
        return Stream.concat(sends.stream(), receives.stream())
                .mapToLong(edge -> edge.map.bytes())
                .max()
                .orElse(0);
    }

    Shape shape(int rank, Routes routes) {
        return new Shape(
                rank,
                1,
                Shape.Side.of(sends.stream()
                        .map(send -> new PackedEdge(send.peer, send.offset, send.map.bytes(), isPulled(send, routes)))
                        .toList()),
                Shape.Side.of(receives.stream()
                        .map(receive -> new PackedEdge(receive.peer, receive.offset, receive.map.bytes(), false))
                        .toList()),
                OptionalLong.empty());
    }

    /** Whether a send's peer may read it where it lies. Any other is packed into slots. */
    static boolean isPulled(FlatEdge send, Routes routes) {
        return send.peer != routes.channel().group().rank()
                && routes.endpoint(send.peer).maps()
                && send.buffer.span() != null
                && send.map instanceof StridedMap
                && send.map.bytes() / send.map.runs() >= LEAST_PULLED_RUN_BYTES;
    }

    /** For {@code explain}. */
    String describe() {
        return describe("input", "to", sends) + describe("output", "from", receives);
    }

    private static String describe(String area, String direction, List<FlatEdge> edges) {
        return edges.stream()
                .map(edge -> "\n  %s[%d..%d) %s rank %d: %d runs, %s"
                        .formatted(
                                area,
                                edge.offset,
                                edge.offset + edge.map.bytes(),
                                direction,
                                edge.peer,
                                edge.map.runs(),
                                edge.buffer.origin()))
                .collect(Collectors.joining());
    }
}

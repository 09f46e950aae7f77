package dev.reprise.internal.coll;

import dev.reprise.api.Collective;
import dev.reprise.api.Edges;
import dev.reprise.internal.datatype.MapCombiner;
import dev.reprise.internal.datatype.MapCopier;
import dev.reprise.internal.datatype.MapPair;
import dev.reprise.internal.datatype.StridedCopier;
import dev.reprise.internal.datatype.StridedMap;
import dev.reprise.internal.datatype.Typemap;
import dev.reprise.internal.kernel.Kernel;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.msg.MessageBuffer;
import dev.reprise.internal.plan.EdgeArgs;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.MessageSchedule.Move;
import dev.reprise.internal.schedule.MessageSchedule.Ref;
import dev.reprise.internal.types.Faces;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The views of an exchange: first those that are sent, and then those that are received. */
final class EdgeBuffers extends CallBuffers {
    private final List<Flattened> sends;
    private final List<Flattened> receives;

    /** For each view, what packs, unpacks or combines a message. Null where a plain copy will do. */
    private final @Nullable MapCopier[] copiers;

    /** The last edge to this rank itself, unless that has been paired. */
    private @Nullable OwnEdge single;

    /**
     * An edge along which something moves, without its memory.
     *
     * @param index its place in the call's list
     * @param kernel for a receive that combines
     */
    record Flattened(int index, Typemap map, @Nullable Kernel kernel, int unitBytes) {
        static List<Flattened> of(List<EdgeArgs.FlatEdge> edges) {
            return edges.stream()
                    .map(edge -> new Flattened(edge.index(), edge.map(), edge.kernel(), edge.unitBytes()))
                    .toList();
        }

        MapCopier copierOf(MapPair maps) {
            return kernel == null
                    ? MapCopier.between(maps.from(), maps.to())
                    : new MapCombiner(maps.from(), maps.to(), kernel, unitBytes);
        }
    }

    EdgeBuffers(Pool pool, List<Flattened> sends, List<Flattened> receives) {
        super(pool, sends.size() + receives.size());
        this.sends = sends;
        this.receives = receives;
        copiers = new MapCopier[given.length];
    }

    @Override
    Place placeOf(Ref ref) {
        if (ref.isNothing()) {
            return nothing;
        }
        boolean sent = ref.area() == Area.Kind.INPUT;
        Flattened edge = (sent ? sends : receives).get(ref.block());
        int view = sent ? ref.block() : sends.size() + ref.block();
        if (edge.map.isContiguous() && edge.kernel == null) {
            return new Place(given[view], edge.map.offset(), edge.map.bytes());
        }
        copiers[view] = sent
                ? MapCopier.packing(edge.map)
                : edge.copierOf(new MapPair(StridedMap.contiguous(0, edge.map.bytes()), edge.map));
        return new Place(given[view], 0, edge.map.bytes());
    }

    @Override
    Mover moverOf(Move move) {
        if (move.result().isNothing()) {
            return new Mover.Delivery(nothing, 1);
        }
        Flattened receive = receives.get(move.result().block());
        Ref own = move.left();
        if (own == null) {
            return new Mover.Delivery(placeOf(move.result()), receive.unitBytes);
        }
        OwnEdge edge = new OwnEdge(
                given[own.block()],
                new Place(given[sends.size() + move.result().block()], 0, receive.map.bytes()),
                receive.copierOf(
                        new MapPair(sends.get(own.block()).map, receive.map).tiledUnless(receive.kernel != null)),
                receive.unitBytes);
        single = single != null && single.adopt(edge) ? null : edge;
        return edge;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Views of one array nearly always share one segment.
    boolean set(Collective call) {
        boolean confined = false;
        MemorySegment last = null;
        Edges edges = call.edges().orElseThrow();
        for (int view = 0; view < given.length; view++) {
            MemorySegment memory = (view < sends.size()
                            ? Faces.enclosing(edges.sends(), sends.get(view).index)
                            : Faces.enclosing(edges.receives(), receives.get(view - sends.size()).index))
                    .memory();
            if (memory == last && copiers[view] != null) {
                given[view].share(given[view - 1], copiers[view]);
            } else {
                given[view].set(memory, copiers[view]);
                given[view].pin();
            }
            last = memory;

            confined |= given[view].isConfined();
        }
        return confined;
    }

    @Override
    void release() {
        for (MessageBuffer view : given) {
            view.release();
        }
    }

    /**
     * An edge from this rank to itself. As in a plan, opposite faces are copied in one pass, since they share their
     * cache lines. Apart, a halo takes a third longer.
     */
    private static final class OwnEdge extends Mover {
        private final MessageBuffer source;
        private final MapCopier copier;

        /** The face that is copied with this one. Each of a pair names the other, and the later does the work. */
        private @Nullable OwnEdge twin;

        private boolean later;

        OwnEdge(MessageBuffer source, Place result, MapCopier copier, int grain) {
            super(result, grain);
            this.source = source;
            this.copier = copier;
        }

        boolean adopt(OwnEdge next) {
            if (copier instanceof StridedCopier own
                    && next.copier instanceof StridedCopier other
                    && own.pairsWith(other)) {
                twin = next;
                next.twin = this;
                next.later = true;
            }
            return twin != null;
        }

        @Override
        @SuppressWarnings("ReferenceEquality")
        void move(long position, long address, long bytes) {
            MemorySegment from = source.segment();
            MemorySegment to = result.segment();
            if (twin == null || twin.source.segment() != from || twin.result.segment() != to) {
                copier.copy(from, source.base(), to, result.at(0), position, bytes);
            } else if (later) {
                ((StridedCopier) copier)
                        .copyPair(
                                from,
                                source.base(),
                                to,
                                result.at(0),
                                position,
                                bytes,
                                (StridedCopier) twin.copier,
                                twin.source.base() - source.base(),
                                twin.result.at(0) - result.at(0));
            }
        }
    }
}

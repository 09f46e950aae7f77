package dev.reprise.internal.datatype;

import dev.reprise.internal.kernel.Copies;
import java.lang.foreign.MemorySegment;

/**
 * Copies each byte of one {@link Typemap} to the same position of another, and allocates nothing. Threads may share
 * one if either map is contiguous.
 */
public abstract class MapCopier {
    MapCopier() {}

    /** The maps are equally long. */
    public static MapCopier between(Typemap from, Typemap to) {
        MapCopier direct = null;
        if (from instanceof StridedMap source && to instanceof StridedMap target) {
            LoopNest nest = LoopNest.of(source, target);
            direct = nest == null ? null : new StridedCopier(nest);
        } else if (from instanceof IndexedMap source && to.isContiguous()) {
            direct = new Indexed(source, source.offsets, 0, source.positions, to.offset());
        } else if (to instanceof IndexedMap target && from.isContiguous()) {
            direct = new Indexed(target, target.positions, from.offset(), target.offsets, 0);
        }
        return direct == null ? new Buffered(from, to) : direct;
    }

    /** From a map to where its positions are the offsets. */
    public static MapCopier packing(Typemap from) {
        return between(from, StridedMap.contiguous(0, from.bytes()));
    }

    /** The reverse of {@link #packing}. */
    public static MapCopier unpacking(Typemap to) {
        return between(StridedMap.contiguous(0, to.bytes()), to);
    }

    /**
     * Copies some positions. Each map's offsets count from the base beside its segment. So a packed fragment is given
     * by its own offset less {@code position}.
     */
    public abstract void copy(
            MemorySegment from, long fromBase, MemorySegment to, long toBase, long position, long bytes);

    /** Gathers or scatters. On the contiguous side, the runs' offsets are their positions. */
    private static final class Indexed extends MapCopier {
        private final IndexedMap map;
        private final Copies.Runs runs;
        private final long fromOffset;
        private final long toOffset;

        Indexed(IndexedMap map, long[] fromOffsets, long fromOffset, long[] toOffsets, long toOffset) {
            this.map = map;
            this.runs = new Copies.Runs(map.positions, fromOffsets, toOffsets);
            this.fromOffset = fromOffset;
            this.toOffset = toOffset;
        }

        @Override
        public void copy(MemorySegment from, long fromBase, MemorySegment to, long toBase, long position, long bytes) {
            Copies.between(from, to)
                    .copyRuns(
                            from,
                            fromBase + fromOffset,
                            to,
                            toBase + toOffset,
                            runs,
                            map.runAt(position),
                            position,
                            bytes);
        }
    }

    /** Packs a piece that stays in the nearest cache, and unpacks it. */
    private static final class Buffered extends MapCopier {
        private static final int PIECE_BYTES = 4096;

        private final MapCopier pack;
        private final MapCopier unpack;
        private final MemorySegment piece;

        Buffered(Typemap from, Typemap to) {
            pack = packing(from);
            unpack = unpacking(to);
            piece = MemorySegment.ofArray(new byte[(int) Math.min(PIECE_BYTES, from.bytes())]);
        }

        @Override
        public void copy(MemorySegment from, long fromBase, MemorySegment to, long toBase, long position, long bytes) {
            for (long at = position; at < position + bytes; at += PIECE_BYTES) {
                long length = Math.min(PIECE_BYTES, position + bytes - at);
                pack.copy(from, fromBase, piece, -at, at, length);
                unpack.copy(piece, -at, to, toBase, at, length);
            }
        }
    }
}

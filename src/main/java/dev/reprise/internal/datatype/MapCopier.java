package dev.reprise.internal.datatype;

import dev.reprise.internal.kernel.Copies;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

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
            direct = Strided.of(source, target);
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

    /** One loop nest that steps through both maps. Its three innermost levels are a run, a row and a plane. */
    private static final class Strided extends MapCopier {
        private static final int INNER_LEVELS = 3;

        private final long fromOffset;
        private final long toOffset;
        private final long[] counts;
        private final long[] fromStrides;
        private final long[] toStrides;
        private final Copies.Plane plane;

        private Strided(long fromOffset, long toOffset, long[] counts, long[] fromStrides, long[] toStrides) {
            this.fromOffset = fromOffset;
            this.toOffset = toOffset;
            this.counts = counts;
            this.fromStrides = fromStrides;
            this.toStrides = toStrides;
            plane = new Copies.Plane(counts[0], fromStrides[1], fromStrides[2], toStrides[1], toStrides[2]);
        }

        /** Splits the levels of each map where the other's end. Null if they do not divide, as 3 x 4 and 4 x 3. */
        static @Nullable Strided of(StridedMap from, StridedMap to) {
            long[] counts = new long[Math.max(INNER_LEVELS, from.levels() + to.levels())];
            long[] fromStrides = new long[counts.length];
            long[] toStrides = new long[counts.length];
            Arrays.fill(counts, 1);
            int fromLevel = 0;
            int toLevel = 0;
            long fromTaken = 1;
            long toTaken = 1;
            for (int level = 0; from.bytes() > 0 && fromLevel < from.levels() && toLevel < to.levels(); level++) {
                long fromLeft = from.count(fromLevel) / fromTaken;
                long toLeft = to.count(toLevel) / toTaken;
                long count = Math.min(fromLeft, toLeft);
                if (Math.max(fromLeft, toLeft) % count != 0) {
                    return null;
                }
                counts[level] = count;
                fromStrides[level] = from.stride(fromLevel) * fromTaken;
                toStrides[level] = to.stride(toLevel) * toTaken;
                fromTaken = count == fromLeft ? 1 : fromTaken * count;
                toTaken = count == toLeft ? 1 : toTaken * count;
                fromLevel += count == fromLeft ? 1 : 0;
                toLevel += count == toLeft ? 1 : 0;
            }
            return new Strided(from.offset(), to.offset(), counts, fromStrides, toStrides);
        }

        @Override
        public void copy(MemorySegment from, long fromBase, MemorySegment to, long toBase, long position, long bytes) {
            for (long done = 0; done < bytes; ) {
                done += copySome(from, fromBase + fromOffset, to, toBase + toOffset, position + done, bytes - done);
            }
        }

        /** Copies the rest of a run, or of a row, or whole rows to the end of a plane. Returns how many bytes. */
        private long copySome(
                MemorySegment from, long fromBase, MemorySegment to, long toBase, long position, long most) {
            long fromAt = fromBase;
            long toAt = toBase;
            long inRun = 0;
            long inRow = 0;
            long inPlane = 0;
            long rest = position;
            for (int level = 0; rest > 0; level++) {
                long digit = rest % counts[level];
                rest /= counts[level];
                fromAt += digit * fromStrides[level];
                toAt += digit * toStrides[level];
                inRun = level == 0 ? digit : inRun;
                inRow = level == 1 ? digit : inRow;
                inPlane = level == 2 ? digit : inPlane;
            }
            long runBytes = counts[0];
            long rowBytes = runBytes * counts[1];
            if (inRun > 0 || most <= runBytes) {
                long bytes = Math.min(runBytes - inRun, most);
                Copies.copy(from, fromAt, to, toAt, bytes);
                return bytes;
            }
            boolean wholeRows = inRow == 0 && most >= rowBytes;
            long runs = wholeRows ? counts[1] : Math.min(counts[1] - inRow, most / runBytes);
            long rows = wholeRows ? Math.min(counts[2] - inPlane, most / rowBytes) : 1;
            Copies.between(from, to).copyPlane(from, fromAt, to, toAt, plane, runs, rows);
            return rows * runs * runBytes;
        }
    }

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

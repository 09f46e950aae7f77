package dev.reprise.internal.datatype;

import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.kernel.Copies;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** One loop nest that steps through both maps. Its three innermost levels are a run, a row and a plane. */
public final class StridedCopier extends MapCopier {
    private static final int INNER_LEVELS = 3;
    /** Opposite faces with runs up to this long share most of their cache lines. */
    private static final int MOST_PAIRED_RUN_BYTES = 32;

    private final long fromOffset;
    private final long toOffset;
    private final long[] counts;
    private final long[] fromStrides;
    private final long[] toStrides;
    private final Copies.Plane plane;

    StridedCopier(LoopNest nest) {
        int levels = Math.max(INNER_LEVELS, nest.levels().size());
        fromOffset = nest.fromOffset();
        toOffset = nest.toOffset();
        counts = Arrays.copyOf(nest.column(LoopNest.Level::count), levels);
        fromStrides = Arrays.copyOf(nest.column(LoopNest.Level::fromStride), levels);
        toStrides = Arrays.copyOf(nest.column(LoopNest.Level::toStride), levels);
        Arrays.fill(counts, nest.levels().size(), levels, 1);
        plane = new Copies.Plane(counts[0], fromStrides[1], fromStrides[2], toStrides[1], toStrides[2]);
    }

    @Override
    public void copy(MemorySegment from, long fromBase, MemorySegment to, long toBase, long position, long bytes) {
        for (long done = 0; done < bytes; ) {
            done += copySome(from, fromBase + fromOffset, to, toBase + toOffset, position + done, bytes - done, 0, 0);
        }
    }

    /** Whether it is worth copying both in one pass. */
    public boolean pairsWith(StridedCopier twin) {
        return counts[0] <= MOST_PAIRED_RUN_BYTES
                && counts[1] > 1
                && Arrays.equals(counts, twin.counts)
                && Arrays.equals(fromStrides, twin.fromStrides)
                && Arrays.equals(toStrides, twin.toStrides);
    }

    /**
     * Also copies the same positions of a twin that it {@linkplain #pairsWith pairs with}, whose bases lie so much
     * further on.
     */
    public void copyPair(
            MemorySegment from,
            long fromBase,
            MemorySegment to,
            long toBase,
            long position,
            long bytes,
            StridedCopier twin,
            long fromShift,
            long toShift) {
        long twinFrom = fromShift + twin.fromOffset - fromOffset;
        long twinTo = toShift + twin.toOffset - toOffset;
        for (long done = 0; done < bytes; ) {
            done += copySome(
                    from,
                    fromBase + fromOffset,
                    to,
                    toBase + toOffset,
                    position + done,
                    bytes - done,
                    twinFrom,
                    twinTo);
        }
    }

    /** Copies the rest of a run, or of a row, or whole rows to the end of a plane. Returns how many bytes. */
    @Boundary
    private long copySome(
            MemorySegment from,
            long fromBase,
            MemorySegment to,
            long toBase,
            long position,
            long most,
            long twinFrom,
            long twinTo) {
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
            if (twinTo != 0) {
                Copies.copy(from, fromAt + twinFrom, to, toAt + twinTo, bytes);
            }
            return bytes;
        }
        boolean wholeRows = inRow == 0 && most >= rowBytes;
        long runs = wholeRows ? counts[1] : Math.min(counts[1] - inRow, most / runBytes);
        long rows = wholeRows ? Math.min(counts[2] - inPlane, most / rowBytes) : 1;
        if (twinTo == 0) {
            Copies.between(from, to).copyPlane(from, fromAt, to, toAt, plane, runs, rows);
        } else {
            Copies.between(from, to).copyPlanes(from, fromAt, to, toAt, plane, runs, rows, twinFrom, twinTo);
        }
        return rows * runs * runBytes;
    }
}

package dev.reprise.internal.kernel;

import dev.reprise.internal.memory.NativeAccess;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The copies of the replay path. The two ranges are the same or do not overlap. */
public final class Copies {
    private static final int KINDS = SegmentKind.COUNT;
    private static final Template<Copier> TEMPLATE = new Template<>(Copier.class, "PinnedCopier");

    /** Read without a lock: a copier has no state, and a thread that sees null asks again under the lock. */
    private static final @Nullable Copier[] COPIERS = new Copier[KINDS * KINDS];

    private static final Copier BY_ADDRESS = define(SegmentKind.RAW, SegmentKind.RAW);

    /** Copies between two given kinds of segment. */
    public abstract static class Copier {
        Copier() {}

        abstract void copy(MemorySegment from, long fromAt, MemorySegment to, long toAt, long bytes);

        /** Copies so many rows of so many runs each. */
        public abstract void copyPlane(
                MemorySegment from, long fromAt, MemorySegment to, long toAt, Plane plane, long runs, long rows);

        /** The same in one pass with a second plane, which lies so much further on at each side. */
        public abstract void copyPlanes(
                MemorySegment from,
                long fromAt,
                MemorySegment to,
                long toAt,
                Plane plane,
                long runs,
                long rows,
                long twinFrom,
                long twinTo);

        /** Copies the bytes from a position on, which lies in run {@code first}. */
        public abstract void copyRuns(
                MemorySegment from,
                long fromAt,
                MemorySegment to,
                long toAt,
                Runs runs,
                int first,
                long position,
                long bytes);
    }

    /** Equal runs in rows: the bytes from one run to the next, and from one row to the next, on each side. */
    public record Plane(long runBytes, long fromStep, long fromRowStep, long toStep, long toRowStep) {}

    /** Any runs. Run {@code i} has the positions from {@code positions[i]} to the next, and an offset on each side. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Runs(long[] positions, long[] fromOffsets, long[] toOffsets) {}

    /** What is constant in a copier. */
    record Route(SegmentKind from, SegmentKind to) {}

    private Copies() {}

    /** Copies memory whose lifetime Reprise controls, by address. */
    public static void copy(long from, long to, long bytes) {
        BY_ADDRESS.copy(NativeAccess.ALL, from, NativeAccess.ALL, to, bytes);
    }

    /**
     * Copies any memory, with checked access. A segment may be {@link NativeAccess#ALL}, with an address as its offset.
     */
    public static void copy(MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long bytes) {
        between(from, to).copy(from, fromOffset, to, toOffset, bytes);
    }

    /** The copier for segments of these two kinds. */
    public static Copier between(MemorySegment from, MemorySegment to) {
        int fromKind = SegmentKind.numberOf(from);
        int toKind = SegmentKind.numberOf(to);
        Copier copier = COPIERS[fromKind * KINDS + toKind];
        return copier != null ? copier : define(fromKind, toKind);
    }

    private static synchronized Copier define(int fromKind, int toKind) {
        Copier copier = COPIERS[fromKind * KINDS + toKind];
        if (copier == null) {
            copier = TEMPLATE.specialise(new Route(SegmentKind.numbered(fromKind), SegmentKind.numbered(toKind)));
            COPIERS[fromKind * KINDS + toKind] = copier;
        }
        return copier;
    }
}

package dev.reprise.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.reprise.internal.jit.Boundary;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;

/**
 * The {@link Template} of the copiers. Above a few words nothing beats the JVM's own routine, wherever the source is
 * cached: neither a vector loop nor the C library's {@code memcpy}.
 */
final class PinnedCopier extends Copies.Copier {
    private static final Copies.Route ROUTE = Template.constants(MethodHandles.lookup(), Copies.Route.class);

    @Override
    @Boundary
    void copy(MemorySegment from, long fromAt, MemorySegment to, long toAt, long bytes) {
        MemorySegment source = ROUTE.from().pin(from);
        MemorySegment target = ROUTE.to().pin(to);
        if (bytes == Long.BYTES) {
            target.set(JAVA_LONG_UNALIGNED, toAt, source.get(JAVA_LONG_UNALIGNED, fromAt));
        } else {
            MemorySegment.copy(source, fromAt, target, toAt, bytes);
        }
    }

    @Override
    @Boundary
    public void copyPlane(
            MemorySegment from, long fromAt, MemorySegment to, long toAt, Copies.Plane plane, long runs, long rows) {
        long runBytes = plane.runBytes();
        for (long row = 0; row < rows; row++) {
            long source = fromAt + row * plane.fromRowStep();
            long target = toAt + row * plane.toRowStep();
            if (runBytes == Long.BYTES) {
                copyLongs(from, source, plane.fromStep(), to, target, plane.toStep(), runs);
            } else if (runBytes == 2 * Long.BYTES) {
                copyLongPairs(from, source, plane.fromStep(), to, target, plane.toStep(), runs);

            } else if (runBytes == Integer.BYTES) {
                copyInts(from, source, plane.fromStep(), to, target, plane.toStep(), runs);
            } else {
                for (long done = 0; done < runs * runBytes; done += runBytes) {
                    copyRun(from, source, to, target, runBytes);
                    source += plane.fromStep();
                    target += plane.toStep();
                }
            }
        }
    }

    @Override
    @Boundary
    public void copyPlanes(
            MemorySegment from,
            long fromAt,
            MemorySegment to,
            long toAt,
            Copies.Plane plane,
            long runs,
            long rows,
            long twinFrom,
            long twinTo) {
        long fromStep = plane.fromStep();
        long toStep = plane.toStep();
        for (long row = 0; row < rows; row++) {
            long source = fromAt + row * plane.fromRowStep();
            long target = toAt + row * plane.toRowStep();
            if (plane.runBytes() != Long.BYTES) {
                copyPlane(from, source, to, target, plane, runs, 1);
                copyPlane(from, source + twinFrom, to, target + twinTo, plane, runs, 1);
                continue;
            }
            for (long end = target + runs * toStep; target != end; source += fromStep, target += toStep) {
                long one = ROUTE.from().pin(from).get(JAVA_LONG_UNALIGNED, source);
                long other = ROUTE.from().pin(from).get(JAVA_LONG_UNALIGNED, source + twinFrom);
                ROUTE.to().pin(to).set(JAVA_LONG_UNALIGNED, target, one);
                ROUTE.to().pin(to).set(JAVA_LONG_UNALIGNED, target + twinTo, other);
            }
        }
    }

    @Override
    @Boundary
    public void copyRuns(
            MemorySegment from,
            long fromAt,
            MemorySegment to,
            long toAt,
            Copies.Runs runs,
            int first,
            long position,
            long bytes) {
        long[] positions = runs.positions();
        long end = position + bytes;
        long at = position;
        for (int run = first; at < end; run++) {
            long skip = at - positions[run];
            long next = Math.min(positions[run + 1], end);
            copyRun(from, fromAt + runs.fromOffsets()[run] + skip, to, toAt + runs.toOffsets()[run] + skip, next - at);
            at = next;
        }
    }

    /** As {@link #copy}, but inlined. */
    private static void copyRun(MemorySegment from, long fromAt, MemorySegment to, long toAt, long bytes) {
        if (bytes == Long.BYTES) {
            copyLongs(from, fromAt, bytes, to, toAt, bytes, 1);
        } else {
            MemorySegment.copy(ROUTE.from().pin(from), fromAt, ROUTE.to().pin(to), toAt, bytes);
        }
    }

    private static void copyLongs(
            MemorySegment from, long fromAt, long fromStep, MemorySegment to, long toAt, long toStep, long count) {
        long end = fromAt + count * fromStep;
        for (long source = fromAt, target = toAt; source != end; source += fromStep, target += toStep) {
            long value = ROUTE.from().pin(from).get(JAVA_LONG_UNALIGNED, source);
            ROUTE.to().pin(to).set(JAVA_LONG_UNALIGNED, target, value);
        }
    }

    /** Such as complex numbers. */
    private static void copyLongPairs(
            MemorySegment from, long fromAt, long fromStep, MemorySegment to, long toAt, long toStep, long count) {
        long end = fromAt + count * fromStep;
        for (long source = fromAt, target = toAt; source != end; source += fromStep, target += toStep) {
            long first = ROUTE.from().pin(from).get(JAVA_LONG_UNALIGNED, source);
            long second = ROUTE.from().pin(from).get(JAVA_LONG_UNALIGNED, source + Long.BYTES);
            ROUTE.to().pin(to).set(JAVA_LONG_UNALIGNED, target, first);
            ROUTE.to().pin(to).set(JAVA_LONG_UNALIGNED, target + Long.BYTES, second);
        }
    }

    private static void copyInts(
            MemorySegment from, long fromAt, long fromStep, MemorySegment to, long toAt, long toStep, long count) {
        long end = fromAt + count * fromStep;
        for (long source = fromAt, target = toAt; source != end; source += fromStep, target += toStep) {
            int value = ROUTE.from().pin(from).get(JAVA_INT_UNALIGNED, source);
            ROUTE.to().pin(to).set(JAVA_INT_UNALIGNED, target, value);
        }
    }
}

package dev.reprise.internal.kernel;

import dev.reprise.api.Datatype;
import java.lang.foreign.MemorySegment;

/** A copy of a {@link Template} that applies one operator to one datatype in three given kinds of segment. */
abstract class Loop {
    /**
     * What is constant in a loop.
     *
     * @param bulk whether it is for long runs, and so worth unrolling
     */
    record Recipe(
            Datatype type, Operator operator, boolean bulk, SegmentKind left, SegmentKind right, SegmentKind out) {}

    abstract void run(
            MemorySegment left,
            long leftAt,
            MemorySegment right,
            long rightAt,
            MemorySegment out,
            long outAt,
            long bytes);
}

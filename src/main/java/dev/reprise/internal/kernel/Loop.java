package dev.reprise.internal.kernel;

import dev.reprise.api.Datatype;
import dev.reprise.internal.progress.Boundary;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** A copy of a {@link Template} that applies one operator to one datatype in three given kinds of segment. */
abstract class Loop {
    /**
     * What is constant in a loop.
     *
     * @param bulk whether it is for long runs, and so worth unrolling
     */
    record Recipe(
            Datatype type, Operator operator, boolean bulk, SegmentKind left, SegmentKind right, SegmentKind out) {}

    @SuppressWarnings("FieldCanBeFinal")
    private static MethodHandle run = Boundary.handle(
            MethodHandles.lookup(),
            Loop.class,
            "run",
            void.class,
            MemorySegment.class,
            long.class,
            MemorySegment.class,
            long.class,
            MemorySegment.class,
            long.class,
            long.class);

    /** As {@link #run}, across a {@link Boundary}: a long loop is compiled once, and not again for each caller. */
    final void runApart(
            MemorySegment left,
            long leftAt,
            MemorySegment right,
            long rightAt,
            MemorySegment out,
            long outAt,
            long bytes) {
        try {
            run.invokeExact(this, left, leftAt, right, rightAt, out, outAt, bytes);
        } catch (Throwable thrown) {
            throw Boundary.unchecked(thrown);
        }
    }

    abstract void run(
            MemorySegment left,
            long leftAt,
            MemorySegment right,
            long rightAt,
            MemorySegment out,
            long outAt,
            long bytes);
}

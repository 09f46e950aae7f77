package dev.reprise.internal.kernel;

import dev.reprise.api.Datatype;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.memory.NativeAccess;
import java.lang.foreign.MemorySegment;

/** A built-in operation: whole vectors go to one loop, and tails and tiny runs to another. Threads may share it. */
final class BuiltInKernel implements Kernel {
    /** Below this, vectors gain nothing, and until the JIT has compiled them they are slow and allocate. */
    private static final int FEWEST_BULK_ELEMENTS = 16;

    private final LoopTable bulk;
    private final LoopTable rest;
    private final long fewestBulkBytes;
    private final long grainBytes;

    /** With a {@code vectorBytes} of 0, the Vector API is never touched. */
    BuiltInKernel(Datatype type, Operator operator, int vectorBytes) {
        this(type, operator, vectorBytes, vectorBytes > 0 ? LoopTable.Style.TIERED : LoopTable.Style.PLAIN);
    }

    BuiltInKernel(Datatype type, Operator operator, int vectorBytes, LoopTable.Style style) {
        bulk = new LoopTable(type, operator, style);
        rest = new LoopTable(type, operator, LoopTable.Style.SHORT);
        fewestBulkBytes = (long) FEWEST_BULK_ELEMENTS * type.byteSize();
        grainBytes = Math.max(vectorBytes, type.byteSize());
    }

    @Override
    public void combine(long left, long right, long out, long bytes) {
        run(LoopTable.ALL_RAW, NativeAccess.ALL, left, NativeAccess.ALL, right, NativeAccess.ALL, out, bytes);
    }

    @Override
    public void combine(
            MemorySegment left,
            long leftOffset,
            MemorySegment right,
            long rightOffset,
            MemorySegment out,
            long outOffset,
            long bytes) {
        run(LoopTable.indexOf(left, right, out), left, leftOffset, right, rightOffset, out, outOffset, bytes);
    }

    private void run(
            int kinds,
            MemorySegment left,
            long leftAt,
            MemorySegment right,
            long rightAt,
            MemorySegment out,
            long outAt,
            long bytes) {
        long whole = bytes < fewestBulkBytes ? 0 : bytes & -grainBytes;
        if (whole > 0) {
            runBulk(kinds, left, leftAt, right, rightAt, out, outAt, whole);
        }
        if (whole < bytes) {
            rest.at(kinds).run(left, leftAt + whole, right, rightAt + whole, out, outAt + whole, bytes - whole);
        }
    }

    /** This loop changes when vectors take over, which would undo the JIT's work on each caller that had inlined it. */
    @Boundary
    private void runBulk(
            int kinds,
            MemorySegment left,
            long leftAt,
            MemorySegment right,
            long rightAt,
            MemorySegment out,
            long outAt,
            long bytes) {
        bulk.at(kinds).run(left, leftAt, right, rightAt, out, outAt, bytes);
    }
}

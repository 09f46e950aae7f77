package dev.reprise.internal.kernel;

import dev.reprise.api.Datatype;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.memory.NativeAccess;
import java.lang.foreign.MemorySegment;

/** A built-in operation: whole vectors go to one loop, and tails and tiny runs to another. Threads may share it. */
final class BuiltInKernel implements Kernel {
    /** Below this, vectors gain nothing, and until the JIT has compiled them they are slow and allocate. */
    private static final int FEWEST_BULK_ELEMENTS = 16;

    /** Warming the Vector API takes almost half a second. That waits for a run this long, or {@link #PLAIN_BYTES}. */
    static final long LONG_RUN_BYTES = 64 << 10;

    /** So many bytes in shorter runs go to plain loops, and a short job never pays. */
    private static final long PLAIN_BYTES = 256 << 20;

    private final LoopTable plain;
    private final LoopTable vectors;
    private final LoopTable rest;
    private final long fewestBulkBytes;
    private final long grainBytes;

    /** Counted with no lock, since both loops give the same bits. */
    private long plainBytesLeft = PLAIN_BYTES;

    /** With a {@code vectorBytes} of 0, the Vector API is never touched. */
    BuiltInKernel(Datatype type, Operator operator, int vectorBytes) {
        plain = new LoopTable(type, operator, /* bulk= */ true, /* vectors= */ false);
        vectors = vectorBytes > 0 ? new LoopTable(type, operator, /* bulk= */ true, /* vectors= */ true) : plain;
        rest = new LoopTable(type, operator, /* bulk= */ false, /* vectors= */ false);
        fewestBulkBytes = (long) FEWEST_BULK_ELEMENTS * type.byteSize();
        grainBytes = Math.max(vectorBytes, type.byteSize());
    }

    @Override
    public void combine(long left, long right, long out, long bytes) {
        run(0, NativeAccess.ALL, left, NativeAccess.ALL, right, NativeAccess.ALL, out, bytes);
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
            bulkFor(whole).at(kinds).run(left, leftAt, right, rightAt, out, outAt, whole);
        }
        if (whole < bytes) {
            rest.at(kinds).run(left, leftAt + whole, right, rightAt + whole, out, outAt + whole, bytes - whole);
        }
    }

    @Boundary
    private LoopTable bulkFor(long bytes) {
        long left = plainBytesLeft;
        if (left <= 0) {
            return vectors;
        }
        plainBytesLeft = bytes < LONG_RUN_BYTES ? left - bytes : 0;
        return bytes < LONG_RUN_BYTES ? plain : vectors;
    }
}

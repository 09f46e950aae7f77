package dev.reprise.internal.coll;

import dev.reprise.api.Collective;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.NativeBuffer;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Allreduces of one value. The last call's memory and description serve the next, so a loop makes no garbage. */
public final class ScalarReductions {
    private final OneShots oneShots;

    /** Empty while a thread is using it. */
    private final AtomicReference<@Nullable Cell> spare = new AtomicReference<>();

    private static final class Cell {
        final NativeBuffer memory = new NativeBuffer(2 * Long.BYTES);
        final long address = memory.address();
        final @Nullable Collective[] calls = new Collective[4];
        int oldest;

        Collective describe(Datatype type, Op op) {
            for (Collective call : calls) {
                if (call != null && call.type() == type && op.equals(call.op().orElse(null))) {
                    return call;
                }
            }
            Collective call = Collective.allreduce(
                    memory.segment().asSlice(0, Long.BYTES), memory.segment().asSlice(Long.BYTES), type, op);
            calls[oldest] = call;
            oldest = (oldest + 1) % calls.length;
            return call;
        }
    }

    public ScalarReductions(OneShots oneShots) {
        this.oneShots = oneShots;
    }

    /** Takes and gives the bits of a {@code LONG} or a {@code DOUBLE}. */
    public long allreduce(long bits, Datatype type, Op op) {
        // Acquire: pairs with the release below.
        Cell cell = spare.getAndSet(null);
        cell = cell == null ? new Cell() : cell;
        NativeAccess.set(cell.address, bits);
        oneShots.run(cell.describe(type, op));
        long result = NativeAccess.get(cell.address + Long.BYTES);
        // Release: pairs with the acquire above.
        spare.setRelease(cell);
        return result;
    }
}

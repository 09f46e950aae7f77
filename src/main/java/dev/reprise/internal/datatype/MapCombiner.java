package dev.reprise.internal.datatype;

import dev.reprise.internal.kernel.Kernel;
import dev.reprise.internal.memory.AutoMemory;
import java.lang.foreign.MemorySegment;

/** A {@link MapCopier} that combines into its destination: piece by piece, it packs both sides, reduces and unpacks. */
public final class MapCombiner extends MapCopier {
    private static final int PIECE_BYTES = 4096;

    private final MapCopier packSource;
    private final MapCopier packTarget;
    private final MapCopier unpackTarget;
    private final Kernel kernel;
    private final long pieceBytes;
    private final MemorySegment pieces;

    public MapCombiner(Typemap from, Typemap to, Kernel kernel, int unitBytes) {
        this.kernel = kernel;
        packSource = packing(from);
        packTarget = packing(to);
        unpackTarget = unpacking(to);
        // An element that is named twice must have taken one value before it takes the next.
        pieceBytes = to.repeats()
                ? unitBytes
                : Math.min(to.bytes(), (long) Math.ceilDiv(PIECE_BYTES, unitBytes) * unitBytes);
        pieces = AutoMemory.allocate(2 * pieceBytes, Long.BYTES);
    }

    @Override
    public void copy(MemorySegment from, long fromBase, MemorySegment to, long toBase, long position, long bytes) {
        for (long at = position; at < position + bytes; at += pieceBytes) {
            long length = Math.min(pieceBytes, position + bytes - at);
            packTarget.copy(to, toBase, pieces, -at, at, length);
            packSource.copy(from, fromBase, pieces, pieceBytes - at, at, length);
            kernel.combine(pieces, 0, pieces, pieceBytes, pieces, 0, length);
            unpackTarget.copy(pieces, -at, to, toBase, at, length);
        }
    }
}

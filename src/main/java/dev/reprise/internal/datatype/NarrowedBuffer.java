package dev.reprise.internal.datatype;

import dev.reprise.internal.kernel.Copies;
import java.lang.foreign.MemorySegment;

/** A {@link PackedBuffer} of 16-bit floats that are kept as floats in another, at twice their position. */
final class NarrowedBuffer extends PackedBuffer {
    private final PackedBuffer floats;
    private final HalfConverter piece;

    NarrowedBuffer(PackedBuffer floats, HalfConverter piece) {
        this.floats = floats;
        this.piece = piece;
    }

    @Override
    void read(long position, MemorySegment to, long toAt, long bytes) {
        for (long done = 0; done < bytes; done += piece.halves.byteSize()) {
            long length = Math.min(piece.halves.byteSize(), bytes - done);
            floats.read(2 * (position + done), piece.floats, 0, 2 * length);
            piece.narrow(length);
            Copies.copy(piece.halves, 0, to, toAt + done, length);
        }
    }

    @Override
    void write(long position, MemorySegment from, long fromAt, long bytes) {
        for (long done = 0; done < bytes; done += piece.halves.byteSize()) {
            long length = Math.min(piece.halves.byteSize(), bytes - done);
            Copies.copy(from, fromAt + done, piece.halves, 0, length);
            piece.widen(length);
            floats.write(2 * (position + done), piece.floats, 0, 2 * length);
        }
    }
}

package dev.reprise.internal.msg;

import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.NativeBuffer;
import java.lang.ref.Reference;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;

/** Native memory for frames that must wait, in sizes that are powers of two. Some is kept for reuse. */
final class Stash {
    private static final int SMALLEST_BITS = 6;
    private static final int SIZES = 12;
    private static final long SPARE_BYTES_PER_SIZE = 512 << 10;

    private final List<ArrayDeque<Piece>> spare =
            Stream.generate(ArrayDeque<Piece>::new).limit(SIZES).toList();

    /** Freed once it is unreachable, which it is not before it has been given back. */
    static final class Piece {
        final long address;
        int length;
        private final NativeBuffer memory;

        private Piece(int capacity) {
            memory = new NativeBuffer(capacity);
            address = memory.address();
        }
    }

    Piece take(int length) {
        int size = sizeOf(length);
        Piece piece = spare.get(size).poll();
        piece = piece != null ? piece : new Piece(1 << (SMALLEST_BITS + size));
        piece.length = length;
        return piece;
    }

    Piece copyOf(long address, int length) {
        Piece piece = take(length);
        Copies.copy(address, piece.address, length);
        return piece;
    }

    void give(Piece piece) {
        try {
            ArrayDeque<Piece> pieces = spare.get(sizeOf(piece.length));
            if (pieces.size() * piece.memory.bytes() < SPARE_BYTES_PER_SIZE) {
                pieces.push(piece);
            }
        } finally {
            Reference.reachabilityFence(piece);
        }
    }

    private static int sizeOf(int length) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(0, length - 1) >>> SMALLEST_BITS);
    }
}

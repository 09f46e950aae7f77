package dev.reprise.internal.msg;

import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.Block;
import dev.reprise.internal.memory.Pool;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Owns the memory of frames that must wait, in pieces whose sizes are powers of two. It keeps some spare pieces of each
 * size, so that a steady stream of messages allocates nothing.
 */
final class Stash {
    private static final int SMALLEST_BITS = 6;
    private static final int SIZES = 12;
    private static final long SPARE_BYTES_PER_SIZE = 512 << 10;

    /** The size of the largest piece. No frame is longer. */
    static final int LARGEST_BYTES = 1 << (SMALLEST_BITS + SIZES - 1);

    /** A pool without a limit, because a frame that has arrived must never be refused. Credit bounds its size. */
    private final Pool pool = new Pool(Long.MAX_VALUE);

    private final Set<Block> blocks = new HashSet<>();
    private final List<ArrayDeque<Piece>> spare =
            Stream.generate(ArrayDeque<Piece>::new).limit(SIZES).toList();
    private boolean closed;

    /** The memory for one frame. Whoever takes a piece must {@link #give} it back. */
    static final class Piece {
        final long address;
        int length;
        private final Block block;

        private Piece(Block block) {
            this.block = block;
            address = block.address();
        }
    }

    Piece take(int length) {
        int size = sizeOf(length);
        Piece piece = spare.get(size).poll();
        if (piece == null) {
            piece = new Piece(pool.allocate(1 << (SMALLEST_BITS + size)));
            blocks.add(piece.block);
        }
        piece.length = length;
        return piece;
    }

    Piece copyOf(long address, int length) {
        Piece piece = take(length);
        Copies.copy(address, piece.address, length);
        return piece;
    }

    void give(Piece piece) {
        if (closed) {
            return;
        }
        ArrayDeque<Piece> pieces = spare.get(sizeOf(piece.length));
        if (pieces.size() * piece.block.bytes() < SPARE_BYTES_PER_SIZE) {
            pieces.push(piece);
        } else {
            blocks.remove(piece.block);
            piece.block.release();
        }
    }

    /** Gives back all that a queue holds, and empties it. */
    void giveAll(ArrayDeque<Piece> pieces) {
        while (!pieces.isEmpty()) {
            give(pieces.remove());
        }
    }

    /** Frees every piece, also those of messages that nobody received. The rank has left, so none is read again. */
    void close() {
        closed = true;
        spare.forEach(ArrayDeque::clear);
        blocks.forEach(Block::release);
        blocks.clear();
        pool.close();
    }

    private static int sizeOf(int length) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(0, length - 1) >>> SMALLEST_BITS);
    }
}

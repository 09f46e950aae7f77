package dev.reprise.internal.transport.tcp;

import static java.util.Objects.requireNonNull;

import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.tcp.ChunkPool.Chunk;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of one stream that the peer has not acknowledged, so that a new socket can go on wherever the last one
 * broke. A <em>position</em> counts bytes from the start of the stream.
 *
 * <pre>
 * acknowledged                   written                               end
 *      │ staged │ ··· loan ··· │ staged │ ······ loan ······ │ staged │
 * </pre>
 *
 * <p>Staged bytes lie in chunks. A <em>loan</em> is a large payload that stays in its region, and is read from there
 * until it has been acknowledged or copied. Keeping the bytes therefore costs no copy by itself. A message's payload
 * may be in an array, which a socket cannot read. So it is staged, becomes a loan once it is written, and is staged
 * again after a break. The {@link FrameWriter}'s monitor guards all of this.
 */
final class SendBuffer {
    /** The bound on the chunks of one stream. It is far above what the two sockets hold by default. */
    static final int MOST_KEPT_BYTES = 32 << 20;

    private static final int MOST_CHUNKS = MOST_KEPT_BYTES / ChunkPool.CHUNK_BYTES;

    /** Bytes that follow each other both in the stream and in memory. */
    private static final class Piece {
        long start;

        /** In a message's loan, this is an offset in the lender. */
        long address;

        int bytes;

        /** A {@link TcpRegion} or a message's segment if it is a loan, and otherwise null. */
        @Nullable
        Object lender;

        /** The chunk that it lies in, if no later piece lies there too. */
        @Nullable
        Chunk owned;

        @Nullable
        Piece next;

        long end() {
            return start + bytes;
        }
    }

    private final ChunkPool pool;
    private final ArrayDeque<Piece> spare = new ArrayDeque<>();
    private final ArrayDeque<Piece> loans = new ArrayDeque<>();
    private Piece first;

    /** No earlier piece has bytes to write. */
    private Piece cursor;

    /** The piece that grows as frames are staged. It may be empty, and is never a loan. */
    private Piece last;

    /** The chunk of the last piece, and the offset of that piece's end in it. */
    private Chunk chunk;

    private int tail;
    private int chunks;
    private int messageLoans;
    private long acknowledged;
    private long written;

    // The positions of the latest loan.
    private long loanStart;
    private long loanEnd;

    SendBuffer(ChunkPool pool) {
        this.pool = pool;
        chunk = takeChunk();
        last = new Piece();
        last.address = chunk.address();
        last.owned = chunk;
        first = last;
        cursor = last;
    }

    boolean isWritten() {
        return written == last.end();
    }

    /** A message's loan counts as the chunk that it will need after a break. */
    boolean isFull() {
        return chunks + messageLoans >= MOST_CHUNKS;
    }

    /** Whether the latest loan has bytes that are still to be written. */
    boolean isLending() {
        return written < loanEnd;
    }

    /** Whether a frame that is staged now would share a write with the one before it. */
    boolean endsInUnwrittenFrame() {
        return last.bytes > 0 && !isWritten();
    }

    /** The bytes that are still to be written, but for those of the latest loan. */
    long backlog() {
        return last.end() - written - Math.max(0, loanEnd - Math.max(written, loanStart));
    }

    int regionLoans() {
        return loans.size() - messageLoans;
    }

    boolean hasNoLoanBefore(long position) {
        return loans.isEmpty() || loans.element().start >= position;
    }

    /** Sees that the next so many staged bytes are contiguous, and gives their address. */
    long reserve(int bytes) {
        if (tail + bytes > ChunkPool.CHUNK_BYTES) {
            chunk = takeChunk();
            tail = 0;
            last = insertAfter(last, chunk.address(), 0, chunk);
        }
        return chunk.address() + tail;
    }

    @Boundary
    void stageWord(long value) {
        chunk.view().putLong(tail, value);
        advance(Long.BYTES);
    }

    void stageCopy(long from, int bytes) {
        Copies.copy(from, chunk.address() + tail, bytes);
        advance(bytes);
    }

    /** Stages reserved bytes that the caller has written in place. */
    void advance(int bytes) {
        tail += bytes;
        last.bytes += bytes;
    }

    void lend(TcpRegion region, long offset, int bytes) {
        addLoan(region, region.address() + offset, bytes);
    }

    /**
     * Lets a segment stand in for the bytes that were staged last, which are a copy of it and have been written. The
     * next frame then takes their place in the cache. Returns the position of the loan's end.
     */
    long swapForLoan(MemorySegment source, long offset, int bytes) {
        advance(-bytes);
        addLoan(source, offset, bytes);
        messageLoans++;
        return loanEnd;
    }

    private void addLoan(Object lender, long address, int bytes) {
        Piece loan = insertAfter(last, address, bytes, null);
        loan.lender = lender;
        loans.add(loan);
        loanStart = loan.start;
        loanEnd = loan.end();
        last.owned = null;
        last = insertAfter(loan, chunk.address() + tail, 0, chunk);
    }

    /** Writes what the socket takes, and returns whether it took any. Each piece is a write: gathering allocates. */
    boolean write(ChannelIo io) throws IOException {
        long before = written;
        boolean taken = true;
        while (taken && !isWritten()) {
            while (cursor.end() <= written) {
                cursor = requireNonNull(cursor.next);
            }
            int done = (int) (written - cursor.start);
            written += io.write(cursor.address + done, cursor.bytes - done);
            taken = written == cursor.end();
        }
        return written > before;
    }

    /** The socket has gone, and with it perhaps all that is not acknowledged. */
    void rewind() {
        written = acknowledged;
        cursor = first;
    }

    /** Goes on from a position that the peer has reached. It frees nothing, since a frame may be claimed meanwhile. */
    void skipTo(long position) throws ProtocolException {
        if (position < acknowledged || position > last.end()) {
            throw new ProtocolException(
                    "word that it has read " + position + " bytes, and not " + acknowledged + " to " + last.end());
        }
        written = Math.max(written, position);
    }

    /** Takes the peer's word that it has read the bytes before a position. */
    void acknowledge(long position) throws ProtocolException {
        skipTo(position);
        forgetUpTo(position);
    }

    void forgetUpTo(long position) {
        acknowledged = Math.max(acknowledged, position);
        written = Math.max(written, acknowledged);
        dropAcknowledged();
    }

    /**
     * Copies up to a chunk of the latest loan, and returns whether it could. It takes the loan's end, which is the last
     * to be acknowledged.
     */
    boolean copySomeLoan() {
        if (loans.isEmpty() || (isFull() && loans.getLast().lender instanceof TcpRegion)) {
            return false;
        }
        if (copyEnd(loans.getLast())) {
            loans.removeLast();
        }
        dropAcknowledged();
        return true;
    }

    void copyMessageLoans() {
        copyLoans(MemorySegment.class::isInstance);
    }

    /** Copies all loans of some lenders, even past the bound: the limits on fragments in flight bound a region's. */
    void copyLoans(Predicate<Object> lenders) {
        for (Iterator<Piece> each = loans.iterator(); each.hasNext(); ) {
            Piece loan = each.next();
            while (loan.lender != null && lenders.test(loan.lender)) {
                if (copyEnd(loan)) {
                    each.remove();
                }
            }
        }
    }

    /** Returns whether nothing is left of the loan. If memory runs out, the loan is as it was. */
    private boolean copyEnd(Piece loan) {
        Chunk copy = takeChunk();
        int bytes = Math.min(loan.bytes, ChunkPool.CHUNK_BYTES);
        int left = loan.bytes - bytes;
        MemorySegment source = loan.lender instanceof MemorySegment lent ? lent : NativeAccess.ALL;
        Copies.copy(source, loan.address + left, NativeAccess.ALL, copy.address(), bytes);
        insertAfter(loan, copy.address(), bytes, copy).start -= bytes;
        loan.bytes = left;
        if (loan.bytes == 0) {
            endLoan(loan);
        }
        return loan.bytes == 0;
    }

    private void endLoan(Piece loan) {
        messageLoans -= loan.lender instanceof MemorySegment ? 1 : 0;
        loan.lender = null;
    }

    private void dropAcknowledged() {
        while (first != last && first.end() <= acknowledged) {
            Piece dropped = first;
            first = requireNonNull(dropped.next);
            cursor = cursor == dropped ? first : cursor;
            if (dropped.lender != null) {
                endLoan(loans.remove());
            }
            if (dropped.owned != null) {
                pool.give(dropped.owned);
                chunks--;
            }
            spare.push(dropped);
        }
        if (last.end() == acknowledged) {
            // With nothing kept, staging starts over in the lines that are in the cache.
            last.start = acknowledged;
            last.address = chunk.address();
            last.bytes = 0;
            tail = 0;
        }
    }

    private Piece insertAfter(Piece before, long address, int bytes, @Nullable Chunk owned) {
        Piece piece = spare.isEmpty() ? new Piece() : spare.pop();
        piece.start = before.end();
        piece.address = address;
        piece.bytes = bytes;
        piece.owned = owned;
        piece.next = before.next;
        before.next = piece;
        return piece;
    }

    private Chunk takeChunk() {
        Chunk taken = pool.take();
        chunks++;
        return taken;
    }
}

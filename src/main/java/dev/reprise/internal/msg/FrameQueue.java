package dev.reprise.internal.msg;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.NativeBuffer;
import dev.reprise.internal.transport.Link;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a link so that sending never fails: frames that find no room wait here, in order. The queue has no limit of its
 * own, because its users bound what they send.
 */
final class FrameQueue {
    /** Frames for a severed peer are written here and never read. The stash may be closed by then. */
    private static final NativeBuffer UNHEARD = new NativeBuffer(Stash.LARGEST_BYTES);

    /** Fewer bytes take too little of the cache to be worth a loan. */
    private static final int LEAST_LENT_BYTES = 32 << 10;

    private final Link link;
    private final Channel channel;
    private final Stash stash;
    private final ArrayDeque<Stash.Piece> backlog = new ArrayDeque<>();
    private Stash.@Nullable Piece claimed;

    FrameQueue(Link link, Channel channel) {
        this.link = link;
        this.channel = channel;
        this.stash = channel.stash;
    }

    /**
     * Returns the payload size of a streamed frame. With its headers the frame stays within a power of two, because the
     * kernel cuts a write into packets of just under 64 KiB, and a tiny last packet would cost as much as a full one.
     */
    int pieceBytes() {
        return Integer.highestOneBit(link.frameLimit()) - 4 * NativeAccess.LINE;
    }

    int frameLimit() {
        return link.frameLimit();
    }

    boolean favoursAnswer() {
        return link.favoursAnswer();
    }

    @Boundary
    long claim(int bytes) {
        long frame = tryClaim(bytes);
        if (frame != 0) {
            return frame;
        }
        if (channel.absence() != null) {
            return UNHEARD.address();
        }
        claimed = stash.take(bytes);
        return claimed.address;
    }

    /**
     * Claims a frame directly in the link, or returns 0 if it would have to queue. This suits data that can wait in its
     * buffer.
     */
    long tryClaim(int bytes) {
        return backlog.isEmpty() && channel.absence() == null ? link.claim(bytes) : 0;
    }

    void commit() {
        Stash.Piece piece = claimed;
        if (piece != null) {
            claimed = null;
            backlog.add(piece);
            channel.enlist();
        } else if (channel.absence() == null) {
            link.commit();
        }
    }

    /**
     * Commits a frame from {@link #tryClaim} that ends in a copy of these bytes, and lends them if they are many. See
     * {@link Link#commitLending}.
     */
    long commitLending(MemorySegment source, long offset, int bytes) {
        if (bytes >= LEAST_LENT_BYTES) {
            return link.commitLending(source, offset, bytes);
        }
        link.commit();
        return Link.NO_LOAN;
    }

    boolean askBack(long loan) {
        return loan == Link.NO_LOAN || link.askBack(loan);
    }

    void onAnswered(long loan) {
        if (loan != Link.NO_LOAN) {
            link.onAnswered(loan);
        }
    }

    /** Ends a loan now, unless it is over. */
    void recall(long loan) {
        if (!askBack(loan)) {
            link.recallLoans();
        }
    }

    /** Sends a frame that has only its first word. */
    @Boundary
    void send(int type, int argument) {
        Frame.set(claim(Frame.WORD), 0, Frame.word(type, 0, argument));
        commit();
    }

    /** Sends bytes, split over as many frames as they need. */
    void send(int type, int argument, byte[] content) {
        int sent = 0;
        do {
            int part = Math.min(Frame.PART_BYTES, content.length - sent);
            long frame = claim(Frame.WORD + part);
            Frame.set(frame, 0, Frame.word(type, sent + part < content.length ? Frame.MORE : 0, argument));
            MemorySegment.copy(content, sent, NativeAccess.ALL, JAVA_BYTE, frame + Frame.WORD, part);
            commit();
            sent += part;
        } while (sent < content.length);
    }

    boolean isEmpty() {
        return backlog.isEmpty();
    }

    /** Moves queued frames into the link while it has room. Returns 0 if nothing moved. */
    int flush() {
        if (channel.absence() != null) {
            stash.giveAll(backlog);
        }
        int moved = 0;
        for (Stash.Piece piece = backlog.peek(); piece != null; piece = backlog.peek()) {
            long frame = link.claim(piece.length);
            if (frame == 0) {
                break;
            }
            Copies.copy(piece.address, frame, piece.length);
            link.commit();
            stash.give(backlog.remove());
            moved = 1;
        }
        return moved;
    }
}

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

/** A link that never refuses: a frame that finds no room waits here, in order. Its users bound what they send. */
final class FrameQueue {
    /** Frames for a severed peer are written here, and never read. By then the stash may be closed. */
    private static final NativeBuffer UNHEARD = new NativeBuffer(Stash.LARGEST_BYTES);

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
     * How much data a frame of a stream carries. With its headers it stays within a power of two: the kernel cuts a
     * write into packets of just under 64 KiB, and a tiny last one would cost as much as a whole one.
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

    /** For frames that can wait where they are: 0 unless the link takes it now. */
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

    /** A frame of one word. */
    @Boundary
    void send(int type, int argument) {
        Frame.set(claim(Frame.WORD), 0, Frame.word(type, 0, argument));
        commit();
    }

    /** Bytes, in as many frames as they need. */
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

    /** Returns 0 if nothing moved. */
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

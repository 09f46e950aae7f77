package dev.reprise.internal.msg;

import dev.reprise.internal.transport.Link;
import java.lang.foreign.MemorySegment;

/**
 * Sends a window's requests and answers to one peer. Each is one frame that is written and read in place, so its data
 * is copied no more often than a streamed message's. The window's own credits bound how many are in flight.
 */
public final class Requests {
    /** The room for a request's header words. With this size, its data begins on a cache line in a ring. */
    public static final int HEADER_BYTES = 15 * Frame.WORD;

    /** The index of the first word that the window may fill. The words before it identify the window. */
    public static final int FIRST_WORD = 3;

    private final Channel channel;
    private final long context;
    private final long window;
    private long latestLoan = Link.NO_LOAN;

    Requests(Channel channel, long context, long window) {
        this.channel = channel;
        this.context = context;
        this.window = window;
    }

    /** The most data in one frame. */
    public int mostBytes() {
        return channel.frames().pieceBytes();
    }

    /**
     * Returns the address of a frame for this much data, or 0 if the link is full. A successful claim needs a {@link
     * #commit}.
     */
    public long tryClaim(int bytes) {
        return channel.frames().tryClaim(HEADER_BYTES + bytes);
    }

    /** Returns the address of a frame without data. This always succeeds, because such a frame can be queued. */
    public long claim() {
        return channel.frames().claim(HEADER_BYTES);
    }

    /** Sends the claimed frame. If it could not be filled, the peer skips it. */
    public void commit(long frame, int bytes, boolean filled) {
        head(frame, bytes, filled);
        channel.frames().commit();
    }

    /**
     * Sends a frame from {@link #tryClaim}, whose data is a copy of these bytes, and {@linkplain Link#commitLending
     * lends} them if they are in an array. Other memory could be freed before the loan is over.
     */
    public long commitLending(long frame, MemorySegment source, long offset, int bytes) {
        if (source.isNative()) {
            commit(frame, bytes, true);
            return Link.NO_LOAN;
        }
        head(frame, bytes, true);
        long loan = channel.frames().commitLending(source, offset, bytes);
        latestLoan = Math.max(latestLoan, loan);
        return loan;
    }

    /** As {@link Link#askBack}. */
    public boolean askBack(long loan) {
        return channel.frames().askBack(loan);
    }

    /** Ends all loans now. */
    public void recallLoans() {
        if (latestLoan != Link.NO_LOAN) {
            channel.frames().recall(latestLoan);
        }
    }

    private void head(long frame, int bytes, boolean filled) {
        set(frame, 0, filled ? Frame.word(Frame.REQUEST, 0, 0) : Frame.VOID);
        set(frame, 1, context);
        set(frame, 2, window);
        channel.count(bytes);
    }

    public static long get(long frame, int word) {
        return Frame.get(frame, word);
    }

    public static void set(long frame, int word, long value) {
        Frame.set(frame, word, value);
    }
}

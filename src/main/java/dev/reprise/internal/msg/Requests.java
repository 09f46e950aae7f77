package dev.reprise.internal.msg;

/**
 * A window's requests and answers to one peer. Each is one frame, which is written and read where it lies, so data is
 * copied no more often than a streamed message's. The window's own credits bound them.
 */
public final class Requests {
    /** What the words of a request may fill. In a ring its data then begins on a cache line. */
    public static final int HEADER_BYTES = 15 * Frame.WORD;

    /** The first word that is the window's to fill. Those before it address the window. */
    public static final int FIRST_WORD = 3;

    private final Channel channel;
    private final long context;
    private final long window;

    Requests(Channel channel, long context, long window) {
        this.channel = channel;
        this.context = context;
        this.window = window;
    }

    /** The most data in one frame. */
    public int mostBytes() {
        return channel.frames().pieceBytes();
    }

    /** Where to write a frame with so much data, or 0 if the link has no room now. A {@link #commit} must follow. */
    public long tryClaim(int bytes) {
        return channel.frames().tryClaim(HEADER_BYTES + bytes);
    }

    /** The same for a frame with no data, which can always be taken. */
    public long claim() {
        return channel.frames().claim(HEADER_BYTES);
    }

    /** Sends the claimed frame. One that could not be filled is passed over by the peer. */
    public void commit(long frame, int bytes, boolean filled) {
        set(frame, 0, filled ? Frame.word(Frame.REQUEST, 0, 0) : Frame.VOID);
        set(frame, 1, context);
        set(frame, 2, window);
        channel.frames().commit();
        channel.count(bytes);
    }

    public static long get(long frame, int word) {
        return Frame.get(frame, word);
    }

    public static void set(long frame, int word, long value) {
        Frame.set(frame, word, value);
    }
}

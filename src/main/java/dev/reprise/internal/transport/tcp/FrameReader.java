package dev.reprise.internal.transport.tcp;

import static java.util.Objects.requireNonNull;

import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.NativeBuffer;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Decodes one authenticated stream, and applies its puts and signals. It never waits for anything but bytes. Small
 * frames arrive together in a buffer; what a large payload lacks after that is read straight into its destination.
 */
final class FrameReader {
    private static final int CAPACITY = Frames.SMALL_BYTES + 4 * Frames.LONGEST_HEAD_BYTES;
    private static final int SHORT_READ_BYTES = 4 << 10;
    private static final int READS_PER_POLL = 4;

    /** What the frames mean beyond memory. */
    interface Listener {
        void onAckWanted();

        void onAck(int frames, long position) throws ProtocolException;

        /** The region is {@link TcpRegion#GONE} if the get is late. */
        void onGet(TcpRegion region, long offset, int bytes) throws ProtocolException;

        /** Names the destination of the oldest open get, with {@link #readInto}. */
        void onReplyBegun(int bytes) throws ProtocolException;

        void onReplyEnded() throws ProtocolException;

        void onMessage(long address, int length);
    }

    /** The peer has ended its stream on purpose. */
    static final class HungUpException extends IOException {
        private static final long serialVersionUID = 1;
    }

    private final Regions regions;
    private final Listener listener;
    private final NativeBuffer memory = new NativeBuffer(CAPACITY);
    private final ByteBuffer buffer = Frames.view(memory);
    private final long address = memory.address();
    private @Nullable ChannelIo io;
    private int head;
    private int tail;

    /** Small after a large payload: another is likely, and any of it that is read into the buffer must be copied. */
    private int readAhead = CAPACITY;

    private long bytesRead;
    private long beatBytes;
    private long lentBytes;

    // The frame whose payload is arriving.
    private long header;
    private TcpRegion target = TcpRegion.GONE;
    private long targetOffset;
    private int missing;

    private TcpRegion counters = TcpRegion.GONE;
    private long counter;
    private long value;

    FrameReader(Regions regions, Listener listener) {
        this.regions = regions;
        this.listener = listener;
    }

    /** The stream goes on by this channel, perhaps in the middle of a frame. */
    void attach(ChannelIo next) {
        io = next;
    }

    long bytesRead() {
        return bytesRead;
    }

    /** How many of the bytes that were read came in {@link Frames#LENT} frames. */
    long lentBytes() {
        return lentBytes;
    }

    /** Whether the frame that is arriving will ask for an acknowledgement. */
    boolean expectsAckedFrame() {
        return missing > 0 && has(Frames.ACKED);
    }

    /**
     * Takes a bounded amount from the channel, and returns whether there was any but beats, which should not keep
     * an idle rank awake.
     *
     * @throws HungUpException at the end of the stream, once all before it has been delivered
     * @throws EOFException if the channel ends before the stream does
     * @throws ProtocolException for a frame that breaks the format or its bounds, before it has any effect
     */
    @Boundary
    boolean poll() throws IOException {
        long before = bytesRead - beatBytes;
        boolean more = true;
        for (int reads = 0; more && reads < READS_PER_POLL; reads++) {
            more = (missing > 0 && target.isOpen()) ? readPayload() : readFrames();
        }
        return bytesRead - beatBytes != before;
    }

    void readInto(TcpRegion region, long offset) {
        target = region;
        targetOffset = offset;
    }

    private int received() {
        return Frames.length(header) - missing;
    }

    /** Where the payload's next byte belongs. */
    private long destination() {
        return target.address() + targetOffset + received();
    }

    private boolean readPayload() throws IOException {
        int bytes = read(destination(), missing);
        if (bytes > 0) {
            advance(bytes);
        }
        return false;
    }

    /** Returns whether another read is likely to find more. */
    private boolean readFrames() throws IOException {
        if (head > 0) {
            if (head < tail) {
                buffer.put(0, buffer, head, tail - head);
            }
            tail -= head;
            head = 0;
        }
        int limit = missing > 0 ? CAPACITY : Math.min(CAPACITY, tail + readAhead);
        int bytes = read(address + tail, limit - tail);
        if (bytes == 0) {
            return false;
        }
        tail += bytes;
        boolean whole = true;
        while (whole && head < tail) {
            whole = missing > 0 ? copyPayload() : decode();
        }
        readAhead = tail == limit && missing == 0 ? CAPACITY : readAhead;
        return tail == limit || missing > 0;
    }

    @Boundary
    private int read(long into, int most) throws IOException {
        int bytes = requireNonNull(io).read(into, most);
        if (bytes < 0) {
            throw new EOFException();
        }
        bytesRead += bytes;
        return bytes;
    }

    private boolean copyPayload() throws ProtocolException {
        int bytes = Math.min(missing, tail - head);
        if (target.isOpen()) {

            Copies.copy(address + head, destination(), bytes);
        }
        head += bytes;
        advance(bytes);
        return true;
    }

    private void advance(int bytes) throws ProtocolException {
        missing -= bytes;
        if (missing == 0) {
            land();
        }
    }

    /** Acts on the next frame, unless too little of it has arrived. */
    @Boundary
    private boolean decode() throws IOException {
        if (tail - head < Frames.HEADER_BYTES) {
            return false;
        }
        header = word(head, 0);
        int needed = Frames.check(header);
        if (tail - head < needed) {
            return false;
        }
        int body = head + Frames.HEADER_BYTES;
        int length = Frames.length(header);
        head += needed;
        switch (Frames.type(header)) {
            case Frames.PUT -> {
                readInto(regions.find(word(body, 0), word(body, 1), length), word(body, 1));
                if (has(Frames.SIGNALLED)) {
                    readSignal(body + 2 * Long.BYTES);
                }
                awaitPayload(length);
            }
            case Frames.SIGNAL -> {
                readSignal(body);
                raise();
            }
            case Frames.GET ->
                listener.onGet(regions.find(word(body, 0), word(body, 1), length), word(body, 1), length);
            case Frames.REPLY -> {
                listener.onReplyBegun(length);
                awaitPayload(length);
            }
            case Frames.GONE -> listener.onReplyEnded();
            case Frames.ACK -> listener.onAck(length, word(body, 0));
            case Frames.END -> throw new HungUpException();
            case Frames.MESSAGE -> {
                lentBytes += has(Frames.LENT) ? length : 0;
                listener.onMessage(address + body, length);
            }
            default -> beatBytes += has(Frames.ACKED) ? 0 : Frames.HEADER_BYTES; // It has done its work by arriving.
        }
        if (missing == 0) {
            land();
        }
        return true;
    }

    private void awaitPayload(int payloadBytes) {
        missing = payloadBytes;
        if (payloadBytes > 0) {
            readAhead = payloadBytes > Frames.SMALL_BYTES ? SHORT_READ_BYTES : CAPACITY;
        }
    }

    private void land() throws ProtocolException {
        // Data that was dropped, even in part, is not signalled.
        if (has(Frames.SIGNALLED) && target.isOpen()) {
            raise();
        }
        if (Frames.type(header) == Frames.REPLY) {
            listener.onReplyEnded();
        }
        if (has(Frames.ACKED)) {
            listener.onAckWanted();
        }
    }

    private void readSignal(int at) throws ProtocolException {
        counter = word(at, 1);
        value = word(at, 2);
        counters = regions.find(word(at, 0), counter, Long.BYTES);
        if (counters.isOpen() && (counters.address() + counter) % Long.BYTES != 0) {
            throw new ProtocolException("a signal for the misaligned offset " + counter);
        }
    }

    private void raise() {
        if (counters.isOpen()) {
            NativeAccess.raise(counters.address() + counter, value);
        }
    }

    private boolean has(int flag) {
        return (Frames.flags(header) & flag) != 0;
    }

    @Boundary
    private long word(int at, int index) {
        return buffer.getLong(at + index * Long.BYTES);
    }
}

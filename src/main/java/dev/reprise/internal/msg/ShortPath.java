package dev.reprise.internal.msg;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.Inbox;
import java.lang.foreign.MemorySegment;

/**
 * The fast path for small messages to and from a mapped peer. The caller writes and reads the frames in place, with no
 * {@link Send}, {@link Envelope} or {@link Receive}. They are ordinary eager frames, so each end decides for itself
 * whether to use this path. A step that fails changes nothing, and the caller then takes the general path, which also
 * reports any error.
 */
public final class ShortPath {

    /** The largest message for this path. A larger one may be faster to pull. */
    public static final long MOST_BYTES = Outbound.LEAST_PULLED_BYTES - 1;

    private final Channel channel;
    private final FrameQueue frames;
    private final Outbound outbound;
    private final Inbound inbound;
    private final Inbox inbox;
    private long frame;

    ShortPath(Channel channel, Inbound inbound, Inbox inbox) {
        this.channel = channel;
        this.frames = channel.frames();
        this.outbound = channel.outbound();
        this.inbound = inbound;
        this.inbox = inbox;
    }

    /** Sends as many bytes as the header says, at most {@link #MOST_BYTES}, or returns false. */
    @Boundary
    public boolean trySend(MessageHeader header, MemorySegment data, long offset) {
        long bytes = header.bytes;
        long cost = Inbound.costOf(header.collective, bytes);
        long claimed = outbound.admits(cost) ? frames.tryClaim(Frame.HEADER_BYTES + (int) bytes) : 0;
        if (claimed == 0) {
            return false;
        }
        header.write(claimed, Frame.EAGER);
        boolean filled = tryCopy(data, offset, NativeAccess.ALL, claimed + Frame.HEADER_BYTES, bytes);
        if (!filled) {
            NativeAccess.set(claimed, Frame.VOID);
        }
        frames.commit();
        if (filled) {
            outbound.charge(cost, bytes);
        }
        return filled;
    }

    /**
     * Spins for the next frame, and returns whether it is the expected message. If it is, {@link #bytes}, {@link
     * #balance}, {@link #data}, {@link #tryRead} and {@link #consume} apply to that message.
     */
    @Boundary
    public boolean await(MessageHeader expected, int spins) {
        if (channel.absence() != null) {
            return false;
        }
        long next = inbox.peek();
        for (int left = spins; next == 0 && left > 0; left--) {
            Thread.onSpinWait();
            next = inbox.peek();
        }
        frame = next;
        return (next == 0 ? 1 : expected.differenceFrom(next)) == 0;
    }

    public boolean hasFrame() {
        return inbox.peek() != 0;
    }

    public long bytes() {
        return (long) inbox.length() - Frame.HEADER_BYTES;
    }

    public long balance() {
        return MessageHeader.balanceOf(frame);
    }

    /** Returns the address of the message's data. */
    public long data() {
        return frame + Frame.HEADER_BYTES;
    }

    public boolean tryRead(MemorySegment into, long offset) {
        return tryCopy(NativeAccess.ALL, data(), into, offset, bytes());
    }

    /** Releases the message's frame and its credit, and returns its length. */
    @CanIgnoreReturnValue
    @Boundary
    public long consume(MessageHeader expected) {
        long bytes = bytes();
        inbox.consume();
        inbound.giveCredit(Inbound.costOf(expected.collective, bytes));
        channel.shortReceives++;
        return bytes;
    }

    /** Copies bytes, or returns false if an arena was closed. */
    public static boolean tryCopy(MemorySegment from, long fromAt, MemorySegment to, long toAt, long bytes) {
        try {
            if (bytes > 0) {
                Copies.copy(from, fromAt, to, toAt, bytes);
            }
            return true;
        } catch (IllegalStateException closedArena) {
            return false;
        }
    }
}

package dev.reprise.internal.transport.tcp;

import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.net.Duplex;
import dev.reprise.internal.transport.Link;
import dev.reprise.internal.transport.RemoteMemory;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one stream into a {@link SendBuffer}, and writes it to one channel after another. Frames are staged, except
 * for a large payload, which is lent and written from where it lies.
 *
 * <p>All is guarded by this object's monitor, because {@link #beat} comes from a thread without the progress lock. That
 * is also why the {@link Greeting} is exchanged here: a rank must show life even if its poller has no time for that.
 */
final class FrameWriter {
    /** So much may be staged ahead of the socket. A signal has to wait behind all of it. */
    private static final int MOST_BACKLOG_BYTES = 2 * Frames.SMALL_BYTES;

    private final SendBuffer buffer;
    private @Nullable Duplex channel;
    private @Nullable ChannelIo io;

    /** Null once the stream has resumed on the latest channel. */
    private @Nullable Greeting greeting;

    private @Nullable IOException failure;

    /** The length of the message that is being written after the staged frames, or -1. */
    private int claimed = -1;

    FrameWriter(ChunkPool pool) {
        buffer = new SendBuffer(pool);
    }

    /** Takes the next channel, and how much of the peer's stream came by the earlier ones. */
    synchronized void attach(Duplex connected, ChannelIo direct, long bytesRead) {
        channel = connected;
        io = direct;
        greeting = new Greeting(bytesRead);
        failure = null;
    }

    /** Until the next channel nothing is written, and no lent memory is read. */
    synchronized void detach() {
        channel = null;
        buffer.rewind();
    }

    /** Advances the greeting, and returns whether it is over, so that what the channel brings next is frames. */
    synchronized boolean tryResume() throws IOException {
        write();
        if (greeting != null && failure != null) {
            throw failure;
        }
        return greeting == null;
    }

    /** Why writing has stopped, if it has. */
    synchronized @Nullable IOException failure() {
        return failure;
    }

    /** Whether frames can be written now. */
    synchronized boolean isAttached() {
        return channel != null && greeting == null;
    }

    synchronized boolean isEmpty() {
        return buffer.isWritten() && (channel == null || channel.isFlushed());
    }

    /** Whether it holds bytes back only because the socket is full. */
    synchronized boolean isStalled() {
        return !isEmpty() && isAttached();
    }

    /** Whether a lent payload is still to be written. */
    synchronized boolean isLending() {
        return buffer.isLending();
    }

    /** How many lent payloads it may have to read again from their regions. */
    synchronized int regionLoans() {
        return buffer.regionLoans();
    }

    /** Whether it will read no lent memory again for the bytes before a position. */
    synchronized boolean hasNoLoanBefore(long position) {
        return buffer.hasNoLoanBefore(position);
    }

    /** Whether a frame that is staged now would cost no write of its own. */
    synchronized boolean endsInUnwrittenFrame() {
        return buffer.endsInUnwrittenFrame();
    }

    /** Whether any frame with so much payload may be staged. */
    synchronized boolean hasRoom(int payloadBytes) {
        return buffer.backlog() + Frames.LONGEST_HEAD_BYTES + payloadBytes <= MOST_BACKLOG_BYTES && !buffer.isFull();
    }

    /** A frame that is only a header. */
    synchronized void bare(int type, int flags, int length) {
        begin(type, flags, length, 0);
    }

    /** It needs no room, or two ranks whose buffers are full would wait for each other. */
    synchronized void ack(int frames, long bytesRead) {
        buffer.reserve(Frames.ACK_BYTES);
        buffer.stageWord(Frames.header(Frames.ACK, 0, frames));
        buffer.stageWord(bytesRead);
    }

    /** The peer has read so many bytes of this stream. */
    synchronized void acknowledge(long position) throws ProtocolException {
        buffer.acknowledge(position);
    }

    /** The peer has read at least so many. */
    synchronized void forgetUpTo(long position) {
        buffer.forgetUpTo(position);
    }

    /** Where to write a message's payload, or 0 if it does not fit. Nothing else is staged until {@link #commit}. */
    synchronized long claim(int length) {
        if (!hasRoom(length)) {
            return 0;
        }
        claimed = length;
        return reserve(length) + Frames.HEADER_BYTES;
    }

    synchronized void commit() {
        stageClaimed(0);
    }

    /** As {@link Link#commitLending}. A loan's number is the position of its end. */
    synchronized long commitLending(MemorySegment source, long offset, int bytes) {
        stageClaimed(Frames.LENT);
        write();
        return buffer.isWritten() ? buffer.swapForLoan(source, offset, bytes) : Link.NO_LOAN;
    }

    synchronized void signal(int flags, RemoteMemory counters, long counter, long value) {
        begin(Frames.SIGNAL, flags, 0, 0);
        place(counters, counter);
        buffer.stageWord(value);
    }

    synchronized void get(RemoteMemory target, long from, int length) {
        begin(Frames.GET, 0, length, 0);
        place(target, from);
    }

    /** A put, with a signal unless {@code counters} is null. */
    @Boundary
    synchronized void put(
            int flags,
            TcpRegion source,
            long from,
            RemoteMemory target,
            long to,
            int length,
            @Nullable RemoteMemory counters,
            long counter,
            long value) {
        int staged = stagedPart(length);
        begin(Frames.PUT, counters == null ? flags : flags | Frames.SIGNALLED, length, staged);
        place(target, to);
        if (counters != null) {
            place(counters, counter);
            buffer.stageWord(value);
        }
        payload(source, from, length, staged);
    }

    /** The answer to a get. */
    synchronized void reply(int flags, TcpRegion source, long from, int length) {
        int staged = stagedPart(length);
        begin(Frames.REPLY, flags, length, staged);
        payload(source, from, length, staged);
    }

    /** Whether a payload is staged rather than lent. */
    static boolean copies(int length) {
        return length <= Frames.SMALL_BYTES;
    }

    /** Stops reading a region that is being closed. A reply that has begun must go on, so it is copied. */
    synchronized void release(TcpRegion region) {
        buffer.copyLoans(region::equals);
    }

    /** Stops reading the memory that messages have lent. */
    synchronized void releaseMessages() {
        buffer.copyMessageLoans();
    }

    /** As {@link SendBuffer#copySomeLoan}. */
    synchronized boolean copySomeLoan() {
        return buffer.copySomeLoan();
    }

    /** Writes what the socket takes, and returns whether it took any. */
    @Boundary
    synchronized boolean write() {
        if (channel == null || io == null) {
            return false;
        }
        try {
            boolean flushed = channel.flush();
            if (greeting != null && greeting.exchange(channel)) {
                buffer.skipTo(greeting.peersPosition());
                buffer.copyMessageLoans();
                greeting = null;
            }
            return (greeting == null && buffer.write(io)) || flushed;
        } catch (IOException e) {
            // The reader reports it, once it has delivered what the peer sent before the connection broke.
            failure = e;
            detach();
            return false;
        }
    }

    /**
     * Gets some bytes to the peer: those that are due, which may be the middle of a frame, or else a beat. A beat needs
     * no room, since nobody may be reading the acknowledgements that would make some.
     */
    synchronized void beat() {
        if (isAttached() && isEmpty() && claimed < 0) {
            bare(Frames.BEAT, 0, 0);
        }
        write();
    }

    /** How much of a payload is copied. The rest is lent. */
    private static int stagedPart(int length) {
        return copies(length) ? length : Frames.LEAD_BYTES;
    }

    private void stageClaimed(int flags) {
        buffer.stageWord(Frames.header(Frames.MESSAGE, flags, claimed));
        buffer.advance(claimed);
        claimed = -1;
    }

    private void begin(int type, int flags, int length, int payloadBytes) {
        reserve(payloadBytes);
        buffer.stageWord(Frames.header(type, flags, length));
    }

    /** Leaves space for an acknowledgement to follow the frame in the same write. */
    private long reserve(int payloadBytes) {
        return buffer.reserve(Frames.LONGEST_HEAD_BYTES + payloadBytes + Frames.ACK_BYTES);
    }

    private void place(RemoteMemory region, long offset) {
        buffer.stageWord(RemoteRegion.idOf(region));
        buffer.stageWord(offset);
    }

    private void payload(TcpRegion source, long from, int length, int staged) {
        buffer.stageCopy(source.address() + from, staged);
        if (staged < length) {
            buffer.lend(source, from + staged, length - staged);
        }
    }
}

package dev.reprise.internal.transport.tcp;

import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.NativeBuffer;
import dev.reprise.internal.net.Duplex;
import dev.reprise.internal.transport.RemoteMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one stream. Frames are staged in a bounded buffer, except for one large payload at a time, which is lent and
 * written from where it lies:
 *
 * <pre>
 * head          mark                      tail
 *  │ frames, a head │ ·· lent payload ·· │ later frames │
 * </pre>
 *
 * <p>All is guarded by this object's monitor, because {@link #beat} comes from a thread without the progress lock. The
 * two parts go in two writes, since the JDK's gathering write allocates.
 */
final class FrameWriter {
    private static final int CAPACITY = 2 * Frames.SMALL_BYTES;

    private final NativeBuffer memory = new NativeBuffer(CAPACITY);
    private final ByteBuffer buffer = Frames.view(memory);
    private final long address = memory.address();
    private @Nullable Duplex channel;
    private @Nullable ChannelIo io;
    private @Nullable IOException failure;
    private int head;
    private int mark;
    private int tail;

    /** The length of the message that is being written after the tail, or -1. */
    private int claimed = -1;

    private TcpRegion lender = TcpRegion.GONE;
    private long lentOffset;
    private int lentBytes;

    /** Holds the rest of a payload whose region was closed. */
    private @Nullable NativeBuffer rescued;

    synchronized void attach(Duplex connected, ChannelIo direct) {
        channel = connected;
        io = direct;
    }

    /** After this nothing is written, and no lent memory is read. */
    synchronized void detach() {
        channel = null;
    }

    /** Why writing has stopped, if it has. */
    synchronized @Nullable IOException failure() {
        return failure;
    }

    synchronized boolean isAttached() {
        return channel != null;
    }

    synchronized boolean isEmpty() {
        return head == tail && lentBytes == 0 && (channel == null || channel.isFlushed());
    }

    /** Whether it holds bytes back only because the socket is full. */
    synchronized boolean isStalled() {
        return !isEmpty() && channel != null && !channel.isHandshaking();
    }

    synchronized boolean isLending() {
        return lentBytes > 0;
    }

    /** Whether any frame with so much payload fits. A beat leaves the answer true, as it fills only an empty buffer. */
    synchronized boolean hasRoom(int payloadBytes) {
        return tail - head + Frames.HEADER_BYTES + Frames.LONGEST_HEAD_BYTES + payloadBytes <= CAPACITY;
    }

    /** A frame that is only a header. */
    synchronized void bare(int type, int flags, int length) {
        begin(type, flags, length, 0);
    }

    /** Where to write a message's payload, or 0 if it does not fit. Nothing else is staged until {@link #commit}. */
    synchronized long claim(int length) {
        if (!hasRoom(length)) {
            return 0;
        }
        makeRoom(length);
        claimed = length;
        return address + tail + Frames.HEADER_BYTES;
    }

    synchronized void commit() {
        word(Frames.header(Frames.MESSAGE, 0, claimed));
        tail += claimed;
        claimed = -1;
    }

    synchronized void signal(int flags, RemoteMemory counters, long counter, long value) {
        begin(Frames.SIGNAL, flags, 0, 0);
        place(counters, counter);
        word(value);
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
            word(value);
        }
        payload(source, from, length, staged);
    }

    /** The answer to a get. */
    synchronized void reply(int flags, TcpRegion source, long from, int length) {
        int staged = stagedPart(length);

        begin(Frames.REPLY, flags, length, staged);
        payload(source, from, length, staged);
    }

    /** Whether a payload would be staged rather than lent. */
    synchronized boolean copies(int length) {
        return length <= Frames.SMALL_BYTES && hasRoom(length);
    }

    /** Stops reading a region that is being closed. A reply that has begun must go on, so its rest is copied. */
    synchronized void release(TcpRegion region) {
        if (lentBytes > 0 && lender == region && rescued == null) {
            rescued = new NativeBuffer(lentBytes);
            Copies.copy(region.address() + lentOffset, rescued.address(), lentBytes);
        }
    }

    /** Writes what the socket takes, and returns whether it took any. */
    @Boundary
    synchronized boolean write() {
        if (channel == null || io == null) {
            return false;
        }
        try {
            int bytes = channel.flush() ? 1 : 0;
            if (lentBytes > 0) {
                bytes += writeStaged(io, mark);
                bytes += head == mark ? writeLent(io) : 0;
            }
            bytes += lentBytes == 0 ? writeStaged(io, tail) : 0;
            return bytes > 0;
        } catch (IOException e) {
            // The reader reports it, once it has delivered what the peer sent before the connection broke.
            failure = e;
            channel = null;
            return false;
        }
    }

    /** Gets some bytes to the peer: those that are due, which may be the middle of a frame, or else a beat. */
    synchronized void beat() {
        if (channel != null && isEmpty() && claimed < 0) {
            begin(Frames.BEAT, 0, 0, 0);
        }
        write();
    }

    private int writeStaged(ChannelIo out, int end) throws IOException {
        int bytes = head == end ? 0 : out.write(address + head, end - head);
        head += bytes;
        return bytes;
    }

    private int writeLent(ChannelIo out) throws IOException {
        int bytes;
        if (rescued != null) {
            bytes = out.write(rescued.address() + rescued.bytes() - lentBytes, lentBytes);

        } else {
            bytes = out.write(lender.address() + lentOffset, lentBytes);
        }
        lentOffset += bytes;
        lentBytes -= bytes;
        if (lentBytes == 0) {
            rescued = null;
        }
        return bytes;
    }

    /** How much of a payload is copied. The rest is lent. */
    private int stagedPart(int length) {
        if (copies(length)) {
            return length;
        }
        return hasRoom(Frames.LEAD_BYTES) ? Frames.LEAD_BYTES : 0;
    }

    private void begin(int type, int flags, int length, int payloadBytes) {
        makeRoom(payloadBytes);
        word(Frames.header(type, flags, length));
    }

    private void makeRoom(int payloadBytes) {
        if (head == tail || tail + Frames.LONGEST_HEAD_BYTES + payloadBytes > CAPACITY) {
            if (head < tail) {
                buffer.put(0, buffer, head, tail - head);
            }
            mark = Math.max(0, mark - head);
            tail -= head;
            head = 0;
        }
    }

    private void place(RemoteMemory region, long offset) {
        word(RemoteRegion.idOf(region));
        word(offset);
    }

    @Boundary
    private void word(long value) {
        buffer.putLong(tail, value);
        tail += Long.BYTES;
    }

    private void payload(TcpRegion source, long from, int length, int staged) {
        Copies.copy(source.address() + from, address + tail, staged);
        tail += staged;
        if (staged < length) {
            mark = tail;
            lender = source;
            lentOffset = from + staged;
            lentBytes = length - staged;
        }
    }
}

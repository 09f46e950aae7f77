package dev.reprise.internal.transport.tcp;

import static java.util.Objects.requireNonNull;

import dev.reprise.internal.net.Duplex;
import dev.reprise.internal.net.Sockets;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.MessageHandler;
import dev.reprise.internal.transport.limit.Fragment;
import dev.reprise.internal.transport.limit.Limiter;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * The two streams between this rank and a peer, from the first use on. They outlive the channels that carry them.
 *
 * <pre>
 * DIALLING ── attach ─► GREETING ─► OPEN
 *     ▲                     │         │
 *     └────── detach ───────┴─────────┘
 * </pre>
 */
final class Connection implements FrameReader.Listener {
    private enum State {
        DIALLING,
        GREETING,
        OPEN
    }

    private final int peer;
    private final MessageHandler handler;
    private final Limiter limiter;
    private final FrameReader reader;
    private final TcpSendQueue sendQueue;
    private final Completion replies = Completion.local();
    private State state = State.DIALLING;

    /** The latest channel, which may have been closed. A sleeper reads this without the lock. */
    private volatile @Nullable Duplex channel;

    private boolean delivering;
    private boolean finished;

    // How much had been read when silence was last measured, and for how long it has not changed.
    private long heardAt;
    private long silentNanos;
    private boolean silent;

    /** How much had been read when the peer last dialled in spite of this channel, or -1. */
    private long dialledAt = -1;

    /** Why the last channel was given up, until the streams have resumed on another. */
    @Nullable
    String breakage;

    /** Whether the transport has it on its list of those to pump. */
    boolean listed;

    /** Whether its socket was full when a sleeper last armed {@link SocketEvents}. */
    volatile boolean stalled;

    Connection(int peer, MessageHandler handler, Limiter limiter, Regions regions, ChunkPool pool) {
        this.peer = peer;
        this.handler = handler;
        this.limiter = limiter;
        this.reader = new FrameReader(regions, this);
        this.sendQueue = new TcpSendQueue(peer, limiter, new FrameWriter(pool), reader);
    }

    int peer() {
        return peer;
    }

    TcpSendQueue sendQueue() {
        return sendQueue;
    }

    /** Whether it has ever had a channel. */
    boolean isEstablished() {
        return channel != null;
    }

    boolean hasChannel() {
        return state != State.DIALLING;
    }

    boolean isGreeting() {
        return state == State.GREETING;
    }

    /** Whether it has a channel that has not fallen silent. */
    boolean isSound() {
        return hasChannel() && !(silent && heardAt == bytesRead());
    }

    SocketChannel channel() {
        return requireNonNull(channel).socket();
    }

    /** The heartbeat thread may have taken the greeting from the socket, so that no selector tells of it. */
    boolean hasBufferedInput() {
        return isGreeting() || (hasChannel() && requireNonNull(channel).hasBufferedInput());
    }

    void attach(Duplex authenticated) {
        ChannelIo io = new ChannelIo(authenticated);
        channel = authenticated;
        state = State.GREETING;
        silentNanos = 0;
        silent = false;
        dialledAt = -1;
        reader.attach(io);
        sendQueue.writer().attach(authenticated, io, bytesRead());
    }

    /** Gives up the channel, and keeps both streams for the next. */
    void detach(String why) {
        state = State.DIALLING;
        breakage = breakage == null ? why : breakage;
        sendQueue.writer().detach();
        Sockets.reset(channel());
    }

    /** As {@link FrameWriter#tryResume}. */
    boolean tryResume() throws IOException {
        state = sendQueue.writer().tryResume() ? State.OPEN : State.GREETING;
        return state == State.OPEN;
    }

    long bytesRead() {
        return reader.bytesRead();
    }

    /** As {@link FrameReader#poll}. Messages are dropped unless they are to be delivered. */
    boolean read(boolean deliver) throws IOException {
        delivering = deliver;
        return reader.poll();
    }

    /** Adds to the channel's silence, and returns whether that has just passed the limit. */
    boolean fallsSilent(long elapsedNanos, long limitNanos) {
        boolean before = silent;
        silentNanos = heardAt == bytesRead() ? silentNanos + elapsedNanos : 0;
        heardAt = bytesRead();
        silent = silentNanos > limitNanos;
        return silent && !before;
    }

    /**
     * Notes a dial from the peer, and returns whether it should replace the channel. A dial that crossed this channel's
     * own comes once. A peer that dials twice, and sends nothing in between, has lost the channel.
     */
    boolean yieldsToDial() {
        boolean again = dialledAt == bytesRead();
        dialledAt = bytesRead();
        return again || !isSound();
    }

    /**
     * A step of closing: ends the outgoing stream once all is written, and returns whether it did so now. The
     * connection stays until the peer's stream ends too, since only that shows that nothing needs resending.
     */
    boolean finish() {
        if (finished || !isEstablished() || !sendQueue.isEmpty() || !limiter.hasPushed(peer, limiter.ticket())) {
            return false;
        }
        finished = true;
        sendQueue.writer().bare(Frames.END, 0, 0);
        return true;
    }

    /** Completes all that is pending, and closes the channel. */
    void abandon() {
        FrameWriter writer = sendQueue.writer();
        if (writer.isEmpty()) {
            // This spares the peer a dial, by which it would learn the same.
            writer.bare(Frames.END, 0, 0);
            writer.write();
        }
        state = State.DIALLING;
        sendQueue.abandon();
        if (isEstablished()) {
            Sockets.close(channel());
        }
    }

    @Override
    public void onAckWanted() {
        sendQueue.oweAck();
    }

    @Override
    public void onAck(int frames, long position) throws ProtocolException {
        sendQueue.acknowledged(frames, position);
    }

    @Override
    public void onGet(TcpRegion region, long offset, int bytes) throws ProtocolException {
        sendQueue.oweReply();
        // Each is one fragment, and the limiter keeps those in order, so replies need no tags.
        limiter.push(peer, region, offset, RemoteRegion.REQUESTER, 0, bytes, null, 0, 0, replies);
    }

    @Override
    public void onReplyBegun(int bytes) throws ProtocolException {
        Fragment get = sendQueue.oldestGet();
        if (bytes != get.bytes()) {
            throw new ProtocolException("a reply of " + bytes + " bytes to a get of " + get.bytes());
        }
        reader.readInto((TcpRegion) get.transfer().local(), get.localOffset());
    }

    @Override
    public void onReplyEnded() throws ProtocolException {
        sendQueue.answered();
    }

    @Override
    public void onMessage(long address, int length) {
        if (delivering) {
            handler.onMessage(peer, address, length);
        }
    }
}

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

/** One peer: what goes to it from the first use on, and what comes from it once a channel has been authenticated. */
final class Connection implements FrameReader.Listener {
    private final int peer;
    private final MessageHandler handler;
    private final Limiter limiter;
    private final TcpSendQueue sendQueue;
    private final Completion replies = Completion.local();
    private @Nullable Duplex channel;
    private @Nullable FrameReader reader;
    private boolean delivering;
    private boolean finished;

    /** Whether the transport has it on its list of those to pump. */
    boolean listed;

    /** Whether its socket was full when a sleeper last armed {@link SocketEvents}. */
    volatile boolean stalled;

    Connection(int peer, MessageHandler handler, Limiter limiter) {
        this.peer = peer;
        this.handler = handler;
        this.limiter = limiter;
        this.sendQueue = new TcpSendQueue(peer, limiter);
    }

    int peer() {
        return peer;
    }

    TcpSendQueue sendQueue() {
        return sendQueue;
    }

    boolean isEstablished() {
        return channel != null;
    }

    SocketChannel channel() {
        return requireNonNull(channel).socket();
    }

    boolean hasBufferedInput() {
        return channel != null && channel.hasBufferedInput();
    }

    void establish(Duplex authenticated, Regions regions) throws IOException {
        channel = authenticated;
        ChannelIo io = new ChannelIo(authenticated);

        reader = new FrameReader(io, regions, this);
        sendQueue.writer().attach(authenticated, io);
    }

    long bytesRead() {
        return reader == null ? 0 : reader.bytesRead();
    }

    /** As {@link FrameReader#poll}. Messages are dropped unless they are to be delivered. */
    boolean read(boolean deliver) throws IOException {
        delivering = deliver;
        return finished
                ? requireNonNull(reader).discard()
                : requireNonNull(reader).poll();
    }

    /**
     * A step of closing: ends the outgoing stream once all is written. The channel stays
     * open until the peer's stream ends too, because closing it with unread input would discard what was sent.
     */
    void finish() throws IOException {
        if (!finished && channel != null && sendQueue.isEmpty() && limiter.hasPushed(peer, limiter.ticket())) {
            finished = true;
            sendQueue.writer().detach();
            channel.socket().shutdownOutput();
        }
    }

    /** Completes all that is pending, and closes the channel. */
    void abandon() {

        sendQueue.abandon();
        if (channel != null) {
            Sockets.close(channel);
        }
    }

    @Override
    public void onAckWanted() {
        sendQueue.oweAck();
    }

    @Override
    public void onAck(int frames) throws ProtocolException {
        sendQueue.acknowledged(frames);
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
        requireNonNull(reader).readInto((TcpRegion) get.transfer().local(), get.localOffset());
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

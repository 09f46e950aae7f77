package dev.reprise.internal.msg;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Inbox;
import dev.reprise.internal.transport.Transport;
import dev.reprise.internal.wire.Failure;
import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * All messages between this rank and one other. Control messages go by the best control transport, and the rest by the
 * best data transport, which is usually the same. Each is opened at its first use.
 */
final class Channel {
    final int peer;
    final int self;
    final Stash stash;

    /** The most credit that either end has. */
    final int windowBytes;

    /** The transport has lost the peer, which is about to be severed. */
    boolean lost;

    /** Whether the messenger polls it. */
    boolean listed;

    /** How many messages were taken by the {@link ShortPath}. */
    long shortReceives;

    private final Messenger messenger;
    private @Nullable FrameQueue control;
    private @Nullable DataPath data;
    private @Nullable LoopbackLink loopback;
    private @Nullable ShortPath shortPath;
    private @Nullable Failure absence;

    /** The earlier parts of a long control message. */
    private @Nullable ByteArrayOutputStream parts;

    private @Nullable Completion lastFlush;

    /** To this rank itself there is neither an endpoint nor an export. */
    private record DataPath(
            FrameQueue frames,
            Outbound outbound,
            Inbound inbound,
            @Nullable Endpoint endpoint,
            @Nullable Exports exports) {}

    Channel(Messenger messenger, int peer, int self, int windowBytes, Stash stash) {
        this.messenger = messenger;
        this.peer = peer;
        this.self = self;
        this.windowBytes = windowBytes;
        this.stash = stash;
    }

    FrameQueue control() {
        if (control == null) {
            control = new FrameQueue(messenger.controlTransportTo(peer).link(peer), this);
        }
        return control;
    }

    FrameQueue frames() {
        return data().frames;
    }

    Outbound outbound() {
        return data().outbound;
    }

    Endpoint endpoint() {
        return requireNonNull(data().endpoint);
    }

    Exports exports() {
        return requireNonNull(data().exports);
    }

    /** Null unless the peer is mapped, and has been heard from. */
    @Nullable
    ShortPath shortPath() {
        if (shortPath == null && data != null && data.endpoint != null && absence == null) {
            Inbox inbox = data.endpoint.inbox();
            shortPath = inbox == null ? null : new ShortPath(this, data.inbound, inbox);
        }
        return shortPath;
    }

    private DataPath data() {
        return data != null ? data : open();
    }

    private DataPath open() {
        Transport transport = peer == self ? null : messenger.dataTransportTo(peer);
        FrameQueue frames;
        if (transport == null) {
            loopback = new LoopbackLink(this::enlist);
            frames = new FrameQueue(loopback, this);
        } else {
            // One queue keeps a goodbye behind the data.
            frames = transport.equals(messenger.controlTransportTo(peer))
                    ? control()
                    : new FrameQueue(transport.link(peer), this);
        }
        Endpoint endpoint = transport == null ? null : transport.query(peer);
        DataPath opened = new DataPath(
                frames,
                new Outbound(this, frames, endpoint),
                new Inbound(this, frames, messenger.listener()),
                endpoint,
                transport == null ? null : new Exports(transport, frames));
        data = opened;
        if (transport != null) {
            messenger.listener().onFirstUse(peer);
        }
        return opened;
    }

    /** Tells whether more of a stream is due from the peer. */
    void expectData(boolean due) {
        outbound().takeTurns(due && !messenger.isCrowded());
    }

    void count(long bytes) {
        Endpoint endpoint = data().endpoint;
        if (endpoint != null) {
            endpoint.countDirect(bytes);
        }
    }

    void onFrame(long frame, int length) {
        long word = Frame.get(frame, 0);
        if (Frame.type(word) == Frame.EAGER && absence == null) {
            data().inbound.onEager(frame, word, length);
        } else if (Frame.type(word) == Frame.CONTROL || absence == null) {
            onOtherFrame(frame, word, length);
        }
    }

    @Boundary
    private void onOtherFrame(long frame, long word, int length) {
        int id = Frame.argument(word);
        switch (Frame.type(word)) {
            case Frame.ANNOUNCE -> data().inbound.onAnnounce(frame, word);
            case Frame.DONE -> outbound().onAnswer(id, true, null);
            case Frame.CLEAR -> outbound().onClear(id, Frame.get(frame, 1), (int) Frame.get(frame, 2));
            case Frame.DATA ->
                data().inbound.onData(id, frame + Frame.DATA_HEADER_BYTES, length - Frame.DATA_HEADER_BYTES);
            case Frame.CREDIT -> outbound().onCredit(id);
            case Frame.CONTROL -> assemble(word, Frame.content(frame, length));
            case Frame.REQUEST -> messenger.listener().onRequest(peer, Frame.get(frame, 1), Frame.get(frame, 2), frame);
            case Frame.REFUSE ->
                outbound().onAnswer(id, false, length == Frame.WORD ? null : Frame.decode(frame, length));
            case Frame.REVOKE -> data().inbound.onWithdrawal(id, null);
            case Frame.ABORT -> data().inbound.onWithdrawal(id, Frame.decode(frame, length));
            case Frame.EXPORT -> data().inbound.onExport(id, Frame.content(frame, length));
            case Frame.FORGET -> data().inbound.onForget(id);
            default ->
                checkState(word == Frame.VOID, "rank %s sent a frame of unknown type %s", peer, Frame.type(word));
        }
    }

    private void assemble(long word, byte[] part) {
        ByteArrayOutputStream message = parts == null ? new ByteArrayOutputStream(part.length) : parts;
        message.writeBytes(part);
        parts = Frame.detail(word) == Frame.MORE ? message : null;
        if (parts == null) {
            messenger.listener().onControl(peer, message.toByteArray());
        }
    }

    /** Has it polled until it {@linkplain #needsPolls needs that no more}. */
    void enlist() {
        messenger.enlist(this);
    }

    /** Returns 0 if nothing moved. */
    @Boundary
    int poll() {
        int moved = control == null ? 0 : control.flush();
        if (data != null) {
            moved += data.frames.flush() + data.outbound.poll() + data.inbound.poll();
        }
        return loopback == null ? moved : moved + loopback.poll(this);
    }

    boolean needsPolls() {
        return !isFlushed() || (data != null && (data.outbound.needsPolls() || data.inbound.needsPolls()));
    }

    /** Whether the transports have all of its frames. */
    boolean isFlushed() {
        return (control == null || control.isEmpty())
                && (data == null || data.frames.isEmpty())
                && (loopback == null || loopback.isEmpty());
    }

    /** Whether a control message would now arrive after all data. Only for a rank that sends no more. */
    boolean isDelivered() {
        if (data == null || data.endpoint == null || absence != null) {
            return true;
        }
        if (!data.outbound.isIdle() || data.inbound.needsPolls()) {
            return false;
        }
        if (data.frames.equals(control)) {
            return true;
        }
        if (lastFlush == null && data.frames.isEmpty()) {
            Completion flush = Completion.remote();
            lastFlush = data.endpoint.tryFlush(flush) ? flush : null;
        }
        return lastFlush != null && lastFlush.isDone();
    }

    void tick() {
        if (data != null && data.exports != null) {
            data.exports.tick();
            data.inbound.tick();
        }
    }

    /** Why the peer has been severed, if it has. */
    @Nullable
    Failure absence() {
        return absence;
    }

    void sever(Failure cause) {
        if (absence == null) {
            absence = cause;
            shortPath = null;
            if (data != null) {
                data.outbound.sever(cause);
                data.inbound.sever(cause);
            }
        }
    }
}

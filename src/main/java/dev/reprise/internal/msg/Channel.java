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
 * Carries all messages between this rank and one peer. Control messages use the best control transport, and the rest
 * use the best data transport, which is usually the same one. Each link is opened at its first use.
 */
final class Channel {
    final int peer;
    final int self;
    final Stash stash;

    /** The flow-control window: the most credit that either end can hold. */
    final int windowBytes;

    /** The transport has lost the peer, which is about to be severed. */
    boolean lost;

    /** Whether this channel is in the messenger's list of channels to poll. */
    boolean listed;

    /** How many messages were taken by the {@link ShortPath}. */
    long shortReceives;

    private final Messenger messenger;
    private @Nullable FrameQueue control;
    private @Nullable DataPath data;
    private @Nullable LoopbackLink loopback;
    private @Nullable ShortPath shortPath;
    private @Nullable Failure absence;

    /** The parts received so far of a control message that spans several frames. */
    private @Nullable ByteArrayOutputStream parts;

    private @Nullable Completion lastFlush;

    /** The state for data messages. A channel from this rank to itself has no endpoint and no exports. */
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

    /** Returns the short path to the peer, or null unless the peer is mapped and has already sent something. */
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
            // Sharing the control queue keeps this rank's goodbye message behind its data.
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

    /** Records whether the peer is about to stream more data here, so that the two directions can take turns. */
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

    /** Asks the messenger to poll this channel for as long as it {@link #needsPolls}. */
    void enlist() {
        messenger.enlist(this);
    }

    /** Flushes queued frames and advances transfers in both directions. Returns 0 if nothing moved. */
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

    /** Whether every frame of this channel has been handed to its transport. */
    boolean isFlushed() {
        return (control == null || control.isEmpty())
                && (data == null || data.frames.isEmpty())
                && (loopback == null || loopback.isEmpty());
    }

    /** Whether a control message sent now would arrive after all data. The rank must have stopped sending. */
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

    /** Returns the reason why the peer was severed, or null if it is still connected. */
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

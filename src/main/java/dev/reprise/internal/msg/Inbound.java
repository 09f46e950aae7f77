package dev.reprise.internal.msg;

import static java.util.Objects.requireNonNull;

import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.RemoteMemory;
import dev.reprise.internal.wire.Failure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tracks the messages from one peer until they have been received, and then returns their credit to the sender. */
final class Inbound {
    /** The credit charged for each message on top of its data, for the envelope that the receiver keeps. */
    private static final int OVERHEAD_BYTES = 256;

    private static final int MOST_SPARE = 64;
    private static final int TURNS_PER_POLL = 16;

    private final Channel channel;
    private final FrameQueue frames;
    private final Messenger.Listener listener;
    private final ArrayDeque<Envelope> spare = new ArrayDeque<>();

    /** The announced messages that have not been answered yet, indexed by the sender's id. */
    private final List<@Nullable Envelope> announced = new ArrayList<>();

    /** The slabs that the peer has exported, indexed by their export ids. */
    private final List<@Nullable Import> imports = new ArrayList<>();

    private final ArrayDeque<Receive> polled = new ArrayDeque<>();
    private int creditOwed;

    /** One of the peer's slabs, which is opened when it is first read. */
    private static final class Import {
        final byte[] key;

        @Nullable
        RemoteMemory opened;

        Import(byte[] key) {
            this.key = key;
        }
    }

    Inbound(Channel channel, FrameQueue frames, Messenger.Listener listener) {
        this.channel = channel;
        this.frames = frames;
        this.listener = listener;
    }

    /** Returns the credit that a message uses if it is sent eagerly. */
    static long costOf(boolean collective, long bytes) {
        return collective ? 0 : bytes + OVERHEAD_BYTES;
    }

    @Boundary
    void onEager(long frame, long word, int length) {
        Envelope envelope = open(frame, word);
        envelope.id = Send.UNANNOUNCED;
        envelope.address = frame + Frame.HEADER_BYTES;
        envelope.bytes = (long) length - Frame.HEADER_BYTES;
        listener.onEnvelope(envelope);
    }

    @Boundary
    void onAnnounce(long frame, long word) {
        Envelope envelope = open(frame, word);
        long names = Frame.get(frame, Frame.HEADER_WORDS + 1);
        envelope.id = (int) names;
        envelope.export = (int) (names >> 32);
        envelope.bytes = Frame.get(frame, Frame.HEADER_WORDS);
        envelope.address = Frame.get(frame, Frame.HEADER_WORDS + 2);
        put(announced, envelope.id, envelope);
        listener.onEnvelope(envelope);
    }

    private Envelope open(long frame, long word) {
        Envelope envelope = spare.isEmpty() ? new Envelope(this) : spare.pop();
        envelope.read(frame, word);
        return envelope;
    }

    /** Stores a value by id. The sender takes a new id only when none is free, so a table grows one entry at a time. */
    private static <T> void put(List<@Nullable T> table, int id, T value) {
        if (id == table.size()) {
            table.add(value);
        } else {
            table.set(id, value);
        }
    }

    @Boundary
    void onData(int id, long address, int length) {
        Envelope envelope = announced.get(id);
        if (envelope != null) {
            Receive receive = requireNonNull(envelope.receive);
            boolean more = receive.expectsMoreThan(length);
            receive.onData(address, length);
            channel.expectData(more);
        }
    }

    /** Handles a REVOKE (no cause) or an ABORT. A revoke is only a request, so a matched receive goes on. */
    void onWithdrawal(int id, @Nullable Failure cause) {
        Envelope envelope = announced.get(id);
        if (envelope != null && envelope.receive == null) {
            requireNonNull(envelope.holder).onWithdrawn(envelope);
            announced.set(id, null);
            frames.send(Frame.REFUSE, id);
        } else if (envelope != null && cause != null) {
            requireNonNull(envelope.receive).abort(cause);
        }
    }

    void onExport(int id, byte[] key) {
        put(imports, id, new Import(key));
    }

    void onForget(int id) {
        Import slab = imports.set(id, null);
        if (slab != null && slab.opened != null) {
            slab.opened.close();
        }
    }

    RemoteMemory open(int export) {
        Import slab = requireNonNull(imports.get(export));
        if (slab.opened == null) {
            slab.opened = endpoint().open(slab.key);
        }
        return slab.opened;
    }

    void clear(int id, long upTo, int grain) {
        channel.expectData(true);
        long frame = frames.claim(3 * Frame.WORD);
        Frame.set(frame, 0, Frame.word(Frame.CLEAR, 0, id));
        Frame.set(frame, 1, upTo);
        Frame.set(frame, 2, grain);
        frames.commit();
    }

    /** Copies an eager message's data out of the transport's frame, unless that has been done already. */
    void stash(Envelope envelope) {
        if (envelope.id == Send.UNANNOUNCED && envelope.piece == null && envelope.bytes > 0) {
            envelope.piece = channel.stash.copyOf(envelope.address, (int) envelope.bytes);
            envelope.address = envelope.piece.address;
        }
    }

    /** Recycles an envelope. The sender gets an answer if the message was announced, and otherwise its credit back. */
    @Boundary
    void dispose(Envelope envelope, @Nullable Failure refusal) {
        if (envelope.id != Send.UNANNOUNCED) {
            announced.set(envelope.id, null);
            if (refusal == null) {
                frames.send(Frame.DONE, envelope.id);
            } else {
                frames.send(Frame.REFUSE, envelope.id, Frame.encode(refusal));
            }
        } else {
            giveCredit(costOf(envelope.collective, envelope.bytes));
        }
        if (envelope.piece != null) {
            channel.stash.give(envelope.piece);
            envelope.piece = null;
        }
        envelope.holder = null;
        envelope.receive = null;
        if (spare.size() < MOST_SPARE) {
            spare.push(envelope);
        }
    }

    void giveCredit(long cost) {
        creditOwed += (int) cost;
        if (creditOwed >= channel.windowBytes / 4) {
            frames.send(Frame.CREDIT, creditOwed);
            creditOwed = 0;
        }
    }

    void setPolled(Receive receive, boolean wanted) {
        if (wanted && !receive.listed) {
            polled.add(receive);
            channel.enlist();
        } else if (!wanted && receive.listed) {
            polled.remove(receive);
        }
        receive.listed = wanted;
    }

    /** Advances a bounded number of the receives that need polling. Returns 0 if nothing moved. */
    int poll() {
        int moved = 0;
        for (int turns = Math.min(polled.size(), TURNS_PER_POLL); turns > 0 && !polled.isEmpty(); turns--) {
            Receive receive = polled.remove();
            receive.listed = false;
            moved += receive.advance();
        }
        return moved;
    }

    boolean needsPolls() {
        return !polled.isEmpty();
    }

    /** Fails the transfers from a peer that is gone. Messages that have arrived in full can still be received. */
    void sever(Failure cause) {
        for (int id = 0; id < announced.size(); id++) {
            Envelope envelope = announced.get(id);
            if (envelope != null && envelope.receive != null) {
                envelope.receive.onSevered(cause);
            } else {
                onWithdrawal(id, cause);
            }
        }
    }

    /** Closes the slabs of a peer that is gone, once nothing reads them. */
    void tick() {
        if (channel.absence() != null && polled.isEmpty()) {
            IntStream.range(0, imports.size()).forEach(this::onForget);
            imports.clear();
        }
    }

    int peer() {
        return channel.peer;
    }

    int self() {
        return channel.self;
    }

    boolean isLost() {
        return channel.lost || channel.absence() != null;
    }

    Stash stash() {
        return channel.stash;
    }

    Endpoint endpoint() {
        return channel.endpoint();
    }

    Exports exports() {
        return channel.exports();
    }
}

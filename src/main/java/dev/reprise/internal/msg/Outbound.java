package dev.reprise.internal.msg;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.RepriseException;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Link;
import dev.reprise.internal.wire.Failure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sends messages to one peer. A small message is sent eagerly, with its data, if there is credit. Any other is
 * announced (the rendezvous protocol), and waits here until a receive matches it. Past a limit of announced messages,
 * further sends are held back in order.
 */
final class Outbound {
    /** The most announced messages that one peer may have to keep. */
    static final int MOST_ANNOUNCED = 1 << 17;

    /** From this size on, letting a mapped peer read the data and answer is faster than copying it twice. */
    static final long LEAST_PULLED_BYTES = 4 << 10;

    /** From this size on, the round trip of a get costs less than the copies that it saves. */
    private static final long LEAST_FETCHED_BYTES = (64 << 10) + 1;

    private static final int FRAMES_PER_POLL = 8;

    /** How long a stream waits for its turn. That is enough for a peer to reduce a few frames. */
    private static final long TURN_NANOS = 100_000;

    private final Channel channel;
    private final FrameQueue frames;
    private final int mostEagerBytes;
    private final long leastExportedBytes;

    /** The announced sends, by id. An ended send's entry is null, but its id is free only once the peer answers. */
    private final List<@Nullable Send> announced = new ArrayList<>();

    /** A stack of the free ids. Its height is the size of {@link #announced} less {@link #idsInUse}. */
    private int[] freeIds = {};

    private int idsInUse;
    private final ArrayDeque<Send> streams = new ArrayDeque<>();

    /** Sends that have streamed all, and wait for their loans. Over a short link the peer's answer ends them first. */
    private final ArrayDeque<Send> lenders = new ArrayDeque<>();

    private final Set<Send> held = new LinkedHashSet<>();
    private int underWay;
    private long credit;

    /** Until this time, a stream may wait for the peer's next frame. See {@link #takeTurns}. */
    private long turnEndsAt = System.nanoTime();

    Outbound(Channel channel, FrameQueue frames, @Nullable Endpoint endpoint) {
        this.channel = channel;
        this.frames = frames;
        credit = channel.windowBytes;
        mostEagerBytes = frames.frameLimit() - Frame.HEADER_BYTES;
        leastExportedBytes =
                endpoint == null ? Long.MAX_VALUE : endpoint.maps() ? LEAST_PULLED_BYTES : LEAST_FETCHED_BYTES;
    }

    @Boundary
    void post(Send send) {
        Failure absence = channel.absence();
        if (absence != null) {
            send.onEnd(absence);
        } else if (!send.collective && (!held.isEmpty() || idsInUse >= MOST_ANNOUNCED)) {
            begin(send);
            held.add(send);
        } else {
            launch(send);
        }
    }

    /** Whether an eager message may be sent now, without overtaking one that is held back. */
    boolean admits(long cost) {
        return cost <= credit && idsInUse < MOST_ANNOUNCED && held.isEmpty();
    }

    /** Takes the credit, and counts the bytes, of a message that was sent by the {@link ShortPath}. */
    void charge(long cost, long bytes) {
        credit -= cost;
        channel.count(bytes);
    }

    private void launch(Send send) {
        long cost = Inbound.costOf(send.collective, send.bytes);
        if (cost <= credit && isEager(send)) {
            long frame = frames.claim(Frame.HEADER_BYTES + (int) send.bytes);
            send.write(frame, Frame.EAGER);
            Failure failure = fill(send, 0, frame, Frame.HEADER_BYTES, send.bytes);
            frames.commit();
            credit -= failure == null ? cost : 0;
            send.onEnd(failure);
        } else {
            announce(send);
        }
    }

    private boolean isEager(Send send) {
        return (send.eager && send.bytes <= Send.EAGER_BYTES)
                || (!send.synchronous
                        && send.bytes <= mostEagerBytes
                        && send.buffer.isAccessible()
                        && !isExported(send));
    }

    private boolean isExported(Send send) {
        return send.bytes >= leastExportedBytes && send.buffer.pinContiguous() != null;
    }

    /** Fills a claimed frame with data. If reading fails, it voids the frame and returns the failure. */
    private @Nullable Failure fill(Send send, long position, long frame, int headerBytes, long bytes) {
        Failure failure = null;
        try {
            if (bytes > 0) {
                send.buffer.read(send.offset + position, frame + headerBytes, bytes);
            }
        } catch (RuntimeException closedArena) {
            Frame.set(frame, 0, Frame.VOID);
            failure = Failure.error(channel.self, closedArena);
        }
        channel.count(bytes);
        return failure;
    }

    private void begin(Send send) {
        send.outbound = this;
        send.streamed = 0;
        send.cleared = 0;
        send.loan = Link.NO_LOAN;
        send.aborted = false;
        underWay++;
    }

    @Boundary
    private void announce(Send send) {
        int export = Exports.NONE;
        long offset = 0;
        if (isExported(send)) {
            try {
                send.export = channel.exports().acquire(requireNonNull(send.buffer.pinContiguous()));
            } catch (RepriseException unregistered) {
                send.onEnd(Failure.error(channel.self, unregistered));
                return;
            }
            export = channel.exports().publish(send.export);
            offset = send.export.offsetOf(send.buffer.base() + send.offset);
        }
        begin(send);
        send.id = takeId();
        announced.set(send.id, send);
        long frame = frames.claim(Frame.ANNOUNCE_BYTES);
        send.write(frame, Frame.ANNOUNCE);
        Frame.set(frame, Frame.HEADER_WORDS, send.bytes);
        Frame.set(frame, Frame.HEADER_WORDS + 1, (long) export << 32 | send.id);
        Frame.set(frame, Frame.HEADER_WORDS + 2, offset);
        frames.commit();
    }

    private int takeId() {
        if (idsInUse++ < announced.size()) {
            return freeIds[announced.size() - idsInUse];
        }
        announced.add(null);
        if (freeIds.length < idsInUse) {
            freeIds = new int[2 * idsInUse];
        }
        return idsInUse - 1;
    }

    /**
     * While the peer streams too, this rank answers each of its frames in the slot that it has just read. That makes a
     * two-way stream a fifth faster than running ahead in the ring.
     */
    void takeTurns(boolean wanted) {
        turnEndsAt = System.nanoTime() + (wanted ? TURN_NANOS : 0);
    }

    void onCredit(int bytes) {
        credit += bytes;
    }

    void onClear(int id, long upTo, int grain) {
        Send send = announced.get(id);
        if (send != null && !send.aborted) {
            send.cleared = upTo;
            send.grain = grain;
            if (!send.streaming) {
                send.streaming = true;
                streams.add(send);
                channel.enlist();
            }
        }
    }

    /** Handles the peer's DONE or REFUSE, which frees the message's id and may let held sends go. */
    @Boundary
    void onAnswer(int id, boolean taken, @Nullable Failure refusal) {
        Send send = announced.get(id);
        if (send != null) {
            if (taken) {
                frames.onAnswered(send.loan);
            }
            end(send, taken ? null : send.withdrawal != null ? send.withdrawal : requireNonNull(refusal));
        }
        freeIds[announced.size() - idsInUse--] = id;
        while (!held.isEmpty() && idsInUse < MOST_ANNOUNCED) {
            Send next = held.iterator().next();
            forget(next);
            launch(next);
        }
    }

    void revoke(Send send, Failure cause) {
        if (send.id == Send.UNANNOUNCED) {
            end(send, cause);
        } else if (send.withdrawal == null) {
            send.withdrawal = cause;
            frames.send(Frame.REVOKE, send.id);
        }
    }

    void abort(Send send, Failure cause) {
        if (send.id != Send.UNANNOUNCED && !send.aborted) {
            send.aborted = true;
            send.withdrawal = cause;
            frames.send(Frame.ABORT, send.id, Frame.encode(cause));
        }
        if (send.export == null) {
            end(send, cause);
        }
    }

    /** Streams a bounded amount. Returns 0 if nothing moved. */
    int poll() {
        int moved = 0;
        for (int turns = Math.min(streams.size(), FRAMES_PER_POLL); turns > 0 && !streams.isEmpty(); turns--) {
            Send send = streams.remove();
            send.streaming = false;
            moved += stream(send);
            if (send.outbound == this && send.streamed < send.cleared && !send.aborted && !send.streaming) {
                send.streaming = true;
                streams.add(send);
            }
        }
        while (!lenders.isEmpty() && frames.askBack(lenders.element().loan)) {
            end(lenders.element(), null);
            moved++;
        }
        return moved;
    }

    @Boundary
    private int stream(Send send) {
        int sent = 0;
        while (sent < FRAMES_PER_POLL && send.streamed < send.cleared && !send.aborted && send.buffer.isAccessible()) {
            if (frames.favoursAnswer() && System.nanoTime() - turnEndsAt < 0) {
                return 1; // Nothing would wake this rank if it slept now.
            }
            long most = Math.max(1, frames.pieceBytes() / send.grain) * (long) send.grain;

            int bytes = (int) Math.min(send.cleared - send.streamed, most);
            long frame = frames.tryClaim(Frame.DATA_HEADER_BYTES + bytes);
            if (frame == 0) {
                break;
            }
            sent++;
            Frame.set(frame, 0, Frame.word(Frame.DATA, 0, send.id));
            Failure failure = fill(send, send.streamed, frame, Frame.DATA_HEADER_BYTES, bytes);
            if (failure == null && send.buffer.isLendable()) {
                long offset = send.buffer.base() + send.offset + send.streamed;
                send.loan = Math.max(send.loan, frames.commitLending(send.buffer.segment(), offset, bytes));
            } else {
                frames.commit();
            }
            send.streamed += bytes;
            if (failure != null) {
                abort(send, failure);
                break;
            } else if (send.streamed == send.bytes && send.loan == Link.NO_LOAN) {
                end(send, null);
                break;
            } else if (send.streamed == send.bytes) {
                lenders.add(send);
            }
        }
        return sent;
    }

    boolean needsPolls() {
        return !streams.isEmpty() || !lenders.isEmpty();
    }

    /** Whether every send has ended. */
    boolean isIdle() {
        return underWay == 0;
    }

    void sever(Failure cause) {
        streams.clear();
        Stream.concat(announced.stream().filter(Objects::nonNull), held.stream())
                .toList()
                .forEach(send -> {
                    if (send.outbound == this) {
                        end(send, cause);
                    }
                });
    }

    private void end(Send send, @Nullable Failure failure) {
        frames.recall(send.loan);
        forget(send);
        send.onEnd(failure);
    }

    private void forget(Send send) {
        if (send.id == Send.UNANNOUNCED) {
            held.remove(send);
        } else {
            announced.set(send.id, null);
        }
        if (send.streaming) {
            streams.remove(send);
        } else if (send.loan != Link.NO_LOAN) {
            lenders.remove(send);
        }
        if (send.export != null) {
            send.export.release();
        }
        send.outbound = null;
        send.id = Send.UNANNOUNCED;
        send.export = null;
        send.streaming = false;
        send.withdrawal = null;
        underWay--;
    }
}

package dev.reprise.internal.transport.tcp;

import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Link;
import dev.reprise.internal.transport.RemoteMemory;
import dev.reprise.internal.transport.limit.BulkTransfer;
import dev.reprise.internal.transport.limit.Fragment;
import dev.reprise.internal.transport.limit.Limiter;
import java.net.ProtocolException;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that is on its way to one peer, from acceptance until the peer's answer. It exists before the connection does.
 * Acknowledgements, messages and requests go first, and fragments one at a time, so that nothing waits here
 * behind more than one of them.
 *
 * <p>The source of a large put is free once it need not be read again: when the peer has acknowledged it, or when a
 * rank with nothing else to do has copied it, whichever comes first. So a short link costs no copy, and a long one no
 * round trip.
 */
final class TcpSendQueue {
    private static final int WRITES_PER_PUMP = 4;

    /** Small puts leave this much of the writer free, so that a stream of them starves nothing. */
    private static final int RESERVED_BYTES = Link.LEAST_FRAME_LIMIT + 1024;

    /** So many bytes are acknowledged with the next frame that goes back, or at the next tick. */
    private static final int LAZY_ACK_BYTES = 4 << 10;

    /** So many are worth a packet. More would push what the peer keeps out of its cache. */
    private static final int URGENT_ACK_BYTES = 384 << 10;

    /** So many bytes of frames that the peer has lent count as one that it keeps. */
    private static final int LENT_PER_KEPT = 4;

    /** Over a short link the acknowledgement comes sooner than this, and a copy would only be in its way. */
    private static final long COPY_DELAY_NANOS = 30_000;

    private record Flush(Completion completion, long ticket) {}

    private final int peer;
    private final Limiter limiter;
    private final FrameWriter writer;
    private final FrameReader reader;

    private final ArrayDeque<Flush> flushes = new ArrayDeque<>();
    private final ArrayDeque<Fragment> pulls = new ArrayDeque<>();
    private final ArrayDeque<Fragment> pushes = new ArrayDeque<>();

    private int acksOwed;

    /** How many bytes the last acknowledgement told the peer that this rank had read. */
    private long bytesReported;

    private long lentReported;

    private int repliesOwed;

    /** The fragments of puts whose sources the writer may still read, oldest first. */
    private final ArrayDeque<Fragment> lent = new ArrayDeque<>();

    /** The latest loan that the sender of a message has asked to have back. */
    private long askedBack;

    /** Whether only acknowledgements have been due since the latest loan that is awaited, and since when. */
    private boolean waiting;

    private long waitingSince;

    /** For each frame whose acknowledgement is due, oldest first: its Fragment, its Flush or its Completion. */
    private final ArrayDeque<Object> unacknowledged = new ArrayDeque<>();

    private final ArrayDeque<Fragment> unanswered = new ArrayDeque<>();

    /** Whether a put or a signal has been staged since the last frame that will be acknowledged. */
    private boolean unconfirmed;

    TcpSendQueue(int peer, Limiter limiter, FrameWriter writer, FrameReader reader) {
        this.peer = peer;
        this.limiter = limiter;
        this.writer = writer;
        this.reader = reader;
    }

    FrameWriter writer() {
        return writer;
    }

    boolean tryPut(
            TcpRegion source,
            long from,
            RemoteMemory target,
            long to,
            int bytes,
            @Nullable RemoteMemory counters,
            long counter,
            long value,
            Completion completion) {
        if (!writer.hasRoom(RESERVED_BYTES + bytes)) {
            return false;
        }
        writer.put(track(completion), source, from, target, to, bytes, counters, counter, value);
        return true;
    }

    boolean trySignal(RemoteMemory counters, long counter, long value, Completion completion) {
        if (!writer.hasRoom(RESERVED_BYTES)) {
            return false;
        }
        writer.signal(track(completion), counters, counter, value);
        return true;
    }

    void flush(Completion completion) {
        completion.begin();
        flushes.add(new Flush(completion, limiter.ticket()));
    }

    void carry(Fragment fragment) {
        (fragment.transfer().isPush() ? pushes : pulls).add(fragment);
    }

    void oweAck() {
        acksOwed++;
    }

    void oweReply() throws ProtocolException {
        if (++repliesOwed > Frames.MAX_GETS) {
            throw new ProtocolException("more than " + Frames.MAX_GETS + " gets at once");
        }
    }

    /** Lets the peer free what it keeps for this rank, although no frame goes back. */
    void tick() {
        if (unreportedBytes() >= LAZY_ACK_BYTES) {
            stageAck();
        }
    }

    void acknowledged(int frames, long position) throws ProtocolException {
        writer.acknowledge(position);
        if (frames > unacknowledged.size() - writer.regionLoans()) {
            throw new ProtocolException("an acknowledgement for a frame that was not sent");
        }
        for (int i = 0; i < frames; i++) {
            Object waiter = unacknowledged.remove();
            if (waiter == lent.peek()) {
                lent.remove();
            }
            settle(waiter, true);
        }
    }

    /** The get that the next reply answers. */
    Fragment oldestGet() throws ProtocolException {
        Fragment fragment = unanswered.peek();
        if (fragment == null) {
            throw new ProtocolException("a reply to no get");
        }
        return fragment;
    }

    void answered() throws ProtocolException {
        limiter.landed(oldestGet());
        unanswered.remove();
    }

    /** Stages and writes a bounded amount, and returns whether anything moved. */
    @Boundary
    boolean pump() {
        boolean moved = dropWithdrawn(pushes) + dropWithdrawn(pulls) > 0;
        for (int i = 0; i < WRITES_PER_PUMP; i++) {
            stageUrgent();
            moved |= stageFlushes();
            stagePushes();
            if (unreportedBytes() >= LAZY_ACK_BYTES && writer.endsInUnwrittenFrame()) {
                stageAck();
            }
            boolean wrote = writer.write();
            moved |= wrote;
            if (!wrote || !hasBacklog() || !writer.isEmpty()) {
                break;
            }
        }
        return moved;
    }

    /** As {@link Link#askBack}. */
    boolean askBack(long loan) {
        if (loan > askedBack) {
            askedBack = loan;
            waiting = false;
        }
        return writer.hasNoLoanBefore(loan);
    }

    /**
     * For a rank that is idle: takes a step towards freeing the sources that only wait for their acknowledgement.
     * Returns whether it did.
     */
    boolean reclaim() {
        boolean putWaits = pushes.isEmpty() && writer.isEmpty() && lendsEndOfTransfer();
        if (!putWaits && writer.hasNoLoanBefore(askedBack)) {
            return false;
        }
        long now = System.nanoTime();
        waitingSince = waiting ? waitingSince : now;
        waiting = true;
        if (now - waitingSince < COPY_DELAY_NANOS) {
            return false;
        }
        boolean moved = writer.copySomeLoan();
        while (!lent.isEmpty() && writer.regionLoans() == 0) {
            limiter.sent(lent.remove());
            moved = true;
        }
        return moved;
    }

    /** Whether {@link #pump} has nothing left to do. */
    boolean isEmpty() {
        return !hasBacklog() && flushes.isEmpty() && writer.isEmpty();
    }

    /** Whether it has nothing to write, and reads no region. */
    boolean isIdle() {
        return isEmpty() && lent.isEmpty() && writer.hasNoLoanBefore(Long.MAX_VALUE);
    }

    /** Completes everything, with no effect. */
    void abandon() {
        writer.detach();
        lent.clear();
        for (ArrayDeque<?> queue : List.of(unacknowledged, unanswered, pushes, pulls, flushes)) {
            while (!queue.isEmpty()) {
                settle(queue.remove(), false);
            }
        }
    }

    private boolean hasBacklog() {
        return owesAck() || !pulls.isEmpty() || !pushes.isEmpty();
    }

    private boolean owesAck() {
        long lentBytes = reader.lentBytes() - lentReported;
        long keptBytes = unreportedBytes() - lentBytes + lentBytes / LENT_PER_KEPT;
        return acksOwed > 0 || (keptBytes >= URGENT_ACK_BYTES && !reader.expectsAckedFrame());
    }

    private long unreportedBytes() {
        return reader.bytesRead() - bytesReported;
    }

    /** A copy would gain nothing for a transfer that has more to send, and only waits for a slot. */
    private boolean lendsEndOfTransfer() {
        boolean found = false;
        for (int i = lent.size(); i > 0; i--) {
            found |= !lent.element().transfer().isQueued();
            lent.add(lent.remove()); // An iterator would allocate.
        }
        return found;
    }

    private static boolean isReply(BulkTransfer transfer) {
        return RemoteRegion.idOf(transfer.remote()) == RemoteRegion.REQUESTER.id();
    }

    /** Counts a small operation, whose source is free at once, and gives its frame's flags. */
    private int track(Completion completion) {
        if (!completion.wantsRemote()) {
            unconfirmed = true;
            return 0;
        }
        completion.begin();
        completion.localDone();
        return expectAck(completion);
    }

    private int expectAck(Object waiter) {
        unacknowledged.add(waiter);
        unconfirmed = false;
        return Frames.ACKED;
    }

    private void settle(Object waiter, boolean landed) {
        if (waiter instanceof Fragment fragment) {
            if (landed) {
                limiter.landed(fragment);
            } else {
                limiter.dropped(fragment);
            }
        } else if (waiter instanceof Flush flush) {
            flush.completion().localDone();
            flush.completion().remoteDone();
        } else {
            ((Completion) waiter).remoteDone();
        }
    }

    private int dropWithdrawn(ArrayDeque<Fragment> queue) {
        int before = queue.size();
        for (int i = 0; i < before; i++) {
            Fragment fragment = queue.remove();
            if (fragment.transfer().completion().isWithdrawn()) {
                limiter.dropped(fragment);
            } else {
                queue.add(fragment);
            }
        }
        return before - queue.size();
    }

    private void stageAck() {
        bytesReported = reader.bytesRead();
        lentReported = reader.lentBytes();
        writer.ack(acksOwed, bytesReported);
        acksOwed = 0;
    }

    private void stageUrgent() {
        if (owesAck()) {
            stageAck();
        }
        while (!pulls.isEmpty() && unanswered.size() < Frames.MAX_GETS && canStageFragment()) {
            Fragment fragment = pulls.remove();
            writer.get(fragment.transfer().remote(), fragment.remoteOffset(), fragment.bytes());
            unanswered.add(fragment);
        }
    }

    /** A flush waits for the large puts before it, and costs a round trip only if a small one is in doubt. */
    private boolean stageFlushes() {
        int before = flushes.size();
        while (!flushes.isEmpty() && limiter.hasPushed(peer, flushes.element().ticket()) && writer.hasRoom(0)) {
            if (unconfirmed || !unacknowledged.isEmpty()) {
                writer.bare(Frames.BEAT, expectAck(flushes.remove()), 0);
            } else {
                settle(flushes.remove(), true);
            }
        }
        return flushes.size() < before;
    }

    private void stagePushes() {
        while (!pushes.isEmpty() && !writer.isLending() && canStageFragment()) {
            stage(pushes.remove());
        }
    }

    /** Until there is a connection a fragment stays queued, where it can be withdrawn. */
    private boolean canStageFragment() {
        return writer.isAttached() && writer.hasRoom(0);
    }

    @Boundary
    private void stage(Fragment fragment) {
        BulkTransfer transfer = fragment.transfer();
        TcpRegion source = (TcpRegion) transfer.local();
        int bytes = fragment.bytes();
        if (isReply(transfer)) {
            repliesOwed--;
            if (!source.isOpen()) {
                writer.bare(Frames.GONE, 0, 0);
                limiter.dropped(fragment);
                return;
            }
            if (FrameWriter.copies(bytes)) {
                writer.reply(0, source, fragment.localOffset(), bytes);
                limiter.landed(fragment);
                return;
            }

            writer.reply(expectAck(fragment), source, fragment.localOffset(), bytes);
        } else {
            writer.put(
                    expectAck(fragment),
                    source,
                    fragment.localOffset(),
                    transfer.remote(),
                    fragment.remoteOffset(),
                    bytes,
                    fragment.isLast() ? transfer.counters() : null,
                    transfer.counter(),
                    transfer.value());
            if (FrameWriter.copies(bytes)) {
                limiter.sent(fragment);
            } else {
                lent.add(fragment);
                waiting = false;
            }
        }
    }
}

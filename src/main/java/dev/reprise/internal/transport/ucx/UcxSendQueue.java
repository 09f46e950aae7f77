package dev.reprise.internal.transport.ucx;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.limit.BulkTransfer;
import dev.reprise.internal.transport.limit.Fragment;
import dev.reprise.internal.transport.limit.Limiter;
import dev.reprise.internal.transport.ucx.SendBufferPool.SendBuffer;
import java.util.ArrayDeque;

/** The active messages to one peer: numbered, sent, and if their sender cares, confirmed by a receipt. */
final class UcxSendQueue {
    /** UCX would queue any number behind a stopped peer. */
    private static final int MOST_UNSENT = 64;

    /** A signal is never to queue behind more. */
    private static final int MOST_UNSENT_BYTES = 1 << 20;

    private static final long UNREGISTERED = 0;

    private final int rank;
    private final UcxConnection connection;
    private final SendBufferPool sendBuffers;
    private final Limiter limiter;
    private final AckTracker receipts;
    private final Header header = new Header();
    private final ArrayDeque<SendBuffer> unsent = new ArrayDeque<>();
    private final ArrayDeque<SendBuffer> unconfirmed = new ArrayDeque<>();
    private long unsentBytes;
    private int bounces;
    private long lastFrame;
    private long lastNumber;
    private long lastAsked;
    private long confirmed;

    UcxSendQueue(int rank, UcxConnection connection, SendBufferPool sendBuffers, Limiter limiter, AckTracker receipts) {
        this.rank = rank;
        this.connection = connection;
        this.sendBuffers = sendBuffers;
        this.limiter = limiter;
        this.receipts = receipts;
    }

    boolean hasRoom() {
        return unsent.size() < MOST_UNSENT;
    }

    boolean hasRoomForData(long bytes) {
        return hasRoom() && unsentBytes + bytes <= MOST_UNSENT_BYTES;
    }

    boolean hasRoomForFrame() {
        return sendBuffers.hasBounceFor(bounces);
    }

    boolean isSent() {
        return unsent.isEmpty();
    }

    boolean isIdle() {
        return unsent.isEmpty() && unconfirmed.isEmpty();
    }

    /** Sends data straight from its source, with a signal unless {@code counters} is {@link Header#NONE}. */
    void put(
            UcxRegions.Region source,
            long from,
            long region,
            long to,
            long bytes,
            long counters,
            long counter,
            long value,
            Completion completion) {
        SendBuffer buffer = counted(completion);
        header.setPut(region, to);
        header.setSignal(counters, counter, value);
        post(
                buffer,
                flagsFor(completion),
                source.address() + from,
                bytes,
                bytes == 0 ? UNREGISTERED : source.memoryHandle());
    }

    /** The same for a fragment, whose slot is free at the receipt. It has the signal only if it is the whole put. */
    void put(Fragment fragment) {
        BulkTransfer transfer = fragment.transfer();
        UcxRegions.Region source = (UcxRegions.Region) transfer.local();
        SendBuffer buffer = blank();
        buffer.fragment = fragment;
        header.setPut(((Keys.Remote) transfer.remote()).id(), fragment.remoteOffset());
        if (isWhole(fragment) && transfer.counters() instanceof Keys.Remote counters) {
            header.setSignal(counters.id(), transfer.counter(), transfer.value());
        }
        post(
                buffer,
                Header.WANTS_RECEIPT,
                source.address() + fragment.localOffset(),
                fragment.bytes(),
                source.memoryHandle());
    }

    void signal(long counters, long counter, long value, Completion completion) {
        SendBuffer buffer = counted(completion);
        header.setSignal(counters, counter, value);
        post(buffer, flagsFor(completion), 0, 0, UNREGISTERED);
    }

    /** Sends a bounce buffer, and takes it over. */
    void frame(long bounce, int bytes) {
        SendBuffer buffer = blank();
        buffer.bounce = bounce;
        bounces++;
        header.setSignal(Header.NONE, 0, ++lastFrame);
        post(buffer, Header.FRAME, bounce, bytes, UNREGISTERED);
    }

    /** For when no other message is about to carry it. */
    void receipt() {
        SendBuffer buffer = blank();
        buffer.number = Header.UNNUMBERED;
        send(buffer, 0, 0, 0, UNREGISTERED);
    }

    /** Sees that a receipt will come for every message so far, or for a greeting. Returns the number that it covers. */
    @CanIgnoreReturnValue
    long askForReceipt() {
        if (lastNumber == 0 || Math.max(lastAsked, confirmed) < lastNumber) {
            post(blank(), Header.WANTS_RECEIPT, 0, 0, UNREGISTERED);
            return lastAsked; // Sending may have let a signal follow, which asks for none.
        }
        return lastNumber;
    }

    void onReceipt(long allThrough) {
        confirmed = Math.max(confirmed, allThrough);
    }

    boolean isConfirmed(long number) {
        return number <= confirmed || connection.isSevered();
    }

    /** Reports what has been sent or confirmed to its completion. Returns how many that were. */
    @CanIgnoreReturnValue
    int settle() {
        int settled = 0;
        for (; !unsent.isEmpty() && connection.isSent(unsent.element()); settled++) {
            onSent(unsent.remove());
        }
        for (; !unconfirmed.isEmpty() && isConfirmed(unconfirmed.element().number); settled++) {
            onConfirmed(unconfirmed.remove());
        }
        return settled;
    }

    /** Begins a message that carries neither a put nor a signal yet. */
    private SendBuffer blank() {
        header.setPut(Header.NONE, 0);
        header.setSignal(Header.NONE, 0, 0);
        return sendBuffers.take();
    }

    private SendBuffer counted(Completion completion) {
        SendBuffer buffer = blank();
        buffer.completion = completion;
        completion.begin();
        return buffer;
    }

    private static boolean isWhole(Fragment fragment) {
        return fragment.bytes() == fragment.transfer().bytes();
    }

    private static int flagsFor(Completion completion) {
        return completion.wantsRemote() ? Header.WANTS_RECEIPT : 0;
    }

    private void post(SendBuffer buffer, int flags, long payload, long bytes, long memoryHandle) {
        buffer.number = ++lastNumber;
        if ((flags & Header.WANTS_RECEIPT) != 0) {
            lastAsked = lastNumber;
        }
        send(buffer, flags, payload, bytes, memoryHandle);
    }

    private void send(SendBuffer buffer, int flags, long payload, long bytes, long memoryHandle) {
        header.setSender(rank, flags, buffer.number, receipts.give());
        header.write(buffer.header);
        buffer.bytes = bytes;
        connection.send(buffer, payload, memoryHandle);
        unsentBytes += bytes;
        if (unsent.isEmpty() && connection.isSent(buffer)) {
            onSent(buffer);
        } else {
            unsent.add(buffer);
            settle();
        }
    }

    private void onSent(SendBuffer buffer) {
        unsentBytes -= buffer.bytes;
        if (buffer.bounce != 0) {
            sendBuffers.giveBounce(buffer.bounce);
            buffer.bounce = 0;
            bounces--;
        }
        Completion completion = buffer.completion;
        if (completion != null) {
            completion.localDone();
        }
        // A put in several parts is not done before its signal has left, which its caller's polls must see to.
        if (buffer.fragment != null && isWhole(buffer.fragment)) {
            limiter.sent(buffer.fragment);
        }
        if (buffer.fragment != null || (completion != null && completion.wantsRemote())) {
            unconfirmed.add(buffer);
        } else {
            sendBuffers.give(buffer);
        }
    }

    private void onConfirmed(SendBuffer buffer) {
        if (buffer.fragment == null) {
            requireNonNull(buffer.completion).remoteDone();
        } else if (connection.isSevered()) {
            limiter.dropped(buffer.fragment);
        } else {
            limiter.landed(buffer.fragment);
        }
        sendBuffers.give(buffer);
    }
}

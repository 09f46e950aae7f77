package dev.reprise.internal.transport.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.limit.BulkTransfer;
import dev.reprise.internal.transport.limit.Fragment;
import dev.reprise.internal.transport.limit.Limiter;
import dev.reprise.internal.transport.ucx.SendBufferPool.Envelope;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.openucx.jucx.ucp.UcpRequestParams;
import org.openucx.jucx.ucs.UcsConstants;

/** The active messages to one peer: numbered, sent, and if their sender cares, confirmed by a receipt. */
final class UcxSendQueue {
    /** UCX would queue any number behind a stopped peer. */
    private static final int MOST_UNSENT = 64;

    private static final UcpRequestParams HOST_MEMORY =
            new UcpRequestParams().setMemoryType(UcsConstants.MEMORY_TYPE.UCS_MEMORY_TYPE_HOST);

    private final int rank;
    private final UcxConnection connection;
    private final SendBufferPool sendBuffers;
    private final Limiter limiter;
    private final ArrayDeque<Envelope> unsent = new ArrayDeque<>();
    private final ArrayDeque<Envelope> unconfirmed = new ArrayDeque<>();
    private long unsentBytes;
    private int bounces;
    private long lastNumber;
    private long lastAsked;
    private long confirmed;

    UcxSendQueue(int rank, UcxConnection connection, SendBufferPool sendBuffers, Limiter limiter) {
        this.rank = rank;
        this.connection = connection;
        this.sendBuffers = sendBuffers;
        this.limiter = limiter;
    }

    boolean hasRoom() {
        return unsent.size() < MOST_UNSENT;
    }

    /** A signal is never to queue behind more than a fragment's worth. */
    boolean hasRoomForData(long bytes) {
        return hasRoom() && unsentBytes + bytes <= Tuning.FRAGMENT_BYTES;
    }

    boolean hasRoomForLetter() {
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
        Envelope envelope = counted(completion);
        Header.setPut(envelope.header, region, to);
        Header.setSignal(envelope.header, counters, counter, value);
        post(envelope, flagsFor(completion), source.address() + from, bytes, bytes == 0 ? HOST_MEMORY : source.hints());
    }

    /** The same for a put that is one fragment. Its source is free once it is sent, and its slot at the receipt. */
    void put(Fragment whole) {
        BulkTransfer transfer = whole.transfer();
        UcxRegions.Region source = (UcxRegions.Region) transfer.local();
        Envelope envelope = sendBuffers.take();
        envelope.fragment = whole;
        Header.setPut(envelope.header, ((Keys.Remote) transfer.remote()).id(), whole.remoteOffset());
        if (transfer.counters() instanceof Keys.Remote counters) {
            Header.setSignal(envelope.header, counters.id(), transfer.counter(), transfer.value());
        }
        post(envelope, Header.WANTS_RECEIPT, source.address() + whole.localOffset(), whole.bytes(), source.hints());
    }

    void signal(long counters, long counter, long value, Completion completion) {
        Envelope envelope = counted(completion);
        Header.setSignal(envelope.header, counters, counter, value);
        post(envelope, flagsFor(completion), 0, 0, HOST_MEMORY);
    }

    void letter(byte[] message) {
        Envelope envelope = sendBuffers.take();
        envelope.bounce = sendBuffers.takeBounce();
        bounces++;
        MemorySegment.copy(message, 0, NativeAccess.ALL, JAVA_BYTE, envelope.bounce, message.length);
        post(envelope, Header.LETTER, envelope.bounce, message.length, HOST_MEMORY);
    }

    void receipt(long allThrough) {
        Envelope envelope = sendBuffers.take();
        Header.setEnvelope(envelope.header, rank, Header.RECEIPT, allThrough);
        send(envelope, 0, 0, HOST_MEMORY);
    }

    /** Sees that a receipt will come for every message so far, or for a greeting. Returns the number that it covers. */
    @CanIgnoreReturnValue
    long askForReceipt() {
        if (lastAsked == 0 || lastAsked < lastNumber) {
            post(sendBuffers.take(), Header.WANTS_RECEIPT, 0, 0, HOST_MEMORY);
        }
        return lastAsked;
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
        for (; !unsent.isEmpty() && connection.isOver(unsent.element().request); settled++) {
            onSent(unsent.remove());
        }
        for (; !unconfirmed.isEmpty() && isConfirmed(unconfirmed.element().number); settled++) {
            onConfirmed(unconfirmed.remove());
        }
        return settled;
    }

    private Envelope counted(Completion completion) {
        Envelope envelope = sendBuffers.take();
        envelope.completion = completion;
        completion.begin();
        return envelope;
    }

    private static int flagsFor(Completion completion) {
        return completion.wantsRemote() ? Header.WANTS_RECEIPT : 0;
    }

    private void post(Envelope envelope, int flags, long payload, long bytes, UcpRequestParams hints) {
        envelope.number = ++lastNumber;
        if (flags == Header.WANTS_RECEIPT) {
            lastAsked = lastNumber;
        }
        Header.setEnvelope(envelope.header, rank, flags, envelope.number);
        send(envelope, payload, bytes, hints);
    }

    private void send(Envelope envelope, long payload, long bytes, UcpRequestParams hints) {
        envelope.request = connection.send(envelope.header, payload, bytes, hints);
        envelope.bytes = bytes;
        unsentBytes += bytes;
        unsent.add(envelope);
        settle();
    }

    private void onSent(Envelope envelope) {
        unsentBytes -= envelope.bytes;
        if (envelope.bounce != 0) {
            sendBuffers.giveBounce(envelope.bounce);
            envelope.bounce = 0;
            bounces--;
        }
        Completion completion = envelope.completion;
        if (completion != null) {
            completion.localDone();
        }
        if (envelope.fragment != null) {
            limiter.sent(envelope.fragment);
        }
        if (envelope.fragment != null || (completion != null && completion.wantsRemote())) {
            unconfirmed.add(envelope);
        } else {
            sendBuffers.give(envelope);
        }
    }

    private void onConfirmed(Envelope envelope) {
        if (envelope.fragment == null) {
            requireNonNull(envelope.completion).remoteDone();
        } else if (connection.isSevered()) {
            limiter.dropped(envelope.fragment);
        } else {
            limiter.landed(envelope.fragment);
        }
        sendBuffers.give(envelope);
    }
}

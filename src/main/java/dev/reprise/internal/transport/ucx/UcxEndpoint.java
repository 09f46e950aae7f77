package dev.reprise.internal.transport.ucx;

import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Link;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.transport.RemoteMemory;
import dev.reprise.internal.transport.limit.BulkTransfer;
import dev.reprise.internal.transport.limit.Fragment;
import dev.reprise.internal.transport.ucx.Keys.Remote;
import dev.reprise.internal.transport.ucx.UcxRegions.Region;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.ucp.UcpRequest;

/**
 * The way to one peer. A small put, with its signal, is one active message, sent at once. Any other put, and every get,
 * waits for the limiter and travels as {@link BulkTransfers}.
 *
 * <p>The first operation dials, and greets. Puts and gets wait for the greeting's receipt: by then the peer has an
 * endpoint of its own for this rank, and closing that endpoint is its one way to stop them.
 */
final class UcxEndpoint implements Endpoint, Link {
    /** Between shared memory and tcp, so that whoever enables ucx gets it between hosts. */
    private static final int LATENCY_NANOS = 2_000;

    private static final long GREETING = 1;

    /** A peer that leaves breaks its connection too. Its goodbye, or the real cause, comes by control meanwhile. */
    private static final long GRACE_NANOS = Duration.ofMillis(500).toNanos();

    private final int rank;
    private final UcxShared shared;
    private final UcxConnection connection;
    private final UcxSendQueue sendQueue;
    private final BulkTransfers bulk;
    private final Flushes flushes;
    private final Keys keys = new Keys();
    private final AckTracker receipts = new AckTracker();
    private final FrameSequencer frames;

    private long claimed;
    private int claimedBytes;
    private boolean enlisted;
    private boolean dialling;
    private boolean reportedLost;
    private @Nullable UcpRequest lastFlush;

    UcxEndpoint(int rank, byte[] address, UcxShared shared) {
        this.rank = rank;
        this.shared = shared;
        connection = new UcxConnection(shared.worker, address, this::enlist);
        sendQueue = new UcxSendQueue(shared.context.rank(), connection, shared.sendBuffers, shared.limiter, receipts);
        bulk = new BulkTransfers(connection, sendQueue, shared.limiter, shared.sizes);
        frames = new FrameSequencer(rank, shared.context.handler());
        flushes = new Flushes(rank, shared.limiter, sendQueue);
    }

    @Override
    public int latencyNanos() {
        return LATENCY_NANOS;
    }

    @Override
    public boolean maps() {
        return false;
    }

    @Override
    public RemoteMemory open(byte[] key) {
        return keys.open(key);
    }

    @Override
    public boolean tryPut(
            Registration source, long from, RemoteMemory target, long to, long bytes, Completion completion) {
        return push(source, from, target, to, bytes, null, 0, 0, completion);
    }

    @Override
    public boolean tryPutSignal(
            Registration source,
            long from,
            RemoteMemory target,
            long to,
            long bytes,
            RemoteMemory counters,
            long counter,
            long value,
            Completion completion) {
        return push(source, from, target, to, bytes, (Remote) counters, counter, value, completion);
    }

    @Override
    public boolean trySignal(RemoteMemory counters, long counter, long value, Completion completion) {
        if (!admits(sendQueue.hasRoom(), 0)) {
            return connection.isSevered();
        }
        sendQueue.signal(((Remote) counters).id(), counter, value, completion);
        enlistIfBusy();
        return true;
    }

    @Override
    public boolean tryGet(
            Registration destination, long to, RemoteMemory target, long from, long bytes, Completion completion) {
        if (!admits(true, bytes)) {
            return connection.isSevered();
        }
        if (bytes > 0) {
            shared.limiter.pull(rank, destination, to, target, from, bytes, completion);
        }
        return true;
    }

    @Override
    public boolean tryFlush(Completion completion) {
        if (!connection.isUnopened() && !connection.isSevered()) {
            flushes.add(completion);
            enlist();
        }
        return true;
    }

    @Override
    public int frameLimit() {
        return LEAST_FRAME_LIMIT;
    }

    @Override
    public long claim(int bytes) {
        claimed = admits(sendQueue.hasRoomForFrame(), bytes) ? shared.sendBuffers.takeBounce() : 0;
        claimedBytes = bytes;
        return claimed;
    }

    @Override
    public void commit() {
        sendQueue.frame(claimed, claimedBytes);
        enlistIfBusy();
    }

    FrameSequencer frames() {
        return frames;
    }

    void carry(Fragment fragment) {
        bulk.add(fragment);
        enlist();
    }

    /** Sends the signal of a put whose data has landed, unless it went with the data. */
    void onWhole(BulkTransfer transfer) {
        if (transfer.counters() instanceof Remote counters && !bulk.isOneMessage(transfer)) {
            // As an empty put, so that a target which has closed the region and dropped data drops the signal too.
            sendQueue.put(
                    (Region) transfer.local(),
                    0,
                    ((Remote) transfer.remote()).id(),
                    0,
                    0,
                    counters.id(),
                    transfer.counter(),
                    transfer.value(),
                    transfer.completion());
            enlistIfBusy();
        }
    }

    /** Notes a message that has had its effect. Called from inside UCX, so the answer is left to {@link #poll}. */
    void onMessage(Header header) {
        sendQueue.onReceipt(header.receipt());
        if (header.has(Header.WANTS_RECEIPT)) {
            receipts.want(header.number());
        }
        if (header.number() != Header.UNNUMBERED) {
            receipts.arrived(header.number());
        }
        enlistIfBusy();
    }

    int poll() {
        int moved = 0;
        boolean greeted = sendQueue.isConfirmed(GREETING);
        if (dialling && (greeted || connection.isBroken())) {
            dialling = false;
            shared.endDial();
        }
        moved += sendQueue.settle() + bulk.advance(greeted) + flushes.advance();
        if (receipts.isOwed()) {
            giveReceipt();
            moved++;
        }
        if (isLossUnreported() && System.nanoTime() - connection.brokenAtNanos() > GRACE_NANOS) {
            reportedLost = true;
            shared.context.handler().onLost(rank, true, "its UCX connection broke (" + connection.fault() + ")");
            moved++;
        }
        enlisted = false;
        enlistIfBusy();
        return moved;
    }

    boolean isSent() {
        return sendQueue.isSent();
    }

    /** Closing the endpoint stops the peer's UCX puts, but UCX goes on delivering its active messages. */
    boolean isSevered() {
        return connection.isSevered();
    }

    void sever() {
        // UCX wants a key destroyed before its endpoint. Closing that at once cancels what still uses one.
        keys.close();
        connection.sever();
        shared.limiter.sever(rank);
        enlist();
    }

    /** Asks UCX to deliver all that it has taken. No receipt would come from a peer that has heard the goodbye. */
    void beginClose() {
        lastFlush = connection.flush();
    }

    boolean isReadyToClose() {
        return !connection.isOpen() || connection.isOver(lastFlush);
    }

    private boolean push(
            Registration source,
            long from,
            RemoteMemory target,
            long to,
            long bytes,
            @Nullable Remote counters,
            long counter,
            long value,
            Completion completion) {
        return bytes > Math.min(shared.sizes.eagerBytes(), Tuning.SMALL_BYTES)
                ? pushLarge(source, from, target, to, bytes, counters, counter, value, completion)
                : pushSmall(source, from, target, to, bytes, counters, counter, value, completion);
    }

    @Boundary
    private boolean pushSmall(
            Registration source,
            long from,
            RemoteMemory target,
            long to,
            long bytes,
            @Nullable Remote counters,
            long counter,
            long value,
            Completion completion) {
        if (!admits(sendQueue.hasRoomForData(bytes), bytes)) {
            return connection.isSevered();
        }
        long countersId = counters == null ? Header.NONE : counters.id();
        sendQueue.put((Region) source, from, ((Remote) target).id(), to, bytes, countersId, counter, value, completion);
        enlistIfBusy();
        return true;
    }

    @Boundary
    private boolean pushLarge(
            Registration source,
            long from,
            RemoteMemory target,
            long to,
            long bytes,
            @Nullable Remote counters,
            long counter,
            long value,
            Completion completion) {
        if (!admits(true, bytes)) {
            return connection.isSevered();
        }
        shared.limiter.push(rank, source, from, target, to, bytes, counters, counter, value, completion);
        // On an idle link it leaves now: the next poll may be long in coming.
        shared.limiter.poll();
        bulk.advance(sendQueue.isConfirmed(GREETING));
        enlistIfBusy();
        return true;
    }

    /** Whether an operation is to be carried out now. If so, it has been counted and the peer dialled. */
    private boolean admits(boolean hasRoom, long bytes) {
        if (!hasRoom || connection.isSevered()) {
            return false;
        }
        if (connection.isUnopened()) {
            dialling = shared.tryBeginDial();
            if (!dialling) {
                return false;
            }
            greet();
            enlist();
        }
        shared.count(bytes);
        return true;
    }

    private void giveReceipt() {
        if (connection.isUnopened()) {
            greet(); // Not a dial to be limited: UCX hands over the connection that the peer has made.
        } else {
            sendQueue.receipt();
        }
    }

    private void greet() {
        connection.open();
        sendQueue.askForReceipt();
    }

    private boolean isLossUnreported() {
        return connection.isBroken() && !reportedLost;
    }

    /** A small message that left or landed at once needs no poll. */
    @Boundary
    private void enlistIfBusy() {
        if (dialling
                || !sendQueue.isIdle()
                || !bulk.isIdle()
                || !flushes.isIdle()
                || receipts.isOwed()
                || isLossUnreported()) {
            enlist();
        }
    }

    private void enlist() {
        if (!enlisted) {
            enlisted = true;
            shared.enlist(this);
        }
    }
}

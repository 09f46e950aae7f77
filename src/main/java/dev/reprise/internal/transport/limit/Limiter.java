package dev.reprise.internal.transport.limit;

import dev.reprise.internal.config.Config;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.transport.RemoteMemory;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Admits large transfers fragment by fragment, within {@link Setting#TRANSFERS_PER_PEER} and
 * {@link Setting#TRANSFERS_TOTAL}, which bound pushes and pulls separately. It also keeps each transfer's
 * {@link Completion}, and allocates nothing once warm.
 *
 * <pre>
 * push, pull ─► queued ─► poll ─► sender.carry ─► (sent) ─► landed or dropped
 *                                 └────── holds one slot ────────┘
 * </pre>
 *
 * <p>Only {@link #poll} admits, so the other methods are safe inside the sender's callbacks. A slot's release must
 * depend on nothing but the peer's polling: then no order of plans can deadlock, and a stopped peer keeps its slots
 * only until it is severed.
 */
public final class Limiter {
    /** The limiter is not told of withdrawals, so it searches its queues: on average this many transfers a poll. */
    private static final int SEARCHED_PER_POLL = 128;

    /** Bounds the work of one poll, in case the sender gives each fragment back at once. */
    private static final int ADMITTED_PER_POLL = 64;

    private final int fragmentBytes;
    private final boolean limitsGiven;
    private final FragmentSender sender;
    private final Slots pushes;
    private final Slots pulls;
    private final BitSet severed = new BitSet();
    private final ArrayDeque<BulkTransfer> spareTransfers = new ArrayDeque<>();
    private final ArrayDeque<Fragment> spareFragments = new ArrayDeque<>();
    private final Predicate<BulkTransfer> unwanted = this::isUnwanted;
    private final Consumer<BulkTransfer> abandon = this::abandon;
    private long tickets;
    private long fragments;
    private int unfinished;
    private int searchCredit;

    public Limiter(Config config, int ranks, int fragmentBytes, FragmentSender sender) {
        int perPeer = config.number(Setting.TRANSFERS_PER_PEER);
        int total = config.number(Setting.TRANSFERS_TOTAL);
        this.fragmentBytes = fragmentBytes;
        this.sender = sender;
        this.limitsGiven = config.isGiven(Setting.TRANSFERS_PER_PEER) || config.isGiven(Setting.TRANSFERS_TOTAL);
        this.pushes = new Slots(ranks, perPeer, total);
        this.pulls = new Slots(ranks, perPeer, total);
    }

    /** Lets the default limits rise until the link to a peer is full. Limits that the user has set do not change. */
    public void fitToLink(int peer, int mostFragments, LongSupplier clock) {
        if (!limitsGiven) {
            pushes.fitToLink(peer, mostFragments, clock);
            pulls.fitToLink(peer, mostFragments, clock);
        }
    }

    /** Queues a put, with a signal unless {@code counters} is null. An empty transfer has one empty fragment. */
    @Boundary
    public void push(
            int peer,
            Registration source,
            long from,
            RemoteMemory target,
            long to,
            long bytes,
            @Nullable RemoteMemory counters,
            long counter,
            long value,
            Completion completion) {
        BulkTransfer transfer = describe(peer, source, from, target, to, bytes, completion);
        transfer.push = true;
        transfer.counters = counters;
        transfer.counter = counter;
        transfer.value = value;
        accept(transfer);
    }

    /** Queues a get. */
    @Boundary
    public void pull(
            int peer,
            Registration destination,
            long to,
            RemoteMemory target,
            long from,
            long bytes,
            Completion completion) {
        BulkTransfer transfer = describe(peer, destination, to, target, from, bytes, completion);
        transfer.push = false;
        transfer.counters = null;
        accept(transfer);
    }

    /** Drops withdrawn transfers, and hands the sender what the limits allow. Returns 0 if nothing happened. */
    @Boundary
    public int poll() {
        int queued = pushes.queued() + pulls.queued();
        if (queued == 0) {
            return 0;
        }
        int evicted = 0;
        searchCredit += SEARCHED_PER_POLL;
        if (searchCredit >= queued) {
            searchCredit = 0;
            evictUnwanted();
            evicted = queued - pushes.queued() - pulls.queued();
        }
        return evicted + admit(pushes) + admit(pulls);
    }

    /** Reports that a pushed fragment's source may be reused. It keeps its slot until it lands. Calling is optional. */
    public void sent(Fragment fragment) {
        markSent(fragment);
        settle(fragment.transfer);
    }

    /** Takes back a fragment that has reached its destination. */
    @Boundary
    public void landed(Fragment fragment) {
        BulkTransfer transfer = fragment.transfer;
        markSent(fragment);
        transfer.inFlight--;
        if (transfer.whole) {
            slots(transfer).measure(fragment);
        }
        slots(transfer).release(transfer.peer);
        spareFragments.push(fragment);
        settle(transfer);
    }

    /** Takes back a fragment that will never land, because it was withdrawn or its peer was severed. */
    public void dropped(Fragment fragment) {
        fragment.transfer.whole = false;
        landed(fragment);
    }

    /** Abandons all present and future transfers to a peer. The sender must still give back its fragments. */
    public void sever(int peer) {
        severed.set(peer);
        evictUnwanted();
    }

    /** Returns a ticket that marks this moment, for {@link #hasPushed}. */
    public long ticket() {
        return tickets;
    }

    /** Whether every push to the peer that was accepted before the ticket was taken has landed or been dropped. */
    public boolean hasPushed(int peer, long ticket) {
        return pushes.oldestTicket(peer) >= ticket;
    }

    /** Whether some transfer waits for a slot. */
    public boolean hasQueued() {
        return pushes.queued() + pulls.queued() > 0;
    }

    /** Whether nothing is queued or in flight. */
    public boolean isIdle() {
        return unfinished == 0;
    }

    /** Gives {@code transfers.*}: fragments in flight, transfers queued, and the peaks of both. */
    public void report(ObjLongConsumer<String> counters) {
        counters.accept("transfers.fragments", fragments);
        pushes.report("transfers.push", counters);
        pulls.report("transfers.pull", counters);
    }

    private BulkTransfer describe(
            int peer,
            Registration local,
            long localOffset,
            RemoteMemory remote,
            long remoteOffset,
            long bytes,
            Completion completion) {
        BulkTransfer transfer = spareTransfers.isEmpty() ? new BulkTransfer() : spareTransfers.pop();
        transfer.peer = peer;
        transfer.local = local;
        transfer.localOffset = localOffset;
        transfer.remote = remote;
        transfer.remoteOffset = remoteOffset;
        transfer.bytes = bytes;
        transfer.completion = completion;
        return transfer;
    }

    private void accept(BulkTransfer transfer) {
        if (isUnwanted(transfer)) {
            spareTransfers.push(transfer);
            return;
        }
        transfer.ticket = tickets++;
        transfer.admittedBytes = 0;
        transfer.queued = true;
        transfer.locallyDone = false;
        transfer.whole = true;
        transfer.completion.begin();
        unfinished++;
        slots(transfer).enqueue(transfer);
    }

    private int admit(Slots slots) {
        for (int admitted = 0; admitted < ADMITTED_PER_POLL; admitted++) {
            BulkTransfer transfer = slots.admit();
            if (transfer == null) {
                return admitted;
            }
            if (isUnwanted(transfer)) {
                slots.release(transfer.peer);
                abandon(transfer);
            } else {
                sender.carry(cut(transfer));
            }
        }
        return ADMITTED_PER_POLL;
    }

    private Fragment cut(BulkTransfer transfer) {
        Fragment fragment = spareFragments.isEmpty() ? new Fragment() : spareFragments.pop();
        fragment.transfer = transfer;
        fragment.offset = transfer.admittedBytes;
        fragment.bytes = (int) Math.min(fragmentBytes, transfer.bytes - transfer.admittedBytes);
        fragment.sent = false;
        fragment.place = 0;
        if (fragment.bytes == fragmentBytes) {
            slots(transfer).stamp(fragment);
        }
        fragments++;
        transfer.admittedBytes += fragment.bytes;
        transfer.unsent++;
        transfer.inFlight++;
        transfer.queued = !fragment.isLast();
        if (transfer.queued) {
            slots(transfer).requeue(transfer);
        }
        return fragment;
    }

    private void evictUnwanted() {
        pushes.evict(unwanted, abandon);
        pulls.evict(unwanted, abandon);
    }

    private boolean isUnwanted(BulkTransfer transfer) {
        return transfer.completion.isWithdrawn() || severed.get(transfer.peer);
    }

    private void abandon(BulkTransfer transfer) {
        transfer.queued = false;
        transfer.whole = false;
        settle(transfer);
    }

    private static void markSent(Fragment fragment) {
        if (!fragment.sent) {
            fragment.sent = true;
            fragment.transfer.unsent--;
        }
    }

    private void settle(BulkTransfer transfer) {
        if (transfer.queued || transfer.unsent > 0) {
            return;
        }
        boolean finished = transfer.inFlight == 0;
        if (finished && transfer.whole) {
            sender.onWhole(transfer);
        }
        if (!transfer.locallyDone) {
            transfer.locallyDone = true;
            transfer.completion.localDone();
        }
        if (finished) {
            transfer.completion.remoteDone();
            slots(transfer).finish(transfer);
            unfinished--;
            spareTransfers.push(transfer);
        }
    }

    private Slots slots(BulkTransfer transfer) {
        return transfer.push ? pushes : pulls;
    }
}

package dev.reprise.internal.transport.limit;

import java.util.ArrayDeque;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The slots of one direction, and the queues for them. Peers take turns, and so do the transfers of one peer. */
final class Slots {
    private final int perPeer;
    /** The limit over all peers. It rises and falls with their windows. */
    private int total;

    private final @Nullable PeerQueue[] lines;
    private final ArrayDeque<PeerQueue> turns = new ArrayDeque<>();
    private final ArrayDeque<PeerQueue> used = new ArrayDeque<>();
    private int inFlight;
    private int queued;
    private int peak;
    private int peakPerPeer;
    private int peakQueued;

    Slots(int ranks, int perPeer, int total) {
        // Unless there is only one slot, no peer may hold them all, so the others can go on while it is stopped.
        this.perPeer = Math.min(perPeer, Math.max(1, total - 1));
        this.total = total;
        this.lines = new PeerQueue[ranks];
    }

    int queued() {
        return queued;
    }

    void enqueue(BulkTransfer transfer) {
        PeerQueue line = line(transfer.peer);
        line.append(transfer);
        line.waiting.add(transfer);
        peakQueued = Math.max(peakQueued, ++queued);
        offerTurn(line);
    }

    /**
     * Takes a slot for the transfer whose turn it is, which the caller must {@link #requeue} if it has more to move.
     */
    @Nullable
    BulkTransfer admit() {
        while (inFlight < total && !turns.isEmpty()) {
            PeerQueue line = turns.remove();
            line.hasTurn = false;
            BulkTransfer transfer = line.inFlight < limitOf(line) ? line.waiting.poll() : null;
            if (transfer != null) {
                queued--;
                peak = Math.max(peak, ++inFlight);
                peakPerPeer = Math.max(peakPerPeer, ++line.inFlight);
                offerTurn(line);
                return transfer;
            }
        }
        return null;
    }

    void requeue(BulkTransfer transfer) {
        PeerQueue line = line(transfer.peer);
        line.waiting.add(transfer);
        queued++;
        offerTurn(line);
    }

    void fitToLink(int peer, int mostFragments, LongSupplier clock) {
        line(peer).window = new LinkWindow(perPeer, mostFragments, clock);
    }

    /** Records the time and the load at which a full-sized fragment was admitted, for {@link #measure}. */
    void stamp(Fragment fragment) {
        PeerQueue line = line(fragment.transfer.peer);
        if (line.window != null) {
            fragment.admittedAt = line.window.now();
            fragment.place = line.inFlight;
        }
    }

    /** Lets the peer's window learn from a fragment that has landed. */
    void measure(Fragment fragment) {
        LinkWindow window = line(fragment.transfer.peer).window;
        if (window != null && fragment.place > 0) {
            total -= window.fragments();
            window.onLanded(fragment.admittedAt, fragment.place);
            total += window.fragments();
        }
    }

    void release(int peer) {
        PeerQueue line = line(peer);
        line.inFlight--;
        inFlight--;
        offerTurn(line);
    }

    /** Takes the transfers that match out of the queues. The others keep their order. */
    void evict(Predicate<BulkTransfer> unwanted, Consumer<BulkTransfer> evicted) {
        for (int i = used.size(); i > 0; i--) {
            PeerQueue line = used.remove();
            used.add(line);
            for (int j = line.waiting.size(); j > 0; j--) {
                BulkTransfer transfer = line.waiting.remove();
                if (unwanted.test(transfer)) {
                    queued--;
                    evicted.accept(transfer);
                } else {
                    line.waiting.add(transfer);
                }
            }
        }
    }

    void finish(BulkTransfer transfer) {
        line(transfer.peer).unlink(transfer);
    }

    /** The ticket of the peer's oldest unfinished transfer, or {@link Long#MAX_VALUE}. */
    long oldestTicket(int peer) {
        PeerQueue line = lines[peer];
        return line == null || line.oldest == null ? Long.MAX_VALUE : line.oldest.ticket;
    }

    void report(String prefix, ObjLongConsumer<String> counters) {
        counters.accept(prefix + ".inflight", inFlight);
        counters.accept(prefix + ".inflight.peak", peak);
        counters.accept(prefix + ".inflight.peer.peak", peakPerPeer);
        counters.accept(prefix + ".queued", queued);
        counters.accept(prefix + ".queued.peak", peakQueued);
    }

    private int limitOf(PeerQueue line) {
        return line.window == null ? perPeer : line.window.fragments();
    }

    private void offerTurn(PeerQueue line) {
        if (!line.hasTurn && line.inFlight < limitOf(line) && !line.waiting.isEmpty()) {
            line.hasTurn = true;
            turns.add(line);
        }
    }

    private PeerQueue line(int peer) {
        PeerQueue line = lines[peer];
        if (line == null) {
            line = new PeerQueue();
            lines[peer] = line;
            used.add(line);
        }
        return line;
    }

    /** One peer's transfers: those that wait for a slot, and all unfinished ones by age. */
    private static final class PeerQueue {
        final ArrayDeque<BulkTransfer> waiting = new ArrayDeque<>();
        int inFlight;
        boolean hasTurn;

        @Nullable
        LinkWindow window;

        @Nullable
        BulkTransfer oldest;

        @Nullable
        BulkTransfer youngest;

        void append(BulkTransfer transfer) {
            transfer.older = youngest;
            transfer.younger = null;
            if (youngest == null) {
                oldest = transfer;
            } else {
                youngest.younger = transfer;
            }
            youngest = transfer;
        }

        void unlink(BulkTransfer transfer) {
            if (transfer.older == null) {
                oldest = transfer.younger;
            } else {
                transfer.older.younger = transfer.younger;
            }
            if (transfer.younger == null) {
                youngest = transfer.older;
            } else {
                transfer.younger.older = transfer.older;
            }
        }
    }
}

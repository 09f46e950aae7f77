package dev.reprise.internal.schedule;

import com.google.common.math.IntMath;
import dev.reprise.api.Sync;
import org.jspecify.annotations.Nullable;

/**
 * The pass that chooses a protocol for each transfer between two ranks and gives it its place in their two ports, or
 * in slots that they share. Both ranks run it on the same two offers in the same order, and so come to the same result.
 */
final class Pair {
    private static final int BATCHED_SLOTS = 16;
    private final Party self;
    private final Party peer;
    private final Layout shared;
    private final boolean mapped;
    private final boolean mayPair;
    private final boolean independentLanes;

    private final Sync sync;
    private final Staging staging;
    private final Limits limits;

    /** A rank, and the port of its that the other writes. */
    private record Party(int rank, Layout port) {}

    /** The two ends of one transfer. */
    private record Ends(Party sender, TransferEnd send, Party receiver, TransferEnd receive) {
        static @Nullable Ends of(Party sender, TransferList from, Party receiver, TransferList to, int n) {
            return n < from.sends().size()
                    ? new Ends(
                            sender, from.sends().get(n), receiver, to.receives().get(n))
                    : null;
        }
    }

    Pair(int self, int peer, boolean mapped, Sync sync, Staging staging, Limits limits, boolean independentLanes) {
        this.shared = new Layout(Area.sharedBy(self, peer));
        this.mayPair = sync == Sync.PASSIVE && staging.fits();
        this.independentLanes = independentLanes;

        this.self = new Party(self, new Layout(Area.port(self, peer)));
        this.peer = new Party(peer, new Layout(Area.port(peer, self)));
        this.mapped = mapped;
        this.sync = sync;
        this.staging = staging;
        this.limits = limits;
    }

    /** Matches the transfers of the next phase. */
    void match(TransferList mine, TransferList theirs, Transfers into) {
        mine.checkSendsMeet(theirs, self.rank(), peer.rank());
        theirs.checkSendsMeet(mine, peer.rank(), self.rank());
        boolean answered = !mine.sends().isEmpty() && !theirs.sends().isEmpty();
        for (int n = 0; n < Math.max(mine.sends().size(), mine.receives().size()); n++) {
            Ends out = Ends.of(self, mine, peer, theirs, n);
            Ends in = Ends.of(peer, theirs, self, mine, n);
            Ends up = self.rank() < peer.rank() ? out : in;
            Ends down = self.rank() < peer.rank() ? in : out;
            if (up == null || down == null || !pair(up, down, into)) {
                separate(up, answered, into);
                separate(down, answered, into);
            }
        }
    }

    /** The size of this rank's port. */
    long portBytes() {
        return self.port().bytes();
    }

    /** The size of the slots that the two share. */
    long sharedBytes() {
        return shared.bytes();
    }

    private void separate(@Nullable Ends ends, boolean answered, Transfers into) {
        if (ends != null) {
            record(ends, choose(ends, answered), into);
        }
    }

    private void record(Ends ends, Transfer transfer, Transfers into) {
        if (ends.sender.rank() == self.rank()) {
            into.setSend(ends.send.index(), new Transfers.Matched(transfer, peer.rank(), ends.receive.round()));
        } else {
            into.setReceive(ends.receive.index(), new Transfers.Matched(transfer, peer.rank(), ends.send.round()));
        }
    }

    /** Lets two opposite transfers do without credits, however many fragments they have, if that suits them. */
    private boolean pair(Ends up, Ends down, Transfers into) {
        long fragments = fragmentsOf(up);
        if (!mayPair || !wouldPair(up) || !wouldPair(down) || fragmentsOf(down) != fragments) {
            return false;
        }
        int depth = IntMath.ceilingPowerOfTwo((int) Math.min(fragments, staging.slots() / 2));
        boolean waits = fragments > depth;
        if (waits && !(independentLanes && mayWaitFor(up.send, down.receive) && mayWaitFor(down.send, up.receive))) {
            return false;
        }
        Place ups;
        Place downs;
        if (mapped) {
            ups = shared.spacedSlots(
                    2 * depth, Math.max(fragmentBytesOf(up), fragmentBytesOf(down)), staging.fragmentBytes());
            downs = ups.opposite();
        } else {
            ups = up.receiver.port().slots(2 * depth, fragmentBytesOf(up));
            downs = down.receiver.port().slots(2 * depth, fragmentBytesOf(down));
        }
        record(up, new Transfer.Paired(ups, downs, fragmentBytesOf(up), waits), into);
        record(down, new Transfer.Paired(downs, ups, fragmentBytesOf(down), waits), into);
        return true;
    }

    private boolean wouldPair(Ends ends) {
        if (ends.send.isSignal()) {
            return false;
        }
        if (mapped) {
            return !ends.send.direct() || ends.send.bytes() <= limits.sharedInlineBytes();
        }
        return !isPush(ends);
    }

    private boolean isPush(Ends ends) {
        return !mapped && ends.send.direct() && ends.receive.direct() && ends.send.bytes() > limits.pushBytes();
    }

    /** Whether a rank's receive runs beside its send, and waits for nothing but the peer's. */
    private static boolean mayWaitFor(TransferEnd send, TransferEnd receive) {
        return receive.round() == send.round() && receive.whole();
    }

    private long fragmentBytesOf(Ends ends) {
        return Math.min(ends.send.bytes(), staging.fragmentBytes());
    }

    private long fragmentsOf(Ends ends) {
        return Math.ceilDiv(ends.send.bytes(), staging.fragmentBytes());
    }

    private Transfer choose(Ends ends, boolean answered) {
        TransferEnd send = ends.send;
        TransferEnd receive = ends.receive;
        Party sender = ends.sender;
        Party receiver = ends.receiver;
        long bytes = send.bytes();
        if (send.isSignal()) {
            return new Transfer.Notice(receiver.port().counter());
        }
        if (mapped && send.direct() && bytes > limits.inlineBytes()) {
            return new Transfer.Pull(
                    send.at(sender.rank()),
                    receiver.port().counter(),
                    sender.port().counter(),
                    receive.whole() ? bytes : fragmentBytesOf(ends));
        }
        if (isPush(ends)) {
            return new Transfer.Push(
                    receive.at(receiver.rank()),
                    sender.port().counter(),
                    receiver.port().counter());
        }
        return stage(sender, receiver, fragmentsOf(ends), fragmentBytesOf(ends), answered);
    }

    /**
     * Lays out a transfer through slots. If it is answered by one in the other direction, a sender that has finished a
     * run of the phase knows that the receiver has finished the run before. Slots for two runs then need no credits.
     */
    private Transfer stage(Party sender, Party receiver, long fragments, long fragmentBytes, boolean answered) {
        boolean knownFree = sync == Sync.PASSIVE && answered && 2 * fragments <= staging.slots();
        // A passive sender may run ahead into the next replay; in PSCW it waits for that replay's post anyway.
        long useful = sync == Sync.PASSIVE ? 2 * fragments : fragments;
        int count = IntMath.ceilingPowerOfTwo((int) Math.min(useful, staging.slots()));
        // A credit costs as much as a small fragment, so a small transfer gets more slots, and a credit for half at
        // once.
        boolean batches = sync == Sync.PASSIVE
                && !knownFree
                && fragmentBytes <= limits.sharedInlineBytes()
                && staging.hasRoomFor(BATCHED_SLOTS, fragmentBytes);
        Place slots = receiver.port().slots(batches ? BATCHED_SLOTS : count, fragmentBytes);

        Place permit = knownFree ? null : sender.port().counter();
        return new Transfer.Staged(slots, permit, fragmentBytes, batches ? BATCHED_SLOTS / 2 : 1);
    }
}

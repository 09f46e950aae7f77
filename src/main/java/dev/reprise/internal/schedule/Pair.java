package dev.reprise.internal.schedule;

import com.google.common.math.IntMath;
import dev.reprise.api.Sync;

/**
 * The pass that chooses a protocol for each transfer between two ranks and gives it its place in their two ports. Both
 * ranks run it on the same two offers in the same order, and so come to the same result.
 */
final class Pair {
    private final Party self;
    private final Party peer;
    private final boolean mapped;
    private final Sync sync;
    private final Staging staging;
    private final Limits limits;

    /** A rank, and the port of its that the other writes. */
    private record Party(int rank, Layout port) {}

    Pair(int self, int peer, boolean mapped, Sync sync, Staging staging, Limits limits) {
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
        if (self.rank() < peer.rank()) {
            matchSends(mine, theirs, into);
            matchReceives(mine, theirs, into);
        } else {
            matchReceives(mine, theirs, into);
            matchSends(mine, theirs, into);
        }
    }

    /** The size of this rank's port. */
    long portBytes() {
        return self.port().bytes();
    }

    private void matchSends(TransferList mine, TransferList theirs, Transfers into) {
        for (int n = 0; n < mine.sends().size(); n++) {
            TransferEnd send = mine.sends().get(n);
            TransferEnd receive = theirs.receives().get(n);
            Transfer transfer =
                    choose(self, send, peer, receive, !mine.receives().isEmpty());
            into.setSend(send.index(), new Transfers.Matched(transfer, peer.rank(), receive.round()));
        }
    }

    private void matchReceives(TransferList mine, TransferList theirs, Transfers into) {
        for (int n = 0; n < mine.receives().size(); n++) {
            TransferEnd send = theirs.sends().get(n);
            TransferEnd receive = mine.receives().get(n);
            Transfer transfer = choose(peer, send, self, receive, !mine.sends().isEmpty());
            into.setReceive(receive.index(), new Transfers.Matched(transfer, peer.rank(), send.round()));
        }
    }

    private Transfer choose(Party sender, TransferEnd send, Party receiver, TransferEnd receive, boolean answered) {
        long bytes = send.bytes();
        long fragmentBytes = Math.min(bytes, staging.fragmentBytes());
        if (send.isSignal()) {
            return new Transfer.Notice(receiver.port().counter());
        }
        if (mapped && send.direct() && bytes > limits.inlineBytes()) {
            return new Transfer.Pull(
                    send.at(sender.rank()),
                    receiver.port().counter(),
                    sender.port().counter(),
                    receive.whole() ? bytes : fragmentBytes);
        }
        if (!mapped && send.direct() && receive.direct() && bytes > limits.pushBytes()) {
            return new Transfer.Push(
                    receive.at(receiver.rank()),
                    sender.port().counter(),
                    receiver.port().counter());
        }
        return stage(sender, receiver, Math.ceilDiv(bytes, fragmentBytes), fragmentBytes, answered);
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
        Place slots = receiver.port().slots(count, fragmentBytes);
        Place permit = knownFree ? null : sender.port().counter();
        return new Transfer.Staged(slots, Layout.flagsOf(slots), permit, fragmentBytes);
    }
}

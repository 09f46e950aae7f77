package dev.reprise.internal.control;

import dev.reprise.internal.profile.ProfileTable;
import dev.reprise.internal.profile.RankProfile;
import dev.reprise.internal.profile.Tallies;
import dev.reprise.internal.progress.Progress;
import dev.reprise.internal.wire.Failure;
import dev.reprise.internal.wire.WireReader;
import java.time.Duration;

/**
 * Brings the ranks' profiles together at the end of a job. A rank that leaves sends its own to the <em>collector</em>,
 * the lowest rank that has not failed, which prints the table when it leaves itself.
 *
 * <p>The collector gives the others a little time to leave too, and then asks the rest for their figures so far. It
 * must not wait for them to leave: they may be waiting for its close to return, as when one thread closes them in turn.
 */
final class ProfileCollection {
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final int NOBODY = -1;

    private final int self;
    private final int size;
    private final Peers peers;
    private final Tallies tallies;
    private final ProfileTable table;
    private int sentTo = NOBODY;
    private int takenBy = NOBODY;

    /** The ranks below this have sent their profiles, or never will. */
    private int settled;

    ProfileCollection(int self, int size, Peers peers, Tallies tallies) {
        this.self = self;
        this.size = size;
        this.peers = peers;
        this.tallies = tallies;
        table = new ProfileTable(size);
    }

    /** This rank is leaving, for that cause. Called without the lock, and takes at most half of the limit. */
    void finish(Progress progress, Failure cause, long limitNanos) {
        long patience = Math.min(PATIENCE.toNanos(), limitNanos / 6);
        progress.await(this::handIn, patience, false);
        if (progress.lockedGet(this::collector) != self) {
            return;
        }
        progress.locked(() -> table.add(self, tallies.snapshot(true)));
        if (cause.kind() != Failure.Kind.PEER_FAILED) {
            progress.await(this::isComplete, patience, false);
        }
        progress.locked(this::askTheRest);
        progress.await(this::isComplete, patience, false);
        System.err.print(progress.lockedGet(table::format));
    }

    void onWanted(int collector) {
        send(collector, false);
    }

    void onProfile(int peer, WireReader message) {
        table.add(peer, RankProfile.read(message));
        peers.send(peer, MessageType.PROFILE_TAKEN.begin());
    }

    void onTaken(int collector) {
        takenBy = collector;
    }

    /**
     * Sends this rank's profile to the collector, and tells whether nothing more is to be done about that. It is
     * repeated until then, since the collector may have died unnoticed, and the next one must get the profile.
     */
    private boolean handIn() {
        int collector = collector();
        if (collector == self) {
            return true;
        }
        send(collector, true);
        return takenBy == collector || peers.hasSaidItsLastWord(collector);
    }

    /** A rank that was lost before it became known here is absent, but does not count as failed. */
    private int collector() {
        int rank = 0;
        while (peers.failureOf(rank) != null || (peers.absenceOf(rank) != null && !peers.hasSaidItsLastWord(rank))) {
            rank++;
        }
        return rank;
    }

    private void send(int collector, boolean finished) {
        if (sentTo != collector) {
            sentTo = collector;
            peers.send(collector, tallies.snapshot(finished).write(MessageType.PROFILE.begin()));
        }
    }

    private void askTheRest() {
        for (int rank = 0; rank < size; rank++) {
            if (table.lacks(rank)) {
                peers.send(rank, MessageType.PROFILE_WANTED.begin());
            }
        }
    }

    private boolean isComplete() {
        while (settled < size && (!table.lacks(settled) || peers.absenceOf(settled) != null)) {
            settled++;
        }
        return settled == size;
    }
}

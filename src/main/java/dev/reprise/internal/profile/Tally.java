package dev.reprise.internal.profile;

import java.util.HashMap;
import java.util.Map;

/** What the calls of one name have cost one rank so far. Guarded by the progress lock. */
public final class Tally {
    private long calls;
    private long bytes;
    private long nanos;
    private long waitingNanos;

    /** For each world rank, how long these calls have waited for it. */
    private final Map<Integer, Long> awaited = new HashMap<>();

    private long unassignedNanos;
    private int underWay;
    private long underWaySince;

    Tally() {}

    /** A call has begun, or a wait for one. Time in which several are under way counts once. */
    public void enter(long now) {
        if (underWay++ == 0) {
            underWaySince = now;
        }
    }

    public void leave(long now) {
        if (--underWay == 0) {
            nanos += now - underWaySince;
        }
    }

    /** Adds time in which a caller could do nothing. It is put down to some ranks later, by {@link #assignTo}. */
    public void addWaiting(long idleNanos) {
        waitingNanos += idleNanos;
        unassignedNanos += idleNanos;
    }

    public long unassignedNanos() {
        return unassignedNanos;
    }

    /** Charges the unassigned waiting to each of these world ranks, since each alone would have caused it. */
    public void assignTo(int[] ranks) {
        for (int rank : ranks) {
            awaited.merge(rank, unassignedNanos, Long::sum);
        }
        unassignedNanos = 0;
    }

    void addCall() {
        calls++;
    }

    void addBytes(long more) {
        bytes += more;
    }

    RankProfile.Row toRow(String name, long now) {
        long unfinished = underWay == 0 ? 0 : now - underWaySince;
        return new RankProfile.Row(name, calls, bytes, nanos + unfinished, waitingNanos, Map.copyOf(awaited));
    }
}

package dev.reprise.internal.schedule.verify;

import java.util.Arrays;
import java.util.List;

/**
 * An immutable set of events that holds all that happens before each of them. A plain vector clock would need an entry
 * for each lane, thousands in all. But any event of a round tells that all earlier rounds of its rank are over, so one
 * entry for each rank does: its latest round, and how far the few lanes that are known of have come in it.
 */
final class Clock {
    private final RankProgress[] byRank;

    private Clock(RankProgress[] byRank) {
        this.byRank = byRank;
    }

    static Clock empty(int ranks) {
        RankProgress[] nothing = new RankProgress[ranks];
        Arrays.fill(nothing, RankProgress.before(0));
        return new Clock(nothing);
    }

    boolean covers(Event event) {
        return byRank[event.rank()].covers(event);
    }

    /** Adds all that a rank does before one of its turns. */
    Clock entering(int rank, int turn) {
        RankProgress[] sum = byRank.clone();
        sum[rank] = RankProgress.before(turn);
        return new Clock(sum);
    }

    /** Adds an event and its past. */
    Clock after(Event event) {
        if (covers(event)) {
            return this;
        }
        RankProgress[] sum = byRank.clone();
        addAll(sum, event.past());
        sum[event.rank()] = sum[event.rank()].plus(RankProgress.through(event));
        return new Clock(sum);
    }

    Clock plus(List<Clock> others) {
        RankProgress[] sum = byRank.clone();
        // The latest turns go first, to spare merging the marks of turns that prove to be over.
        for (Clock other : others) {
            for (int rank = 0; rank < sum.length; rank++) {
                if (other.byRank[rank].isInLaterTurnThan(sum[rank])) {
                    sum[rank] = other.byRank[rank];
                }
            }
        }
        for (Clock other : others) {
            addAll(sum, other);
        }
        return new Clock(sum);
    }

    private static void addAll(RankProgress[] sum, Clock clock) {
        for (int rank = 0; rank < sum.length; rank++) {
            sum[rank] = sum[rank].plus(clock.byRank[rank]);
        }
    }
}

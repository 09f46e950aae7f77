package dev.reprise.internal.algorithm;

import dev.reprise.spi.Range;
import dev.reprise.spi.Round;
import java.util.Iterator;

/**
 * Phases that take ceil(log2 p) rounds and move only p-1 parts for each member, even if p is not a power of two. Each
 * member is responsible for a window of parts that begins with its own. The window halves (rounding up) or doubles in
 * each round.
 */
final class Circulant {
    private Circulant() {}

    /**
     * Leaves each member with its own part of {@code work}, fully combined. The operation must be commutative, and the
     * team must have at least two members.
     */
    static void reduceScatter(Subgroup team, Parts in, Parts work) {
        int size = team.size();
        for (int window = size; window > 1; window = Math.ceilDiv(window, 2)) {
            int skip = Math.ceilDiv(window, 2);
            int moving = window - skip;
            Parts partial = window == size ? in : work;
            Round round = team.round();
            partial.arc(team.ahead(skip), moving, size)
                    .forEach(range -> round.send(team.rank(team.ahead(skip)), range));
            Iterator<Range> results = work.arc(team.me(), moving, size).iterator();
            for (Range mine : partial.arc(team.me(), moving, size)) {
                round.reduce(team.from(team.behind(skip)), mine, results.next());
            }
            if (window == size && moving < skip) {
                // The middle part of an odd window is neither sent nor combined, and later rounds read only the work.
                round.copy(in.at(team.ahead(moving)), work.at(team.ahead(moving)));
            }
        }
    }

    /** Gives every member all parts. Each member's own part must already be in place. */
    static void allgather(Subgroup team, Parts parts) {
        fill(team, parts, team.size());
    }

    /** Allreduces in 2 ceil(log2 p) rounds, under the same conditions as {@link #reduceScatter}. */
    static void allreduce(Subgroup team, Range in, Range out) {
        Parts parts = Parts.split(out, team.size());
        reduceScatter(team, Parts.split(in, team.size()), parts);
        allgather(team, parts);
    }

    private static void fill(Subgroup team, Parts parts, int window) {
        if (window == 1) {
            return;
        }
        int skip = Math.ceilDiv(window, 2);
        fill(team, parts, skip);
        Round round = team.round();
        for (Range range : parts.arc(team.me(), window - skip, team.size())) {
            round.send(team.rank(team.behind(skip)), range);
        }
        for (Range range : parts.arc(team.ahead(skip), window - skip, team.size())) {
            round.receive(team.rank(team.ahead(skip)), range);
        }
    }
}

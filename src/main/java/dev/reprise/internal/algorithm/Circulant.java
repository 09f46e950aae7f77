package dev.reprise.internal.algorithm;

import dev.reprise.spi.Range;
import dev.reprise.spi.Round;
import java.util.Iterator;

/**
 * Phases of ceil(log2 p) rounds that move just p-1 parts for each member, whatever p is. A member looks after a window
 * of parts that begins with its own, and which halves or doubles, rounding up, in each round.
 */
final class Circulant {
    private Circulant() {}

    /** Leaves each member its own part of {@code work}, fully combined. Commutative operations; two members or more. */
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

    /** Spreads the part that each member has in its place. */
    static void allgather(Subgroup team, Parts parts) {
        fill(team, parts, team.size());
    }

    /** An allreduce of 2 ceil(log2 p) rounds. Commutative operations; two members or more. */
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

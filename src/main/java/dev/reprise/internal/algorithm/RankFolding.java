package dev.reprise.internal.algorithm;

import dev.reprise.spi.Range;
import java.util.function.IntUnaryOperator;

/**
 * Adapts an allreduce that needs a particular number of members, such as a power of two, to any number. The first
 * members pair up. The second of each pair hands its input to the first, sits out, and gets the result at the end. Only
 * neighbours pair, so the operands stay in rank order.
 */
final class RankFolding {
    private RankFolding() {}

    /** An allreduce among the members that are left. */
    @FunctionalInterface
    interface Core {
        void allreduce(Subgroup team, Range in, Range out);
    }

    /** Folds a team to {@code left} members, which is more than half of it. */
    static void around(Subgroup team, int left, Range in, Range out, Core core) {
        int pairs = team.size() - left;
        int me = team.me();
        IntUnaryOperator member = index -> index + Math.min(index, pairs);
        if (me >= 2 * pairs) {
            core.allreduce(team.subset(left, me - pairs, member), in, out);
        } else if (me % 2 == 0) {
            team.round().reduce(in, team.from(me + 1), out);
            core.allreduce(team.subset(left, me / 2, member), out, out);
            team.round().send(team.rank(me + 1), out);
        } else {
            team.round().send(team.rank(me - 1), in);
            team.round().receive(team.rank(me - 1), out);
        }
    }
}

package dev.reprise.internal.algorithm;

import dev.reprise.spi.Operand;
import dev.reprise.spi.Round;

/** Phases of p-1 rounds, in which every member passes one part to its successor. */
final class RingPhases {
    private RingPhases() {}

    /**
     * Leaves each member with its own part of {@code out}, fully combined. The operation must be commutative, and the
     * team must have at least two members.
     */
    static void reduceScatter(Subgroup team, Parts in, Parts out) {
        for (int step = 1; step < team.size(); step++) {
            int leaving = team.behind(step);
            int arriving = team.behind(step + 1);
            Round round = team.round().send(team.rank(team.ahead(1)), (step == 1 ? in : out).at(leaving));
            Operand theirs = team.from(team.behind(1));
            // Two members keep rank order, so that all algorithms give them the same bits, even where an operation
            // breaks ties by the order of its operands.
            if (team.size() == 2 && team.me() == 0) {
                round.reduce(in.at(arriving), theirs, out.at(arriving));
            } else {
                round.reduce(theirs, in.at(arriving), out.at(arriving));
            }
        }
    }

    /** Gives every member all parts. Each member's own part must already be in place. */
    static void allgather(Subgroup team, Parts parts) {
        for (int step = 0; step < team.size() - 1; step++) {
            team.round()
                    .send(team.rank(team.ahead(1)), parts.at(team.behind(step)))
                    .receive(team.rank(team.behind(1)), parts.at(team.behind(step + 1)));
        }
    }
}

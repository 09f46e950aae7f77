package dev.reprise.internal.algorithm;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.spi.Operand;
import dev.reprise.spi.Range;
import dev.reprise.spi.Round;
import java.util.ArrayList;
import java.util.List;

/**
 * A binomial tree over a team, seen from one member, and the phases of log2 p rounds that run on it. The members are
 * halved again and again, and the half without the head is given to its first member. So whatever the root, a subtree
 * is a run of consecutive members: its blocks lie side by side, and its operands stay in order.
 */
final class Tree {
    private final Subgroup team;
    private final List<Branch> childrenWidestFirst = new ArrayList<>();
    private final Branch trunk;

    /** The link to a neighbour, and the members from {@code first} up to {@code end} that hang below it. */
    private record Branch(int neighbour, int first, int end) {}

    Tree(Subgroup team, int root) {
        this.team = team;
        int me = team.me();
        Branch above = new Branch(root, 0, team.size());
        Branch run = above;
        while (run.end - run.first > 1) {
            int head = run.neighbour;
            int middle = (run.first + run.end + 1) / 2;
            Branch lower = new Branch(head < middle ? head : run.first, run.first, middle);
            Branch upper = new Branch(head < middle ? middle : head, middle, run.end);
            Branch given = head < middle ? upper : lower;
            if (me == head) {
                childrenWidestFirst.add(given);
            } else if (me == given.neighbour) {
                above = new Branch(head, given.first, given.end);
            }
            run = me < middle ? lower : upper;
        }
        trunk = above;
    }

    boolean isRoot() {
        return trunk.neighbour == team.me();
    }

    boolean isLeaf() {
        return childrenWidestFirst.isEmpty();
    }

    /** The number of members in this one's subtree. */
    int width() {
        return trunk.end - trunk.first;
    }

    /** Cuts a range evenly among the members of this one's subtree. */
    Parts share(Range range) {
        return Parts.split(range, trunk.first, trunk.end);
    }

    void broadcast(Range buffer) {
        if (!isRoot()) {
            team.round().receive(team.rank(trunk.neighbour), buffer);
        }
        for (Branch child : childrenWidestFirst) {
            team.round().send(team.rank(child.neighbour), buffer);
        }
    }

    /**
     * Combines towards the root, in order. Returns where this subtree's result is: for a leaf {@code in}, else
     * {@code work}.
     */
    @CanIgnoreReturnValue
    Range reduce(Range in, Range work) {
        Range partial = in;
        for (Branch child : childrenWidestFirst.reversed()) {
            Operand theirs = team.from(child.neighbour);
            team.round()
                    .reduce(child.neighbour < team.me() ? List.of(theirs, partial) : List.of(partial, theirs), work);
            partial = work;
        }
        if (!isRoot()) {
            team.round().send(team.rank(trunk.neighbour), partial);
        }
        return partial;
    }

    /** Brings all parts to the root. Each member's own part must already be in place. */
    void gather(Parts parts) {
        Round round = team.round();
        childrenWidestFirst.forEach(child -> receive(round, child, parts));
        if (!isRoot()) {
            send(team.round(), trunk, parts);
        }
    }

    /** Brings each member the root's parts for its subtree. */
    void scatter(Parts parts) {
        if (!isRoot()) {
            receive(team.round(), trunk, parts);
        }
        childrenWidestFirst.forEach(child -> send(team.round(), child, parts));
    }

    private void send(Round round, Branch branch, Parts parts) {
        parts.span(branch.first, branch.end).forEach(range -> round.send(team.rank(branch.neighbour), range));
    }

    private void receive(Round round, Branch branch, Parts parts) {
        parts.span(branch.first, branch.end).forEach(range -> round.receive(team.rank(branch.neighbour), range));
    }
}

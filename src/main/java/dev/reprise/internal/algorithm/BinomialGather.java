package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Facts;
import dev.reprise.spi.Round;
import dev.reprise.spi.ScheduleBuilder;

/**
 * Gathers up a binomial tree, in log2 p rounds. The root receives b(p-1) bytes. It applies only if half of the blocks
 * fit in scratch, or all of them when they are uneven.
 */
final class BinomialGather extends BuiltIn {
    BinomialGather() {
        super("binomial", "log2 p rounds, b(p-1) bytes; bp/2 up to 4 MiB", Kind.GATHER, Kind.GATHERV);
    }

    @Override
    public boolean appliesTo(Facts facts) {
        return fitsScratch(facts, facts.kind() == Kind.GATHER ? Math.ceilDiv(facts.size(), 2) : facts.size());
    }

    @Override
    public void write(ScheduleBuilder s) {
        Tree tree = new Tree(Subgroup.all(s), s.facts().root());
        if (s.facts().kind() == Kind.GATHERV) {
            gatherPadded(s, tree);
        } else if (tree.isLeaf()) {
            tree.gather(_ -> s.input());
        } else {
            Parts blocks = tree.share(
                    tree.isRoot()
                            ? s.output()
                            : s.scratch(tree.width() * s.input().bytes()));
            s.round().copy(s.input(), blocks.at(s.rank()));
            tree.gather(blocks);
        }
    }

    /** Only the root knows the blocks' sizes, so each block is padded to the length of the largest. */
    private static void gatherPadded(ScheduleBuilder s, Tree tree) {
        Parts places = tree.share(s.scratch(tree.width() * s.facts().bytes()));
        s.round().copy(s.input(), places.at(s.rank()).slice(0, s.input().bytes()));
        tree.gather(places);
        if (tree.isRoot()) {
            Round unpacking = s.round();
            for (int rank = 0; rank < s.size(); rank++) {
                unpacking.copy(places.at(rank).slice(0, s.received(rank).bytes()), s.received(rank));
            }
        }
    }
}

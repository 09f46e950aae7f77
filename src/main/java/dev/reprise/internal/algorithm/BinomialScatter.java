package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Facts;
import dev.reprise.spi.Round;
import dev.reprise.spi.ScheduleBuilder;

/**
 * Scatters down a binomial tree, in log2 p rounds. The root sends b(p-1) bytes. It applies only if half of the blocks
 * fit in scratch, or all of them when they are uneven.
 */
final class BinomialScatter extends BuiltIn {
    BinomialScatter() {
        super("binomial", "log2 p rounds, b(p-1) bytes; bp/2 up to 4 MiB", Kind.SCATTER, Kind.SCATTERV);
    }

    @Override
    public boolean appliesTo(Facts facts) {
        return fitsScratch(facts, facts.kind() == Kind.SCATTER ? Math.ceilDiv(facts.size(), 2) : facts.size());
    }

    @Override
    public void write(ScheduleBuilder s) {
        Tree tree = new Tree(Subgroup.all(s), s.facts().root());
        if (s.facts().kind() == Kind.SCATTERV) {
            scatterPadded(s, tree);
        } else if (tree.isLeaf()) {
            tree.scatter(_ -> s.output());
        } else {
            Parts blocks = tree.share(
                    tree.isRoot()
                            ? s.input()
                            : s.scratch(tree.width() * s.output().bytes()));
            tree.scatter(blocks);
            s.round().copy(blocks.at(s.rank()), s.output());
        }
    }

    /** Only the root knows the blocks' sizes, so each block is padded to the length of the largest. */
    private static void scatterPadded(ScheduleBuilder s, Tree tree) {
        Parts places = tree.share(s.scratch(tree.width() * s.facts().bytes()));
        if (tree.isRoot()) {
            Round packing = s.round();
            for (int rank = 0; rank < s.size(); rank++) {
                packing.copy(s.sent(rank), places.at(rank).slice(0, s.sent(rank).bytes()));
            }
        }
        tree.scatter(places);
        s.round().copy(places.at(s.rank()).slice(0, s.output().bytes()), s.output());
    }
}

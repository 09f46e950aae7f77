package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Facts;
import dev.reprise.spi.ScheduleBuilder;

/** Binomial scatter. Half of the blocks must fit in scratch. log2 p rounds; the root sends b(p-1) bytes. */
final class BinomialScatter extends BuiltIn {
    BinomialScatter() {
        super("binomial", "log2 p rounds, b(p-1) bytes; bp/2 up to 4 MiB", Kind.SCATTER);
    }

    @Override
    public boolean appliesTo(Facts facts) {
        return fitsScratch(facts, Math.ceilDiv(facts.size(), 2));
    }

    @Override
    public void write(ScheduleBuilder s) {
        Tree tree = new Tree(Subgroup.all(s), s.facts().root());
        if (tree.isLeaf()) {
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
}

package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.ScheduleBuilder;

/** Reduces up a binomial tree, in log2 p rounds of n bytes. It keeps rank order, so it suits any operation. */
final class BinomialReduce extends BuiltIn {
    BinomialReduce() {
        super("binomial", "log2 p rounds of n bytes", Kind.REDUCE);
    }

    @Override
    public void write(ScheduleBuilder s) {
        Tree tree = new Tree(Subgroup.all(s), s.facts().root());
        tree.reduce(
                s.input(),
                tree.isRoot()
                        ? s.output()
                        : s.scratch(tree.isLeaf() ? 0 : s.input().bytes()));
    }
}

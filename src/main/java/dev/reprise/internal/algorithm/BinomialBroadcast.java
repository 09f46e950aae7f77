package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.ScheduleBuilder;

/** Broadcasts down a binomial tree, in log2 p rounds of n bytes. */
final class BinomialBroadcast extends BuiltIn {
    BinomialBroadcast() {
        super("binomial", "log2 p rounds of n bytes", Kind.BROADCAST);
    }

    @Override
    public void write(ScheduleBuilder s) {
        Tree tree = new Tree(Subgroup.all(s), s.facts().root());
        tree.broadcast(tree.isRoot() ? s.input() : s.output());
    }
}

package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Facts;
import dev.reprise.spi.ScheduleBuilder;

/**
 * A circulant reduce-scatter followed by a binomial gather, for commutative operations. It takes 2 log2 p rounds, and
 * the root receives 2n(p-1)/p bytes.
 */
final class CirculantReduce extends BuiltIn {
    CirculantReduce() {
        super("circulant", "2 log2 p rounds, 2n(p-1)/p bytes; commutative operations only", Kind.REDUCE);
    }

    @Override
    public boolean appliesTo(Facts facts) {
        return facts.commutative();
    }

    @Override
    public void write(ScheduleBuilder s) {
        Subgroup all = Subgroup.all(s);
        Tree tree = new Tree(all, s.facts().root());
        Parts work =
                Parts.split(tree.isRoot() ? s.output() : s.scratch(s.input().bytes()), s.size());
        Circulant.reduceScatter(all, Parts.split(s.input(), s.size()), work);
        tree.gather(work);
    }
}

package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Facts;
import dev.reprise.spi.ScheduleBuilder;

/** Binomial gather. Half of the blocks must fit in scratch. log2 p rounds; the root receives b(p-1) bytes. */
final class BinomialGather extends BuiltIn {
    BinomialGather() {
        super("binomial", "log2 p rounds, b(p-1) bytes; bp/2 up to 4 MiB", Kind.GATHER);
    }

    @Override
    public boolean appliesTo(Facts facts) {
        return fitsScratch(facts, Math.ceilDiv(facts.size(), 2));
    }

    @Override
    public void write(ScheduleBuilder s) {
        Tree tree = new Tree(Subgroup.all(s), s.facts().root());
        if (tree.isLeaf()) {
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
}

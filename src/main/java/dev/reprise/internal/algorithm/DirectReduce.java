package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.ScheduleBuilder;

/** A reduce in one round, in which the root reads n(p-1) bytes. It works for any operation. */
final class DirectReduce extends BuiltIn {
    DirectReduce() {
        super("direct", "1 round, n(p-1) bytes to the root", Kind.REDUCE);
    }

    @Override
    public void write(ScheduleBuilder s) {
        int root = s.facts().root();
        if (s.rank() == root) {
            s.round().reduce(Direct.operands(Subgroup.all(s), s.input()), s.output());
        } else {
            s.round().send(root, s.input());
        }
    }
}

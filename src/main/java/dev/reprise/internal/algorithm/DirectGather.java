package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.ScheduleBuilder;

/** A gather in one round, in which the root receives p-1 blocks. */
final class DirectGather extends BuiltIn {
    DirectGather() {
        super("direct", "1 round, p-1 transfers to the root", Kind.GATHER, Kind.GATHERV);
    }

    @Override
    public void write(ScheduleBuilder s) {
        int root = s.facts().root();
        if (s.rank() == root) {
            Direct.receiveFromOthers(Subgroup.all(s), s.round().copy(s.input(), s.received(root)), s::received);
        } else {
            s.round().send(root, s.input());
        }
    }
}

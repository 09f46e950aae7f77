package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.ScheduleBuilder;

/** A reduce-scatter in one round, in which each rank sends its p-1 blocks. It works for any operation and size. */
final class DirectReduceScatter extends BuiltIn {
    DirectReduceScatter() {
        super("direct", "1 round, b(p-1) bytes", Kind.REDUCE_SCATTER, Kind.REDUCE_SCATTERV);
    }

    @Override
    public void write(ScheduleBuilder s) {
        Direct.reduceScatter(Subgroup.all(s), s::sent, s.output());
    }
}

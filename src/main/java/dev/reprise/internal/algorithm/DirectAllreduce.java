package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.ScheduleBuilder;

/**
 * An allreduce in one round, in which each rank reads all n(p-1) bytes of the others. It works for any operation, and
 * suits ranks that map each other's memory.
 */
final class DirectAllreduce extends BuiltIn {
    DirectAllreduce() {
        super("direct", "1 round, n(p-1) bytes", Kind.ALLREDUCE);
    }

    @Override
    public void write(ScheduleBuilder s) {
        Direct.reduceScatter(Subgroup.all(s), _ -> s.input(), s.output());
    }
}

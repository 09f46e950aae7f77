package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.ScheduleBuilder;

/** Direct allreduce, for ranks that map each other's memory. Any operation. One round; each rank reads n(p-1) bytes. */
final class DirectAllreduce extends BuiltIn {
    DirectAllreduce() {
        super("direct", "1 round, n(p-1) bytes", Kind.ALLREDUCE);
    }

    @Override
    public void write(ScheduleBuilder s) {
        Direct.reduceScatter(Subgroup.all(s), _ -> s.input(), s.output());
    }
}

package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.ScheduleBuilder;

/**
 * A direct reduce-scatter followed by a direct allgather. It works for any operation, and each rank sends 2n(p-1)/p
 * bytes in two rounds.
 */
final class TwoShotAllreduce extends BuiltIn {
    TwoShotAllreduce() {
        super("two-shot", "2 rounds, 2n(p-1)/p bytes", Kind.ALLREDUCE);
    }

    @Override
    public void write(ScheduleBuilder s) {
        Subgroup all = Subgroup.all(s);
        Parts out = Parts.split(s.output(), s.size());
        Direct.reduceScatter(all, Parts.split(s.input(), s.size()), out.at(s.rank()));
        Direct.allgather(all, out);
    }
}

package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Facts;
import dev.reprise.spi.ScheduleBuilder;

/** Ring allreduce. Commutative operations. 2(p-1) rounds; each rank sends 2n(p-1)/p bytes. */
final class RingAllreduce extends BuiltIn {
    RingAllreduce() {
        super("ring", "2(p-1) rounds, 2n(p-1)/p bytes; commutative operations only", Kind.ALLREDUCE);
    }

    @Override
    public boolean appliesTo(Facts facts) {
        return facts.commutative();
    }

    @Override
    public void write(ScheduleBuilder s) {
        Subgroup all = Subgroup.all(s);
        Parts out = Parts.split(s.output(), s.size());
        RingPhases.reduceScatter(all, Parts.split(s.input(), s.size()), out);
        RingPhases.allgather(all, out);
    }
}

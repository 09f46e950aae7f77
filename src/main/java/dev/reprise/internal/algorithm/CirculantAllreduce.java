package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Facts;
import dev.reprise.spi.ScheduleBuilder;

/**
 * A {@link Circulant} allreduce, for commutative operations. For any p, each rank sends 2n(p-1)/p bytes in 2 ceil(log2
 * p) rounds.
 */
final class CirculantAllreduce extends BuiltIn {
    CirculantAllreduce() {
        super("circulant", "2 log2 p rounds, 2n(p-1)/p bytes; commutative operations only", Kind.ALLREDUCE);
    }

    @Override
    public boolean appliesTo(Facts facts) {
        return facts.commutative();
    }

    @Override
    public void write(ScheduleBuilder s) {
        Circulant.allreduce(Subgroup.all(s), s.input(), s.output());
    }
}

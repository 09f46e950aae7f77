package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Facts;
import dev.reprise.spi.ScheduleBuilder;

/** A reduce-scatter in p-1 rounds of one block, for commutative operations. It needs no scratch, so any size fits. */
final class PairwiseReduceScatter extends BuiltIn {
    PairwiseReduceScatter() {
        super(
                "pairwise",
                "p-1 rounds, b(p-1) bytes; commutative operations only",
                Kind.REDUCE_SCATTER,
                Kind.REDUCE_SCATTERV);
    }

    @Override
    public boolean appliesTo(Facts facts) {
        return facts.commutative();
    }

    @Override
    public void write(ScheduleBuilder s) {
        for (int step = 1; step < s.size(); step++) {
            s.round()
                    .send(s.ahead(step), s.sent(s.ahead(step)))
                    .reduce(s.from(s.behind(step)), step == 1 ? s.sent(s.rank()) : s.output(), s.output());
        }
    }
}

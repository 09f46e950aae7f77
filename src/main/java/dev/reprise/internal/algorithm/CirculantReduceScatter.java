package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Facts;
import dev.reprise.spi.ScheduleBuilder;
import java.util.stream.IntStream;

/**
 * A {@link Circulant} reduce-scatter, which sends b(p-1) bytes in ceil(log2 p) rounds. It applies only if the operation
 * is commutative and p blocks fit in scratch.
 */
final class CirculantReduceScatter extends BuiltIn {
    CirculantReduceScatter() {
        super(
                "circulant",
                "log2 p rounds, b(p-1) bytes; commutative operations only, and bp up to 4 MiB",
                Kind.REDUCE_SCATTER,
                Kind.REDUCE_SCATTERV);
    }

    @Override
    public boolean appliesTo(Facts facts) {
        return facts.commutative() && fitsScratch(facts, facts.size());
    }

    @Override
    public void write(ScheduleBuilder s) {
        Parts in;
        Parts work;
        if (s.facts().kind() == Kind.REDUCE_SCATTER) {
            in = Parts.split(s.input(), s.size());
            work = Parts.split(s.scratch(s.input().bytes()), s.size());
        } else {
            in = s::sent;
            work = IntStream.range(0, s.size())
                    .mapToObj(rank -> s.scratch(s.sent(rank).bytes()))
                    .toList()::get;
        }
        Circulant.reduceScatter(Subgroup.all(s), in, work);
        s.round().copy(work.at(s.rank()), s.output());
    }
}

package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.ScheduleBuilder;

/**
 * Circulant allgather. ceil(log2 p) rounds, b(p-1) bytes: two transfers a round at most, or one for each uneven block.
 */
final class CirculantAllgather extends BuiltIn {
    CirculantAllgather() {
        super("circulant", "log2 p rounds, b(p-1) bytes", Kind.ALLGATHER, Kind.ALLGATHERV);
    }

    @Override
    public void write(ScheduleBuilder s) {
        Parts blocks = s.facts().kind() == Kind.ALLGATHER ? Parts.split(s.output(), s.size()) : s::received;
        s.round().copy(s.input(), blocks.at(s.rank()));
        Circulant.allgather(Subgroup.all(s), blocks);
    }
}

package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.ScheduleBuilder;

/**
 * A {@link Circulant} allgather, which sends b(p-1) bytes in ceil(log2 p) rounds. A round has at most two transfers, or
 * one for each block if the blocks are uneven.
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

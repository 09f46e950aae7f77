package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.ScheduleBuilder;

/** Ring allgather. p-1 rounds of one block, always to the same neighbour. */
final class RingAllgather extends BuiltIn {
    RingAllgather() {
        super("ring", "p-1 rounds, b(p-1) bytes", Kind.ALLGATHER, Kind.ALLGATHERV);
    }

    @Override
    public void write(ScheduleBuilder s) {
        s.round().copy(s.input(), s.received(s.rank()));
        RingPhases.allgather(Subgroup.all(s), s::received);
    }
}

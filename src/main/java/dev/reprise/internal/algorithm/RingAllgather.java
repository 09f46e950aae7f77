package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.ScheduleBuilder;

/** A ring allgather: in each of p-1 rounds, every rank passes one block to the same neighbour. */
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

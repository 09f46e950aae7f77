package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.ScheduleBuilder;

/** An alltoall or allgather in one round. Each rank sends its p-1 blocks, and an empty block costs nothing. */
final class DirectExchange extends BuiltIn {
    DirectExchange() {
        super("direct", "1 round, b(p-1) bytes", Kind.ALLTOALL, Kind.ALLTOALLV, Kind.ALLGATHER, Kind.ALLGATHERV);
    }

    @Override
    public void write(ScheduleBuilder s) {
        Direct.exchange(Subgroup.all(s), s.round(), s::sent, s::received);
    }
}

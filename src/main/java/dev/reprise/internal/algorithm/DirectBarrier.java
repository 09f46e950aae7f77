package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Round;
import dev.reprise.spi.ScheduleBuilder;

/** A barrier in one round of p-1 signals. That suits crowded cores, since each rank needs to be scheduled only once. */
final class DirectBarrier extends BuiltIn {
    DirectBarrier() {
        super("direct", "1 round of p-1 signals", Kind.BARRIER);
    }

    @Override
    public void write(ScheduleBuilder s) {
        Round round = s.round();
        for (int distance = 1; distance < s.size(); distance++) {
            round.signal(s.ahead(distance)).awaitSignal(s.behind(distance));
        }
    }
}

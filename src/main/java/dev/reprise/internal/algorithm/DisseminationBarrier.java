package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.ScheduleBuilder;

/** The dissemination barrier: in round k of log2 p, each rank signals the one that is 2^k places ahead. */
final class DisseminationBarrier extends BuiltIn {
    DisseminationBarrier() {
        super("dissemination", "log2 p rounds of 1 signal", Kind.BARRIER);
    }

    @Override
    public void write(ScheduleBuilder s) {
        for (int distance = 1; distance < s.size(); distance *= 2) {
            s.round().signal(s.ahead(distance)).awaitSignal(s.behind(distance));
        }
    }
}

package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Round;
import dev.reprise.spi.ScheduleBuilder;
import java.util.List;

/**
 * A scan by recursive doubling, for any operation, in log2 p rounds of n bytes. An exclusive scan first passes each
 * input one rank up, and then scans on the ranks after the first.
 */
final class RecursiveDoublingScan extends BuiltIn {
    RecursiveDoublingScan() {
        super("recursive-doubling", "log2 p rounds of n bytes", Kind.SCAN, Kind.EXCLUSIVE_SCAN);
    }

    @Override
    public void write(ScheduleBuilder s) {
        Round first = s.round();
        if (s.rank() + 1 < s.size()) {
            first.send(s.rank() + 1, s.input());
        }
        if (s.facts().kind() == Kind.SCAN) {
            first.reduce(s.rank() == 0 ? List.of(s.input()) : List.of(s.from(s.rank() - 1), s.input()), s.output());
            widen(s, 0, 2);
        } else if (s.rank() > 0) {
            first.receive(s.rank() - 1, s.output());
            widen(s, 1, 1);
        }
    }

    /**
     * Doubles the number of inputs that each output covers, until it covers all earlier ranks. On entry, each output
     * from rank {@code lowest} up covers {@code covered} inputs.
     */
    private static void widen(ScheduleBuilder s, int lowest, int covered) {
        for (int distance = covered; distance < s.size() - lowest; distance *= 2) {
            Round round = s.round();
            if (s.rank() + distance < s.size()) {
                round.send(s.rank() + distance, s.output());
            }
            if (s.rank() - distance >= lowest) {
                round.reduce(s.from(s.rank() - distance), s.output(), s.output());
            }
        }
    }
}

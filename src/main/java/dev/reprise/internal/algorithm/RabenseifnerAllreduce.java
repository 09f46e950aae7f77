package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Range;
import dev.reprise.spi.ScheduleBuilder;

/**
 * Rabenseifner's allreduce: a reduce-scatter by recursive halving, and then an allgather by recursive doubling. It
 * works for any operation, and each rank sends 2n(p-1)/p bytes in 2 log2 p rounds. If p is not a power of two, {@link
 * RankFolding} adds two rounds of n bytes.
 */
final class RabenseifnerAllreduce extends BuiltIn {
    RabenseifnerAllreduce() {
        super("rabenseifner", "2 log2 p rounds, 2n(p-1)/p bytes if p is a power of two", Kind.ALLREDUCE);
    }

    @Override
    public void write(ScheduleBuilder s) {
        int power = Integer.highestOneBit(s.size());
        RankFolding.around(Subgroup.all(s), power, s.input(), s.output(), (team, in, out) -> halve(team, 1, in, out));
    }

    private static void halve(Subgroup team, int stride, Range in, Range out) {
        if (stride < team.size()) {
            Subgroup pair = Butterfly.group(team, stride, 2);
            Parts halves = Parts.split(out, 2);
            Range mine = halves.at(pair.me());
            Direct.reduceScatter(pair, Parts.split(in, 2), mine);
            halve(team, 2 * stride, mine, mine);
            Direct.allgather(pair, halves);
        }
    }
}

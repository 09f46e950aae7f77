package dev.reprise.internal.algorithm;

import dev.reprise.spi.Range;

/**
 * Butterfly phases: in each round, a member exchanges with those whose numbers differ from its own in one digit. The
 * lowest digit goes first, which keeps the operands in rank order.
 */
final class Butterfly {
    private Butterfly() {}

    /**
     * Allreduces whole buffers in groups of {@code radix} members. The last round's groups may be smaller. The team
     * must have at least two members.
     */
    static void allreduce(Subgroup team, int radix, Range in, Range out) {
        int power = 1;
        while (power <= team.size() / radix) {
            power *= radix;
        }
        RankFolding.around(team, team.size() / power * power, in, out, (core, first, result) -> {
            for (int stride = 1; stride < core.size(); stride *= radix) {
                Range partial = stride == 1 ? first : result;
                Direct.reduceScatter(group(core, stride, radix), _ -> partial, result);
            }
        });
    }

    /** The members whose numbers differ from this one's only in the digit that is worth {@code stride}. */
    static Subgroup group(Subgroup team, int stride, int radix) {
        int size = Math.min(radix, team.size() / stride);
        int digit = team.me() / stride % size;
        return team.subset(size, digit, other -> team.me() + (other - digit) * stride);
    }
}

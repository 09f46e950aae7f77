package dev.reprise.internal.algorithm;

import dev.reprise.spi.Range;

/**
 * Phases in which members meet those whose numbers differ in one digit, lowest first, which keeps operands in order.
 */
final class Butterfly {
    private Butterfly() {}

    /**
     * An allreduce of whole buffers in groups of {@code radix}, the last of which may be smaller. Two members or more.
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

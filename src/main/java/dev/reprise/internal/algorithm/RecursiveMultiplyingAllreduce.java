package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.ScheduleBuilder;

/**
 * An allreduce by recursive multiplying with radix k, which for k = 2 is recursive doubling. It works for any
 * operation. Each rank sends n(k-1) bytes in each of log_k p rounds, and {@link RankFolding} may add two rounds.
 */
final class RecursiveMultiplyingAllreduce extends BuiltIn {
    private final int radix;

    RecursiveMultiplyingAllreduce(int radix) {
        super(
                radix == 2 ? "recursive-doubling" : "recursive-multiplying-" + radix,
                "log" + radix + " p rounds of " + (radix == 2 ? "n" : (radix - 1) + "n") + " bytes",
                Kind.ALLREDUCE);
        this.radix = radix;
    }

    @Override
    public void write(ScheduleBuilder s) {
        Butterfly.allreduce(Subgroup.all(s), radix, s.input(), s.output());
    }
}

package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Facts;
import dev.reprise.spi.Range;
import dev.reprise.spi.ScheduleBuilder;

/**
 * Two-level allreduce, for commutative operations: each host reduces to its first rank, those ranks allreduce, and each
 * then broadcasts on its host. With h hosts, each sends n log2 h bytes over the network, or 2n(h-1)/h for a large
 * buffer.
 */
final class TwoLevelAllreduce extends BuiltIn {
    /** Up to this size, the number of rounds between hosts matters more than the number of bytes. */
    private static final long SMALL_BYTES = 32 << 10;

    TwoLevelAllreduce() {
        super("two-level", "only one rank of each host uses the network; commutative operations only", Kind.ALLREDUCE);
    }

    @Override
    public boolean appliesTo(Facts facts) {
        return facts.commutative();
    }

    @Override
    public void write(ScheduleBuilder s) {
        Tree host = new Tree(Subgroup.host(s), 0);
        Range partial = host.reduce(s.input(), s.output());
        if (host.isRoot() && s.facts().topology().hosts() > 1) {
            if (s.facts().bytes() <= SMALL_BYTES) {
                Butterfly.allreduce(Subgroup.leaders(s), 2, partial, s.output());
            } else {
                Circulant.allreduce(Subgroup.leaders(s), partial, s.output());
            }
        }
        host.broadcast(s.output());
    }
}

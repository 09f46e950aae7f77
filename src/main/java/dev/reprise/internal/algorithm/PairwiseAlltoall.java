package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.ScheduleBuilder;

/**
 * Pairwise alltoall: in round k, the ranks whose numbers add up to k modulo p swap their blocks. Each rank sends its
 * p-1 blocks to one peer at a time, in at most p rounds. A pair with nothing to swap skips its round.
 */
final class PairwiseAlltoall extends BuiltIn {
    PairwiseAlltoall() {
        super("pairwise", "p rounds, b(p-1) bytes, one peer at a time", Kind.ALLTOALL, Kind.ALLTOALLV);
    }

    @Override
    public void write(ScheduleBuilder s) {
        for (int sum = 0; sum < s.size(); sum++) {
            int peer = Math.floorMod(sum - s.rank(), s.size());
            if (peer == s.rank()) {
                s.round().copy(s.sent(peer), s.received(peer));
            } else {
                s.round().send(peer, s.sent(peer)).receive(peer, s.received(peer));
            }
        }
    }
}

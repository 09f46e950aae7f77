package dev.reprise.internal.comm;

import dev.reprise.api.MismatchException;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.wire.Hashes;
import java.util.function.IntToLongFunction;

/** How many elements one rank of a vector collective sends to each member, and expects from each. */
public record CountCheck(IntToLongFunction sentTo, IntToLongFunction expectedFrom) {
    /** Sums to 0 over all ranks if every pair agrees, so that no rank needs to know the others' counts. */
    long balance(Group group) {
        long balance = 0;
        for (int peer = 0; peer < group.size(); peer++) {
            balance += Hashes.ofTransfer(group.rank(), peer, sentTo.applyAsLong(peer));
            balance -= Hashes.ofTransfer(peer, group.rank(), expectedFrom.applyAsLong(peer));
        }
        return balance;
    }

    /** Throws if a member sends what this rank does not expect. */
    void check(Group group, int source, long sent) {
        long expected = expectedFrom.applyAsLong(source);
        if (sent != expected) {
            throw new MismatchException("the ranks disagree: rank %d sends %d elements to rank %d, which expects %d"
                    .formatted(group.worldRank(source), sent, group.ownWorldRank(), expected));
        }
    }
}

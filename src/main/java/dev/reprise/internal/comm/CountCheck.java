package dev.reprise.internal.comm;

import com.google.common.primitives.Longs;
import dev.reprise.api.MismatchException;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.wire.Hashes;
import java.util.function.IntToLongFunction;

/** How many elements one rank of a vector collective sends to each member, and expects from each. */
public record CountCheck(IntToLongFunction sentTo, IntToLongFunction expectedFrom) implements PairCheck {
    @Override
    public long balance(Group group) {
        long balance = 0;
        for (int peer = 0; peer < group.size(); peer++) {
            balance += Hashes.ofTransfer(group.rank(), peer, sentTo.applyAsLong(peer));
            balance -= Hashes.ofTransfer(peer, group.rank(), expectedFrom.applyAsLong(peer));
        }
        return balance;
    }

    @Override
    public byte[] describe(int destination) {
        return Longs.toByteArray(sentTo.applyAsLong(destination));
    }

    @Override
    public void check(Group group, int source, byte[] described) {
        long sent = Longs.fromByteArray(described);
        long expected = expectedFrom.applyAsLong(source);
        if (sent != expected) {
            throw new MismatchException("the ranks disagree: rank %d sends %d elements to rank %d, which expects %d"
                    .formatted(group.worldRank(source), sent, group.ownWorldRank(), expected));
        }
    }
}

package dev.reprise.internal.comm;

import dev.reprise.api.PeerFailedException;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Control;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.control.Tags;
import dev.reprise.internal.wire.Failure;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The members of {@code ishrink}. First all ranks pool the absences that they know of. Then each rank in turn proposes
 * its list to all, and the others adopt it, or pass on if the proposer is gone. After the turn of the first rank that
 * lives to tell everyone, all lists are equal, and later turns cannot change them, whoever dies meanwhile.
 */
final class Shrink implements Creation.Membership {
    private final CallContext channel;
    private final Control control;
    private final int size;
    private BitSet absent = new BitSet();

    /** Below {@code size}, whose suspects come next; from there on, {@code size} plus whose turn it is. */
    private int step;

    Shrink(CallContext channel, Control control) {
        this.channel = channel;
        this.control = control;
        size = channel.group().size();
        Arrays.stream(channel.group().others()).filter(this::isGone).forEach(absent::set);
        tellAll(Tags.SUSPECTS);
    }

    @Override
    public @Nullable Group poll() {
        Group parent = channel.group();
        for (; step < 2 * size; step++) {
            int peer = step % size;
            boolean pooling = step < size;
            if (peer == parent.rank()) {
                if (!pooling) {
                    tellAll(Tags.SURVIVORS);
                }
            } else if (!hear(peer, pooling)) {
                return null;
            }
        }
        Failure failure = channel.context().failure();
        int self = parent.ownWorldRank();
        if (absent.get(parent.rank()) || (failure != null && failure.rank() == self)) {
            throw new PeerFailedException(self, "rank " + self + " failed: the others have given up on it");
        }
        control.recovered();
        IntStream survivors = IntStream.range(0, size).filter(rank -> !absent.get(rank));
        return new Group(survivors.map(parent::worldRank).toArray(), self);
    }

    @Override
    public boolean needsEveryMember() {
        return false;
    }

    @Override
    public int[] awaited() {
        return new int[] {step % size};
    }

    /** Returns false if the peer's word may yet come. */
    private boolean hear(int peer, boolean pooling) {
        WireReader message = channel.takeIfSent(peer, pooling ? Tags.SUSPECTS : Tags.SURVIVORS);
        if (message == null) {
            // A proposal is passed on unchanged, or the lists could part again.
            if (pooling && isGone(peer)) {
                absent.set(peer);
            }
            return isGone(peer);
        }
        BitSet theirs = BitSet.valueOf(message.getLongs());
        if (pooling) {
            absent.or(theirs);
        } else {
            absent = theirs;
        }
        return true;
    }

    private boolean isGone(int peer) {
        return channel.absenceOf(peer) != null || channel.hasEnded(peer);
    }

    private void tellAll(int tag) {
        WireWriter message = channel.message(tag).putLongs(absent.toLongArray());
        for (int peer : channel.group().others()) {
            channel.send(peer, message);
        }
    }
}

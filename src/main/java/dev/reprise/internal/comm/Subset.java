package dev.reprise.internal.comm;

import com.google.common.primitives.Ints;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.control.Tags;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The members of {@code isubgroup}. They pass a barrier, so that none uses the new context before all have made it.
 * Each round signals both ways, because only a rank that has sent to a peer is told that the peer has closed the
 * parent.
 */
final class Subset implements Creation.Membership {
    private final CallContext channel;
    private final int[] members;
    private final int place;

    /** Two for each round: the even one hears from below, and the odd one from above. */
    private int step;

    Subset(CallContext channel, int[] members) {
        this.channel = channel;
        this.members = members;
        place = Ints.indexOf(members, channel.group().rank());
        signal();
    }

    @Override
    public @Nullable Group poll() {
        while (1L << (step / 2) < members.length) {
            if (channel.take(partner(step), Tags.FIRST_FREE + step) == null) {
                return null;
            }
            if (++step % 2 == 0) {
                signal();
            }
        }
        Group parent = channel.group();
        return new Group(Arrays.stream(members).map(parent::worldRank).toArray(), parent.ownWorldRank());
    }

    private void signal() {
        if (1L << (step / 2) < members.length) {
            channel.send(partner(step + 1), channel.message(Tags.FIRST_FREE + step));
            channel.send(partner(step), channel.message(Tags.FIRST_FREE + step + 1));
        }
    }

    private int partner(int at) {
        int distance = 1 << (at / 2);
        return members[Math.floorMod(at % 2 == 0 ? place - distance : place + distance, members.length)];
    }

    @Override
    public int[] callers(Group parent) {
        return Arrays.stream(members).filter(member -> member != parent.rank()).toArray();
    }

    @Override
    public int[] awaited() {
        return channel.awaited();
    }
}

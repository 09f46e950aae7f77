package dev.reprise.internal.comm;

import com.google.common.primitives.Ints;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.control.Tags;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The members of {@code isubgroup}. They pass a barrier, so that none uses the new context before all have made it. */
final class Subset implements Creation.Membership {
    private final CallContext channel;
    private final int[] members;
    private final int place;
    private int round;

    Subset(CallContext channel, int[] members) {
        this.channel = channel;
        this.members = members;
        place = Ints.indexOf(members, channel.group().rank());
        signal();
    }

    @Override
    public @Nullable Group poll() {
        while (1L << round < members.length) {
            if (channel.take(members[Math.floorMod(place - (1 << round), members.length)], Tags.FIRST_FREE + round)
                    == null) {
                return null;
            }
            round++;
            signal();
        }
        Group parent = channel.group();
        return new Group(Arrays.stream(members).map(parent::worldRank).toArray(), parent.ownWorldRank());
    }

    private void signal() {
        if (1L << round < members.length) {
            channel.send(members[(place + (1 << round)) % members.length], channel.message(Tags.FIRST_FREE + round));
        }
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

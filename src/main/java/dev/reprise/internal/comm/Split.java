package dev.reprise.internal.comm;

import com.google.common.primitives.Longs;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Group;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The members of {@code isplit}: each rank's color and key ride on the opening agreement, which gathers them. */
final class Split implements Creation.Membership {
    private final CallContext channel;
    private final int color;
    private final Idup idup;

    Split(CallContext channel, int color, int key) {
        this.channel = channel;
        this.color = color;
        long[] mine = {(long) color << 32 | Integer.toUnsignedLong(key)};
        idup = new Idup(channel, Signature.of("isplit").build(), null, new Rider(mine, Longs::concat));
    }

    @Override
    public @Nullable Group poll() {
        Duplicate duplicate = idup.poll();
        if (duplicate == null) {
            return null;
        }
        long[] choices = duplicate.rider();
        Group parent = channel.group();
        int[] members = IntStream.range(0, choices.length)
                .filter(rank -> choices[rank] >>> 32 == color)
                .boxed()
                .sorted(Comparator.comparingInt(rank -> (int) choices[rank]))
                .mapToInt(parent::worldRank)
                .toArray();
        return new Group(members, parent.ownWorldRank());
    }

    @Override
    public int[] awaited() {
        return channel.awaited();
    }
}

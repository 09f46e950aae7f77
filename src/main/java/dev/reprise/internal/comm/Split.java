package dev.reprise.internal.comm;

import com.google.common.primitives.Longs;
import dev.reprise.api.Communicator;
import dev.reprise.internal.control.Agreement;
import dev.reprise.internal.control.AllgatherVote;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.control.Tags;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The members of {@code isplit}. The ranks gather each other's colors and keys beside the opening agreement. */
final class Split implements Creation.Membership {
    private final CallContext channel;
    private final int color;
    private final Idup idup;
    private final Agreement<AllgatherVote> choices;

    Split(CallContext channel, String call, int color, int key) {
        this.channel = channel;
        this.color = color;
        idup = new Idup(channel, Signature.of(call).build());
        choices = AllgatherVote.allgather(
                channel, Tags.SPLIT, Longs.toByteArray((long) color << 32 | Integer.toUnsignedLong(key)));
    }

    @Override
    public @Nullable Group poll() {
        AllgatherVote gathered = idup.poll() == null ? null : choices.poll();
        if (gathered == null) {
            return null;
        }
        long[] all = gathered.parts().stream().mapToLong(Longs::fromByteArray).toArray();
        Group parent = channel.group();
        int[] members = IntStream.range(0, all.length)
                .filter(rank -> (int) (all[rank] >> 32) == color)
                .boxed()
                .sorted(Comparator.comparingInt(rank -> (int) all[rank]))
                .mapToInt(parent::worldRank)
                .toArray();
        return new Group(members, parent.ownWorldRank());
    }

    @Override
    public boolean isLeftOut() {
        return color == Communicator.NO_COLOR;
    }

    @Override
    public int[] awaited() {
        return channel.awaited();
    }
}

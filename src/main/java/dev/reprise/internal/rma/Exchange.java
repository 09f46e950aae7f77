package dev.reprise.internal.rma;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Region;
import dev.reprise.internal.control.Agreement;
import dev.reprise.internal.control.AllgatherVote;
import dev.reprise.internal.wire.Failure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One {@code iexchange}: an allgather of the regions' descriptions. */
final class Exchange implements Condition {
    private final WindowState members;
    private final long number;
    private final Agreement<AllgatherVote> descriptions;

    private Exchange(WindowState members, WindowRegion mine) {
        this.members = members;
        number = members.beginExchange();
        descriptions = AllgatherVote.allgather(members.channel, WindowControl.tagOfExchange(number), mine.toBytes());
    }

    static Wait<List<Region>> begin(WindowState members, WindowRegion mine) {
        Exchange exchange = new Exchange(members, mine);
        return new Wait<>("iexchange", exchange, exchange::regions, null);
    }

    @Override
    public boolean isMet() {
        return descriptions.poll() != null;
    }

    @Override
    public int[] awaited() {
        // The channel remembers only the last message that was missed, which may have been another exchange's.
        return isMet() ? new int[0] : members.channel.awaited();
    }

    @Override
    public boolean needsCalls() {
        return true;
    }

    @Override
    public @Nullable Failure obstacle() {
        return members.closeProtocol.whyNoExchange(number);
    }

    private List<Region> regions() {
        return requireNonNull(descriptions.poll()).parts().stream()
                .<Region>map(members.regionTable::find)
                .toList();
    }
}

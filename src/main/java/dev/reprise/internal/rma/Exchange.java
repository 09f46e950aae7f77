package dev.reprise.internal.rma;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Region;
import dev.reprise.internal.control.Agreement;
import dev.reprise.internal.control.AllgatherVote;
import dev.reprise.internal.wire.Failure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call that all members of a window make in one order: an {@code iexchange}, or the barrier of a fence. */
final class Exchange implements Condition {
    private final WindowState members;
    private final long number;
    private final Condition before;
    private final byte[] mine;
    private @Nullable Agreement<AllgatherVote> agreement;

    /** It gives its bytes once {@code before} is met. A barrier gives none. */
    private Exchange(WindowState members, Condition before, byte[] mine) {
        this.members = members;
        this.before = before;
        this.mine = mine;
        number = members.beginExchange();
    }

    static Wait<List<Region>> begin(WindowState members, WindowRegion mine) {
        Exchange exchange = new Exchange(members, Condition.each(new int[0], _ -> true), mine.toBytes());
        return new Wait<>("iexchange", exchange, exchange::regions, null);
    }

    static Condition barrier(WindowState members, Condition before) {
        return new Exchange(members, before, new byte[0]);
    }

    @Override
    public boolean isMet() {
        if (agreement == null && before.isMet()) {
            // The accesses by address must be seen before the word that says that they are over.
            Synchronisation.drainStores();
            agreement = AllgatherVote.allgather(members.channel, WindowControl.tagOfExchange(number), mine);
        }
        AllgatherVote all = agreement == null ? null : agreement.poll();
        return all != null && all.parts().stream().allMatch(this::isSameCall);
    }

    private boolean isSameCall(byte[] part) {
        return (part.length == 0) == (mine.length == 0);
    }

    @Override
    public int[] awaited() {
        if (agreement == null) {
            return before.awaited();
        }
        // The channel remembers only the last message that was missed, which may have been another exchange's.
        return agreement.poll() != null ? new int[0] : members.channel.awaited();
    }

    @Override
    public boolean needsCalls() {
        return agreement != null;
    }

    @Override
    public @Nullable Failure obstacle() {
        if (agreement != null && agreement.poll() != null && !isMet()) {
            return new Failure(
                    Failure.Kind.MISMATCH,
                    members.channel.group().ownWorldRank(),
                    "the ranks disagree: some call fence where others call iexchange",
                    null);
        }
        return members.closeProtocol.whyNoExchange(number);
    }

    private List<Region> regions() {
        return requireNonNull(requireNonNull(agreement).poll()).parts().stream()
                .<Region>map(members.regionTable::find)
                .toList();
    }
}

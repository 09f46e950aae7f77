package dev.reprise.internal.comm;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.MismatchException;
import dev.reprise.internal.control.Agreement;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.control.PeerExchange;
import dev.reprise.internal.control.Tags;
import dev.reprise.internal.control.Vote;
import dev.reprise.internal.wire.WireWriter;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The agreement that opens every creating call, whatever its kind.
 *
 * <pre>
 * agreeing ──► complete
 *     └──────► auditing     the counts of a vector collective do not balance: find the pair, and fail
 * </pre>
 *
 * A rank that sees a difference throws {@link MismatchException}. Its owner then ends the channel, which tells the
 * rest.
 */
public final class Idup {
    private final CallContext channel;
    private final @Nullable PairCheck pairCheck;
    private final @Nullable Placement placement;
    private State state;

    private sealed interface State {}

    private record Agreeing(Agreement<Opening> agreement) implements State {}

    private record Auditing(PairCheck pairCheck, PeerExchange counts) implements State {}

    private record Complete(Duplicate duplicate) implements State {}

    /** The vote of a run of ranks, which all gave the signature of {@code worldRank}. */
    private record Opening(int worldRank, Signature signature, long balance, boolean placed) implements Vote<Opening> {
        @Override
        public void write(WireWriter out) {
            signature.write(out.putInt(worldRank));
            out.putLong(balance).putBoolean(placed);
        }

        @Override
        public Opening merge(Opening higher) {
            if (!signature.equals(higher.signature)) {
                throw new MismatchException(signature.contrast(worldRank, higher.signature, higher.worldRank));
            }

            return new Opening(worldRank, signature, balance + higher.balance, placed && higher.placed);
        }
    }

    public Idup(CallContext channel, Signature signature) {
        this(channel, signature, null);
    }

    public Idup(CallContext channel, Signature signature, @Nullable PairCheck pairCheck) {
        this.channel = channel;
        this.pairCheck = pairCheck;
        Group group = channel.group();
        placement = channel.context().constantIfKnown(Placement.class).orElse(null);
        Opening mine = new Opening(
                group.ownWorldRank(), signature, pairCheck == null ? 0 : pairCheck.balance(group), placement != null);
        state = new Agreeing(new Agreement<>(
                channel,
                Tags.OPEN,
                mine,
                in -> new Opening(in.getInt(), Signature.read(in), in.getLong(), in.getBoolean())));
    }

    /** The duplicate, or null while it is not complete. */
    public @Nullable Duplicate poll() {
        for (State next = step(); next != null; next = step()) {
            state = next;
        }
        return state instanceof Complete(Duplicate duplicate) ? duplicate : null;
    }

    private @Nullable State step() {
        return switch (state) {
            case Agreeing(Agreement<Opening> agreement) -> {
                Opening all = agreement.poll();
                if (all == null) {
                    yield null;
                }
                channel.context().confirm(channel.number());
                yield all.balance == 0
                        ? new Complete(new Duplicate(channel, all.placed ? placement : null))
                        : beginAudit(requireNonNull(pairCheck));
            }
            case Auditing audit -> {
                // A rank that finds nothing stays here until the one that does ends the channel.
                Map<Integer, byte[]> counts = audit.counts.poll();
                if (counts != null) {
                    Group group = channel.group();
                    audit.pairCheck.check(group, group.rank(), audit.pairCheck.describe(group.rank()));
                    counts.forEach((source, count) -> audit.pairCheck.check(group, source, count));
                }
                yield null;
            }
            case Complete _ -> null;
        };
    }

    private State beginAudit(PairCheck own) {
        int[] others = channel.group().others();

        return new Auditing(own, new PeerExchange(channel, Tags.AUDIT, others, own::describe, others));
    }
}

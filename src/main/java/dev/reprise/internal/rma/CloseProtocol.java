package dev.reprise.internal.rma;

import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.wire.Failure;
import dev.reprise.internal.wire.WireReader;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How members part from a window in good order. A member speaks only when its own operations have landed, so a counter
 * that it has not raised by then, it never will.
 *
 * <pre>
 * Window.close     CLOSING ─► serve until every peer is closing or leaving too
 * a scope closes   LEAVING ─► serve until every peer has said farewell, which needs only its progress
 * </pre>
 */
final class CloseProtocol {
    private static final List<Failure.Kind> FAILURES = List.of(Failure.Kind.values());

    private final CallContext channel;
    private final WindowControl notices;
    private final Target[] targets;
    private final @Nullable Word[] heard;
    private final BitSet farewellsOwed = new BitSet();
    private final BitSet remaining = new BitSet();
    private WindowControl.@Nullable Kind said;

    /** What a peer said last, and how many exchanges it had made. */
    private record Word(boolean leaving, long exchanges, Failure cause) {}

    CloseProtocol(CallContext channel, WindowControl notices, Target[] targets) {
        this.channel = channel;
        this.notices = notices;
        this.targets = targets;
        heard = new Word[targets.length];
        Arrays.stream(channel.group().others()).forEach(remaining::set);
    }

    /** Tells the peers, unless that has been done. This rank's operations have all landed. */
    void announce(boolean leaving, long exchanges, Failure cause) {
        WindowControl.Kind kind = leaving ? WindowControl.Kind.LEAVING : WindowControl.Kind.CLOSING;
        if (said != kind) {
            said = kind;
            notices.sendToAll(
                    kind,
                    out -> out.putLong(exchanges)
                            .putEnum(cause.kind())
                            .putInt(cause.rank())
                            .putString(cause.message()));
        }
    }

    /** The peers that may still access this rank. */
    int[] remaining() {
        return remaining.stream().toArray();
    }

    boolean isAlone() {
        return remaining.isEmpty();
    }

    void onDeparture(int peer, boolean leaving, WireReader in) {
        heard[peer] =
                new Word(leaving, in.getLong(), new Failure(in.getEnum(FAILURES), in.getInt(), in.getString(), null));
        remaining.clear(peer);
        if (leaving) {
            targets[peer].onDeparture();
            farewellsOwed.set(peer);
        }
    }

    void onFarewell(int peer) {
        remaining.clear(peer);
    }

    void poll() {
        for (int peer = farewellsOwed.nextSetBit(0); peer >= 0; peer = farewellsOwed.nextSetBit(peer + 1)) {
            if (targets[peer].isIdle()) {
                farewellsOwed.clear(peer);
                notices.send(peer, WindowControl.Kind.FAREWELL, _ -> {});
            }
        }
    }

    /** Why a member will make no more calls, if it will not. */
    @Nullable
    Failure whyClosed(int member) {
        Word word = heard[member];
        return word == null ? null : word.cause;
    }

    /** Why a member's memory and lock are out of reach, if they are. */
    @Nullable
    Failure whyGone(int member) {
        Word word = heard[member];
        return word != null && word.leaving ? word.cause : null;
    }

    /** Why an exchange, counted from 0, will never finish, if a member closed before it. */
    @Nullable
    Failure whyNoExchange(long number) {
        for (Word word : heard) {
            if (word != null && word.exchanges <= number) {
                return word.cause;
            }
        }
        return null;
    }

    /**
     * Why the window cannot go on, if a peer has gone without a word, or leaves while operations on it cannot land by
     * progress alone.
     */
    @Nullable
    Failure whyStranded() {
        for (int peer : channel.group().others()) {
            Failure gone = whyGone(peer);
            Failure absence = channel.absenceOf(peer);
            if (gone != null && targets[peer].confinedTo() != null) {
                return gone;
            }
            if (absence != null && (heard[peer] == null || !targets[peer].isIdle())) {
                return absence;
            }
        }
        return null;
    }
}

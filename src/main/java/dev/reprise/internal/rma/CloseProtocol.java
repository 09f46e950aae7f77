package dev.reprise.internal.rma;

import dev.reprise.internal.control.Agreement;
import dev.reprise.internal.control.AllgatherVote;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Tags;
import dev.reprise.internal.exposure.DynamicWindow;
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
 *   Window.close     CLOSING, to its neighbours and to those who wait for it ─► serve until a barrier is over
 *   a scope closes   LEAVING, to all ─► serve until each has said farewell, which needs only its progress
 * </pre>
 *
 * <p>A member that leaves cannot wait for the barrier. So it limits the channel, and then all part pair by pair. One
 * that has passed the barrier by then is through with the call, and answers the limit with {@link Tags#RELEASED}.
 */
final class CloseProtocol {
    /** The channel's limit after a departure. */
    static final long DEPARTED = 0;

    private static final List<Failure.Kind> FAILURES = List.of(Failure.Kind.values());

    private final DynamicWindow window;
    private final CallContext channel;
    private final WindowControl notices;
    private final Target[] targets;
    private final @Nullable Word[] heard;
    private final BitSet farewellsOwed = new BitSet();
    /** The peers that have not said that they are done with this rank. */
    private final BitSet remaining = new BitSet();

    private final BitSet watched = new BitSet();
    /** Those who are to get this rank's word, and those who have. */
    private final BitSet audience = new BitSet();

    private final BitSet told = new BitSet();
    private @Nullable Word said;
    private @Nullable Agreement<AllgatherVote> barrier;
    private boolean agreed;

    /** What a member said last, and how many exchanges it had made. */
    private record Word(boolean leaving, long exchanges, Failure cause) {}

    CloseProtocol(DynamicWindow window, WindowControl notices, Target[] targets) {
        this.window = window;
        this.notices = notices;
        this.targets = targets;
        channel = window.routes().channel();
        heard = new Word[targets.length];
        Arrays.stream(channel.group().others()).forEach(remaining::set);
        // One of them would wait for this rank in any exchange.
        for (int neighbour : channel.neighbours()) {
            audience.set(neighbour);
            watched.set(neighbour);
        }
    }

    /** Tells the peers what they need, and returns whether this rank may go. Its operations have all landed. */
    boolean tryDepart(boolean leaving, long exchanges, Failure cause) {
        if (said == null || said.leaving != leaving) {
            said = new Word(leaving, exchanges, cause);
            told.clear();
        }
        if (leaving || channel.isLimited()) {
            return tryPartInPairs(cause);
        }
        tellAudience();
        if (barrier == null) {
            barrier = AllgatherVote.barrier(channel, Tags.CLOSING);
        }
        agreed = barrier.poll() != null;
        return agreed;
    }

    /** Whether this rank has passed the barrier, so that no member touches another any more. */
    boolean isAgreed() {
        return agreed;
    }

    private boolean tryPartInPairs(Failure cause) {
        channel.limitTo(DEPARTED, cause);
        window.announceEnd();
        audience.set(0, targets.length);
        audience.clear(channel.group().rank());
        tellAudience();
        for (int peer : remaining.stream().toArray()) {
            if (channel.hasReceived(peer, Tags.RELEASED) || (barrier != null && channel.absenceOf(peer) != null)) {
                remaining.clear(peer);
            }
        }
        return remaining.isEmpty();
    }

    private void tellAudience() {
        Word word = said;
        for (int peer = audience.nextSetBit(0); word != null && peer >= 0; peer = audience.nextSetBit(peer + 1)) {
            if (!told.get(peer)) {
                told.set(peer);
                notices.send(
                        peer,
                        word.leaving ? WindowControl.Kind.LEAVING : WindowControl.Kind.CLOSING,
                        out -> out.putLong(word.exchanges)
                                .putEnum(word.cause.kind())
                                .putInt(word.cause.rank())
                                .putString(word.cause.message()));
            }
        }
    }

    /**
     * Peers that may not have closed yet. Before the barrier these are only acquaintances, so that asking them dials
     * nobody.
     */
    int[] remaining() {
        int[] known = remaining.stream()
                .filter(peer -> channel.isLimited() || channel.isAcquaintedWith(peer))
                .toArray();
        return known.length > 0 ? known : channel.awaited();
    }

    void onWatch(int peer) {
        audience.set(peer);
        tellAudience();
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

    /** Why a member will make no more calls, if it will not. From now on this rank will hear of that. */
    @Nullable
    Failure whyClosed(int member) {
        if (!watched.get(member) && member != channel.group().rank()) {
            watched.set(member);
            notices.send(member, WindowControl.Kind.WATCHING, _ -> {});
        }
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
            // Once this rank is in the barrier, a peer may have passed it.
            if (absence != null && ((heard[peer] == null && barrier == null) || !targets[peer].isIdle())) {
                return absence;
            }
        }
        return null;
    }
}

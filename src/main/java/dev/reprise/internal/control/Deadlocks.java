package dev.reprise.internal.control;

import dev.reprise.internal.wire.WireReader;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds two ranks of which each is blocked until the other makes a call.
 *
 * <pre>
 * the watcher    PROBE ─────►            ┌─► it has not made that call: a suspect ─► PROBE ... the same wait: deadlock
 * a peer                    BLOCKED ─────┘
 * </pre>
 *
 * One answer proves nothing, since what the peer needs may have been on its way. So it takes a second, to a probe that
 * left after the first was judged.
 */
public final class Deadlocks {
    private static final long FIRST_PAUSE_NANOS = 500_000_000;
    private static final long LONGEST_PAUSE_NANOS = 4_000_000_000L;

    private final Peers peers;
    private final LongFunction<@Nullable Context> contexts;
    private @Nullable Blockage blockage;
    private @Nullable Watch watch;
    private long waits;
    private long rounds;

    private record Blockage(long serial, String label, Supplier<@Nullable Stall> stall) {}

    private record Suspect(long serial, long judgedInRound) {}

    Deadlocks(Peers peers, LongFunction<@Nullable Context> contexts) {
        this.peers = peers;
        this.contexts = contexts;
    }

    /** The probing done for one wait. It holds only while no other thread can call on this rank. */
    public final class Watch {
        private final CallContext channel;
        private final long firstRound = rounds + 1;
        private final long began = System.nanoTime();
        private final Map<Integer, Suspect> suspects = new HashMap<>();
        private long due = began + FIRST_PAUSE_NANOS;
        private @Nullable String finding;

        private Watch(CallContext channel) {
            this.channel = channel;
        }

        /**
         * Probes the members whose calls the wait needs, if it is time to.
         *
         * @return the deadlock, to follow "waits for ", if one has been found
         */
        public @Nullable String poll(Supplier<int[]> awaited) {
            long now = System.nanoTime();
            if (now - due >= 0) {
                due = now + Math.min(now - began, LONGEST_PAUSE_NANOS);
                rounds++;
                for (int member : awaited.get()) {
                    channel.send(
                            member,
                            MessageType.PROBE
                                    .begin()
                                    .putLong(rounds)
                                    .putLong(channel.context().id())
                                    .putLong(channel.number()));
                }
            }
            return finding;
        }

        private void suspect(int peer, long round, long serial, String label) {
            Suspect known = suspects.get(peer);
            if (known == null || known.serial != serial) {
                suspects.put(peer, new Suspect(serial, rounds));
            } else if (round > known.judgedInRound) {
                finding = "rank %d, which waits in %s for a call that rank %d has not made"
                        .formatted(peer, label, channel.group().ownWorldRank());
            }
        }
    }

    /** Begins a watch, in place of any other. */
    public Watch watch(CallContext channel) {
        watch = new Watch(channel);
        return watch;
    }

    /** A caller waits without a limit. {@code stall} gives null once it is done, or if another thread could call. */
    public void enterWait(String label, Supplier<@Nullable Stall> stall) {
        blockage = new Blockage(++waits, label, stall);
    }

    public void leaveWait() {
        blockage = null;
    }

    /** Only a rank that has yet to make the watched call can be what that waits for. */
    void onProbe(int peer, WireReader message) {
        long round = message.getLong();
        Context watched = contexts.apply(message.getLong());
        Blockage own = watched != null && watched.lacksCall(message.getLong(), 0) ? blockage : null;
        Stall stall = own == null ? null : own.stall.get();
        if (own == null || stall == null || !stall.needsCalls()) {
            return;
        }

        if (Arrays.stream(stall.awaited())
                .anyMatch(member -> stall.context().group().worldRank(member) == peer)) {
            peers.send(
                    peer,
                    MessageType.BLOCKED
                            .begin()
                            .putLong(round)
                            .putLong(own.serial)
                            .putLong(stall.context().id())
                            .putLong(stall.number())
                            .putLong(stall.replay())
                            .putString(own.label));
        }
    }

    void onBlocked(int peer, WireReader message) {
        long round = message.getLong();
        long serial = message.getLong();
        Context context = contexts.apply(message.getLong());
        boolean lacksCall = context != null && context.lacksCall(message.getLong(), message.getLong());
        if (lacksCall && watch != null && round >= watch.firstRound) {
            watch.suspect(peer, round, serial, message.getString());
        }
    }
}

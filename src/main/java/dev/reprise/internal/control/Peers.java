package dev.reprise.internal.control;

import static java.util.Objects.requireNonNull;

import dev.reprise.internal.config.Setting;
import dev.reprise.internal.msg.Messenger;
import dev.reprise.internal.msg.Requests;
import dev.reprise.internal.profile.Profiler;
import dev.reprise.internal.transport.ControlTransport;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Liveness;
import dev.reprise.internal.wire.Failure;
import dev.reprise.internal.wire.Log;
import dev.reprise.internal.wire.WireWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The route to each other rank of the job, and whether it is still there. A rank <em>leaves</em> with a goodbye, which
 * fails only work that still needs it. A rank <em>fails</em> if it is lost without one, or falls silent; that news is
 * flooded, and fails every communicator that includes it. Ranks are world ranks here.
 */
final class Peers {
    /** A rank at a breakpoint looks just like one whose host has vanished, so even that wait must end. */
    private static final int TIMEOUTS_UNDER_A_DEBUGGER = 100;

    private final int self;
    private final Messenger messenger;
    private final Profiler profiler;
    private final IntConsumer onChange;
    private final @Nullable Peer[] byRank;

    /** Those that this rank has sent to or heard from. They watch each other, and share their news. */
    private final List<Peer> watched = new ArrayList<>();

    private @Nullable Failure firstFailure;
    private @Nullable WireWriter finalMessage;
    private long messagesSent;
    private boolean expelled;

    private static final class Peer {
        final int rank;
        final ControlTransport transport;
        boolean watched;
        boolean heardFrom;
        boolean saidGoodbye;

        /** It has told of its own failure, and so will not go on. */
        boolean resigned;

        @Nullable
        Failure absence;

        @Nullable
        Failure failure;

        boolean lostAccess;

        /** Its JVM has a debugger's agent. */
        boolean debuggable;

        long pulse;
        long silentNanos;

        /**
         * After a long silence either way, how much longer it must stay to show that it has not given up on this rank.
         */
        long probationNanos;

        Peer(int rank, ControlTransport transport) {
            this.rank = rank;
            this.transport = transport;
        }
    }

    Peers(int self, int size, Messenger messenger, Profiler profiler, IntConsumer onChange) {
        this.profiler = profiler;
        this.self = self;
        this.messenger = messenger;
        this.onChange = onChange;
        byRank = new Peer[size];
        Arrays.setAll(byRank, rank -> rank == self ? null : new Peer(rank, messenger.controlTransportTo(rank)));
    }

    void send(int rank, WireWriter message) {
        Peer peer = peer(rank);
        if (peer.absence == null) {
            watch(peer);
            messenger.sendControl(rank, message.toBytes());
            messagesSent++;
        }
    }

    Requests requests(int rank, long context, long window) {
        return messenger.requests(rank, context, window);
    }

    /** Sees that the two ranks watch each other. */
    void greet(int rank) {
        if (rank != self && !peer(rank).watched) {
            send(rank, MessageType.HELLO.begin());
        }
    }

    /** Also for those that are met later: to them, silence after a first answer would be a failure. */
    void sendFinalMessage(WireWriter message) {
        finalMessage = message;
        tellWatched(message);
    }

    private void tellWatched(WireWriter message) {
        watched.forEach(peer -> send(peer.rank, message));
    }

    /** Notes a message from a rank, and tells whether to heed it. One that was given up on has no say any more. */
    boolean hear(int rank) {
        Peer peer = peer(rank);
        watch(peer);
        peer.heardFrom = true;
        return peer.failure == null;
    }

    @Nullable
    Failure absenceOf(int rank) {
        return rank == self ? null : peer(rank).absence;
    }

    @Nullable
    Failure failureOf(int rank) {
        return rank == self ? null : peer(rank).failure;
    }

    /** As {@link #failureOf}, and also for a rank that left because its program threw. */
    @Nullable
    Failure crashOf(int rank) {
        Failure absence = absenceOf(rank);
        boolean threw = absence != null
                && peer(rank).saidGoodbye
                && absence.kind() == Failure.Kind.PEER_FAILED
                && absence.rank() == rank;
        return threw ? absence : failureOf(rank);
    }

    boolean isWatched(int rank) {
        return peer(rank).watched;
    }

    /**
     * Whether the peers on the network have gone or hung up, as they do on hearing a last word. Until then, closing a
     * socket could discard what it holds. Mapped peers can read their rings after this rank has exited.
     */
    boolean haveHungUp() {
        return watched.stream().allMatch(peer -> {
            Endpoint endpoint = peer.absence == null ? peer.transport.query(peer.rank) : null;
            return peer.absence != null || (endpoint != null && endpoint.maps());
        });
    }

    boolean hasSaidItsLastWord(int rank) {
        return peer(rank).saidGoodbye || peer(rank).resigned;
    }

    void onResigned(int rank) {
        peer(rank).resigned = true;
    }

    boolean isEstranged(int rank) {
        return peer(rank).probationNanos > 0;
    }

    /** This rank has not run for so long that its peers may have given up on it. */
    void onOverslept(Duration timeout) {
        watched.forEach(peer -> peer.probationNanos = timeout.toNanos());
    }

    void excuseSilence(int rank) {
        if (rank != self) {
            peer(rank).debuggable = true;
        }
    }

    boolean isExpelled() {
        return expelled;
    }

    boolean hasLostAccess(int rank) {
        return peer(rank).lostAccess;
    }

    /** The first failure that the program has not recovered from. */
    @Nullable
    Failure firstFailure() {
        return firstFailure;
    }

    void recovered() {
        firstFailure = null;
    }

    long messagesSent() {
        return messagesSent;
    }

    void onGoodbye(int rank, Failure cause) {
        peer(rank).lostAccess = true;
        peer(rank).saidGoodbye = true;
        giveUp(peer(rank), cause, true);
    }

    void onLost(int rank, boolean established, String why) {
        Peer peer = peer(rank);
        Failure cause = Failure.peerFailed(rank, why);
        // A rank that has said goodbye is cut off by those who hear it.
        if (peer.absence == null && established && peer.heardFrom && finalMessage == null) {
            onFailed(cause, true);
        } else {
            // A stranger owed this rank no goodbye. If it did fail, its own acquaintances will say so.
            giveUp(peer, cause, peer.absence == null);
        }
    }

    void onFailed(Failure cause, boolean exited) {
        Peer peer = peer(cause.rank());
        if (peer.failure == null) {
            peer.failure = cause;
            firstFailure = firstFailure == null ? cause : firstFailure;
            profiler.onFailure("rank " + peer.rank, cause.message());
            if (peer.probationNanos == 0 && !peer.resigned) {
                // The first answer stands. Asked later, a peer that lives now could have gone on, and finished.
                Liveness _ = peer.transport.livenessOf(peer.rank);
            }
            // The rank itself is told too, in case it was only stopped.
            tellWatched(cause.write(MessageType.FAILED.begin().putBoolean(exited)));
            giveUp(peer, cause, exited);
        }
    }

    /** The others have given up on this rank, so to it they are all gone. */
    void onExpelled(Failure cause) {
        expelled = true;
        messenger.sever(self, cause);
        firstFailure = firstFailure == null ? cause : firstFailure;
        for (Peer peer : byRank) {
            if (peer != null) {
                peer.failure = peer.failure == null ? cause : peer.failure;
                giveUp(peer, peer.failure, false);
            }
        }
    }

    /** Adds to the silence of each acquaintance that has shown no sign of life since the last call. */
    void checkPulses(long elapsedNanos, Duration timeout) {
        for (int i = 0; i < watched.size(); i++) {
            Peer peer = watched.get(i);
            if (peer.absence == null) {
                long pulse = peer.transport.pulse(peer.rank);
                boolean wasOverdue = peer.silentNanos > timeout.toNanos();
                peer.silentNanos = pulse == peer.pulse ? peer.silentNanos + elapsedNanos : 0;
                peer.pulse = pulse;
                peer.probationNanos = peer.silentNanos > timeout.toNanos() / 2
                        ? timeout.toNanos()
                        : Math.max(0, peer.probationNanos - elapsedNanos);
                if (peer.silentNanos > timeout.toNanos()) {
                    onOverdue(peer, timeout, wasOverdue);
                }
            }
        }
    }

    private void onOverdue(Peer peer, Duration timeout, boolean wasOverdue) {
        int timeouts = peer.debuggable ? TIMEOUTS_UNDER_A_DEBUGGER : 1;
        if (peer.silentNanos / timeouts > timeout.toNanos()) {
            String why = silenceOf(timeout.multipliedBy(timeouts))
                    + "; it is stopped or cut off. To allow longer pauses, raise "
                    + Setting.HEARTBEAT_TIMEOUT.variable();
            onFailed(Failure.peerFailed(peer.rank, why), false);
        } else if (!wasOverdue) {
            String notice =
                    "rank " + peer.rank + " may be held by a debugger, so the job waits for it: " + silenceOf(timeout);
            Log.get().log(System.Logger.Level.WARNING, notice);
        }
    }

    private String silenceOf(Duration length) {
        return "rank " + self + " has had no heartbeat from it for " + length.toMillis() / 1000.0 + " s";
    }

    private void giveUp(Peer peer, Failure cause, boolean gone) {
        peer.absence = peer.absence == null ? cause : peer.absence;
        boolean cutOff = messenger.sever(peer.rank, cause);
        // A lost connection is taken for an exit, but where memory is mapped this rank can see for itself.
        peer.lostAccess |= cutOff || (gone && peer.transport.sever(peer.rank));
        onChange.accept(peer.rank);
    }

    private void watch(Peer peer) {
        if (!peer.watched) {
            peer.watched = true;
            watched.add(peer);
            if (finalMessage != null) {
                send(peer.rank, finalMessage);
            }
        }
    }

    private Peer peer(int rank) {
        return requireNonNull(byRank[rank]);
    }
}

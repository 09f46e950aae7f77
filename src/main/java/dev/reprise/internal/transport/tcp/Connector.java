package dev.reprise.internal.transport.tcp;

import static java.util.Objects.requireNonNull;

import dev.reprise.internal.net.Dial;
import dev.reprise.internal.net.Duplex;
import dev.reprise.internal.net.Handshake;
import dev.reprise.internal.net.Sockets;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Opens connections, a bounded number at a time. Time in its queue is no timeout, and neither is a slow answer from a
 * peer that has been reached: only heartbeats can tell slow from stopped. A dial that replaces a channel needs no
 * place, or hosts that are down would keep a live peer waiting.
 */
final class Connector {
    /** A peer that is reached but silent for this long frees its dial's place, so that it holds up no other. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** The kernel waits ever longer between its own attempts, so it would notice late that an outage is over. */
    private static final long REDIAL_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long CLOSED_NANOS = TimeUnit.MILLISECONDS.toNanos(600);

    /** Why a peer is dialled. That decides what it means if its host does not answer. */
    enum Occasion {
        FIRST_USE,

        /** Its end of the channel was closed, as by an exit. A container takes its address with it when it exits. */
        CLOSED,

        /** The channel was reset or fell silent. The dial goes on until it is refused, or the heartbeat times out. */
        BROKEN
    }

    /** Hears how each dial ends, unless it was called off. */
    interface Caller {
        /** Whether the peer needs no dial, as when a channel that was silent has come back to life. */
        boolean isConnected(int peer);

        void onConnected(int peer, Duplex channel);

        void onUnreachable(int peer, String why);
    }

    private final int limit;
    private final long connectNanos;
    private final ArrayDeque<Callee> waiting = new ArrayDeque<>();
    private final ArrayDeque<Callee> active = new ArrayDeque<>();
    private final Map<Integer, Callee> wanted = new HashMap<>();
    private int placesTaken;
    private int peak;

    Connector(int limit, Duration connectTimeout) {
        this.limit = limit;
        this.connectNanos = connectTimeout.toNanos();
    }

    /** Does nothing if the peer is being dialled already. */
    void dial(int peer, InetSocketAddress address, Occasion occasion) {
        Callee dial = new Callee(peer, address, occasion);
        if (wanted.putIfAbsent(peer, dial) == null) {
            waiting.add(dial);
        }
    }

    /** Whether a socket of this rank's is on its way to the peer. */
    boolean isDialling(int peer) {
        Callee dial = wanted.get(peer);
        return dial != null && dial.attempt != null;
    }

    /** A dial that is under way runs to its end unheard, since hanging up would look like a stray client. */
    void callOff(int peer) {
        Callee dial = wanted.remove(peer);
        if (dial != null && dial.attempt == null) {
            waiting.remove(dial);
        }
    }

    /** Hangs up on a peer that may never answer. */
    void abort(int peer) {
        callOff(peer);
        active.stream().filter(dial -> dial.peer == peer).forEach(this::hangUp);
        active.removeIf(dial -> dial.peer == peer);
    }

    /**
     * Rises with each answer from a peer that is still being dialled, and while its first dial has not had a turn: the
     * peer is not to blame for that silence.
     */
    long pulse(int peer) {
        Callee dial = wanted.get(peer);
        if (dial != null && dial.occasion == Occasion.FIRST_USE && dial.attempt == null && !dial.retrying) {
            dial.pulse++;
        }
        return dial == null ? 0 : dial.pulse;
    }

    /** Whether answers are expected soon, so that every poll should look. */
    boolean isUrgent() {
        return placesTaken > 0 || !waiting.isEmpty();
    }

    int peak() {
        return peak;
    }

    int poll(long now, Handshake handshake, Caller caller) {
        for (int i = waiting.size(); i > 0; i--) {
            Callee dial = waiting.remove();
            boolean needsPlace = dial.occasion == Occasion.FIRST_USE;
            if (caller.isConnected(dial.peer)) {
                wanted.remove(dial.peer);
            } else if ((needsPlace && placesTaken == limit) || (dial.retrying && now - dial.since < RETRY_NANOS)) {
                waiting.add(dial);
            } else {
                dial.hasPlace = needsPlace;
                dial.since = now;
                placesTaken += needsPlace ? 1 : 0;
                peak = Math.max(peak, placesTaken);
                active.add(dial);
            }
        }
        int work = 0;
        // A caller that loses a peer aborts its other dials.
        for (int i = active.size(); i > 0 && !active.isEmpty(); i--) {
            Callee dial = active.remove();
            if (advance(dial, now, handshake, caller)) {
                work++;
            } else {
                active.add(dial);
            }
        }
        return work;
    }

    void close() {
        active.forEach(this::hangUp);
        active.clear();
        waiting.clear();
        wanted.clear();
    }

    /** Returns whether this attempt is over. */
    private boolean advance(Callee dial, long now, Handshake handshake, Caller caller) {
        try {
            if (dial.attempt == null) {
                dial.attempt = new Dial(handshake, dial.peer, dial.address);
            }
            Handshake.Verdict verdict = dial.attempt.advance();
            if (verdict == null) {
                if (dial.isReached() && dial.occasion != Occasion.FIRST_USE && now - dial.since > dial.verdictNanos) {
                    // This attempt may have been dropped too. Doubling spares a peer that is stopped for hours.
                    dial.verdictNanos *= 2;
                    retry(dial, now);
                    return true;
                } else if (dial.isReached() && now - dial.since > GRACE_NANOS) {
                    freePlace(dial);
                } else if (!dial.isReached() && now - dial.since > patienceNanos(dial)) {
                    throw new IOException("no answer within " + patienceNanos(dial) / 1_000_000 + " ms");
                }
                return false;
            }
            switch (verdict) {
                case ACCEPTED -> succeed(dial, caller);
                // As a rule the peer's own dial is about to arrive. If it dies first, only another attempt finds out.
                case DEFERRED -> {
                    dial.pulse++;
                    dial.failures = 0;
                    retry(dial, now);
                }
                case MISMATCHED -> fail(dial, caller, "the two disagree about encryption");
                case REFUSED -> fail(dial, caller, "it has given up on this rank");
            }
        } catch (ProtocolException e) {
            fail(dial, caller, Sockets.describe(e));
        } catch (IOException e) {
            boolean outage = dial.occasion == Occasion.BROKEN && !(e instanceof ConnectException);
            if (outage || (dial.isReached() && ++dial.failures < Dial.ATTEMPTS)) {
                retry(dial, now);
            } else {
                boolean stranger = dial.isReached() && dial.occasion == Occasion.FIRST_USE;
                fail(dial, caller, Sockets.describe(e) + (stranger ? "; its token may differ" : ""));
            }
        }
        return true;
    }

    private long patienceNanos(Callee dial) {
        return switch (dial.occasion) {
            case FIRST_USE -> connectNanos;
            case CLOSED -> CLOSED_NANOS;
            case BROKEN -> REDIAL_NANOS;
        };
    }

    private void succeed(Callee dial, Caller caller) {
        if (wanted.remove(dial.peer, dial)) {
            freePlace(dial);
            caller.onConnected(dial.peer, requireNonNull(dial.attempt).open());
        } else {
            hangUp(dial);
        }
    }

    private void retry(Callee dial, long now) {
        hangUp(dial);
        if (wanted.get(dial.peer) == dial) {
            dial.retrying = true;
            dial.since = now;
            waiting.add(dial);
        }
    }

    private void fail(Callee dial, Caller caller, String why) {
        hangUp(dial);
        if (wanted.remove(dial.peer, dial)) {
            caller.onUnreachable(dial.peer, "it cannot be reached at " + Sockets.describe(dial.address) + ": " + why);
        }
    }

    private void hangUp(Callee dial) {
        freePlace(dial);
        if (dial.attempt != null) {
            dial.attempt.hangUp();
            dial.attempt = null;
        }
    }

    private void freePlace(Callee dial) {
        placesTaken -= dial.hasPlace ? 1 : 0;
        dial.hasPlace = false;
    }

    /** A peer that is to be reached, over all attempts. */
    private static final class Callee {
        final int peer;
        final InetSocketAddress address;
        final Occasion occasion;

        @Nullable
        Dial attempt;

        boolean hasPlace;
        boolean retrying;
        long since;
        long verdictNanos = REDIAL_NANOS;
        int failures;
        long pulse;

        Callee(int peer, InetSocketAddress address, Occasion occasion) {
            this.peer = peer;
            this.address = address;
            this.occasion = occasion;
        }

        boolean isReached() {
            return attempt != null && attempt.isReached();
        }
    }
}

package dev.reprise.internal.transport.tcp;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Opens connections, a bounded number at a time. Time in its queue is no timeout, and neither is a slow answer from a
 * peer that has been reached: only heartbeats can tell slow from stopped.
 */
final class Connector {
    /** A peer that is reached but silent for this long frees its dial's place, so that it holds up no other. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** An acceptor hangs up on a rank that was slow just as on one with a wrong token, so it gets some more tries. */
    private static final int ATTEMPTS = 5;

    /** Hears how each dial ends, unless it was called off. */
    interface Caller {
        void onConnected(int peer, SocketChannel channel);

        void onUnreachable(int peer, String why);
    }

    private final int limit;
    private final long connectNanos;
    private final ArrayDeque<Dial> waiting = new ArrayDeque<>();
    private final ArrayDeque<Dial> active = new ArrayDeque<>();
    private final Map<Integer, Dial> wanted = new HashMap<>();
    private int placesTaken;
    private int peak;

    Connector(int limit, Duration connectTimeout) {
        this.limit = limit;
        this.connectNanos = connectTimeout.toNanos();
    }

    void dial(int peer, InetSocketAddress address) {
        Dial dial = new Dial(peer, address);
        wanted.put(peer, dial);
        waiting.add(dial);
    }

    /** Whether a socket of this rank's is on its way to the peer. */
    boolean isDialling(int peer) {
        Dial dial = wanted.get(peer);
        return dial != null && dial.channel != null;
    }

    /** A dial that is under way runs to its end unheard, since hanging up would look like a stray client. */
    void callOff(int peer) {
        Dial dial = wanted.remove(peer);
        if (dial != null && dial.channel == null) {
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
     * Rises with each answer from a peer that is still being dialled, and while its dial has not had a turn: the peer
     * is not to blame for that silence.
     */
    long pulse(int peer) {
        Dial dial = wanted.get(peer);
        if (dial != null && dial.channel == null && !dial.retrying) {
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
        for (int i = waiting.size(); i > 0 && placesTaken < limit; i--) {
            Dial dial = waiting.remove();
            if (dial.retrying && now - dial.since < RETRY_NANOS) {
                waiting.add(dial);
            } else {
                dial.hasPlace = true;
                dial.since = now;
                peak = Math.max(peak, ++placesTaken);
                active.add(dial);
            }
        }
        int work = 0;
        for (int i = active.size(); i > 0; i--) {
            Dial dial = active.remove();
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
    private boolean advance(Dial dial, long now, Handshake handshake, Caller caller) {
        try {
            Handshake.Verdict verdict = dial.advance(handshake);
            if (verdict == null) {
                if (dial.reached && now - dial.since > GRACE_NANOS) {
                    freePlace(dial);
                } else if (!dial.reached && now - dial.since > connectNanos) {
                    throw new IOException("no answer within " + connectNanos / 1_000_000 + " ms");
                }
                return false;
            }
            switch (verdict) {
                case ACCEPTED -> succeed(dial, caller);
                // As a rule the peer's own dial is about to arrive. If it dies first, only another attempt finds out.
                case DEFERRED -> {
                    dial.pulse++;
                    retry(dial, now);
                }
                case REFUSED -> fail(dial, caller, "it has given up on this rank");
            }
        } catch (ProtocolException e) {
            fail(dial, caller, Sockets.describe(e));
        } catch (IOException e) {
            if (dial.reached && ++dial.failures < ATTEMPTS) {
                retry(dial, now);
            } else {
                fail(dial, caller, Sockets.describe(e) + (dial.reached ? "; its token may differ" : ""));
            }
        }
        return true;
    }

    private void succeed(Dial dial, Caller caller) {
        if (wanted.remove(dial.peer, dial)) {
            freePlace(dial);
            caller.onConnected(dial.peer, requireNonNull(dial.channel));
        } else {
            hangUp(dial);
        }
    }

    private void retry(Dial dial, long now) {
        hangUp(dial);
        if (wanted.containsKey(dial.peer)) {
            dial.retrying = true;
            dial.since = now;
            waiting.add(dial);
        }
    }

    private void fail(Dial dial, Caller caller, String why) {
        hangUp(dial);
        if (wanted.remove(dial.peer, dial)) {
            caller.onUnreachable(dial.peer, "it cannot be reached at " + Sockets.describe(dial.address) + ": " + why);
        }
    }

    private void hangUp(Dial dial) {
        freePlace(dial);
        if (dial.channel != null) {
            Sockets.close(dial.channel);
            dial.channel = null;
        }
    }

    private void freePlace(Dial dial) {
        placesTaken -= dial.hasPlace ? 1 : 0;
        dial.hasPlace = false;
    }

    /** The dialler's side of a {@link Handshake}. */
    private static final class Dial {
        final int peer;
        final InetSocketAddress address;
        final ByteBuffer challenge = ByteBuffer.allocate(Handshake.CHALLENGE_BYTES);
        final ByteBuffer answer = ByteBuffer.allocate(Handshake.ANSWER_BYTES);
        byte @Nullable [] claim;

        @Nullable
        SocketChannel channel;

        boolean reached;
        boolean hasPlace;
        boolean retrying;
        long since;
        int failures;
        long pulse;

        Dial(int peer, InetSocketAddress address) {
            this.peer = peer;
            this.address = address;
        }

        /** Goes as far as it can without waiting, and gives the verdict once there is one. */
        Handshake.@Nullable Verdict advance(Handshake handshake) throws IOException {
            SocketChannel socket = channel == null ? open() : channel;
            if (!reached) {
                reached = socket.finishConnect();
                if (!reached) {
                    return null;
                }
                // With no listener, the kernel may pick the very port that is dialled, and connect it to itself.
                if (address.equals(socket.getLocalAddress())) {
                    throw new ProtocolException("nothing listens there");
                }
            }
            if (claim == null) {
                boolean whole = Sockets.receive(socket, challenge);
                Handshake.checkMagic(challenge);
                if (!whole) {
                    return null;
                }
                claim = handshake.claim(challenge.array(), peer);
                Sockets.send(socket, claim);
            }
            return Sockets.receive(socket, answer)
                    ? handshake.checkAnswer(challenge.array(), claim, answer.array())
                    : null;
        }

        private SocketChannel open() throws IOException {
            reached = false;
            claim = null;
            challenge.clear();
            answer.clear();
            SocketChannel socket = SocketChannel.open(Sockets.family(address.getAddress()));
            channel = socket;
            Sockets.configure(socket);
            socket.connect(address);
            return socket;
        }
    }
}

package dev.reprise.internal.transport.tcp;

import dev.reprise.api.RepriseException;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.net.Acceptor;
import dev.reprise.internal.net.Duplex;
import dev.reprise.internal.net.Encryption;
import dev.reprise.internal.net.Handshake;
import dev.reprise.internal.net.Sockets;
import dev.reprise.internal.transport.Liveness;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes one authenticated channel at a time for each pair of ranks that needs one. No frame is sent before the
 * acceptor's verdict, so when two dials cross, the lower rank's wins and nothing is lost with the other.
 */
final class ConnectionManager implements Acceptor.Host {
    static final int MOST_STRANGERS = 64;

    private static final Duration LONGEST_PATIENCE = Duration.ofSeconds(10);
    private static final long LOOK_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

    /** Even reading the clock is too dear for each poll of a rank that spins on shared memory. */
    private static final int POLLS_PER_CLOCK = 16;

    /** The owner of the channels. */
    interface Subscriber extends Connector.Caller {
        /** Notes a dial from the peer, and returns whether there is no channel that is to be kept instead. */
        boolean yieldsToDial(int peer);

        boolean isSevered(int peer);
    }

    private final TransportContext context;
    private final Subscriber subscriber;
    private final Acceptor acceptor;
    private final Connector connector;
    private final ExitProbes exits = new ExitProbes();
    private @Nullable Encryption encryption;
    private List<byte[]> addresses = List.of();
    private volatile @Nullable Handshake handshake;
    private volatile boolean lookedSinceBeat;
    private long lastLook = System.nanoTime();
    private long lastClock = lastLook;
    private int stride = 1;
    private int pollsUntilClock;

    ConnectionManager(TransportContext context, Subscriber subscriber) {
        Duration timeout = context.config().duration(Setting.HEARTBEAT_TIMEOUT);
        this.context = context;
        this.subscriber = subscriber;

        this.connector = new Connector(context.config().number(Setting.DIALS), timeout);
        try {
            this.acceptor = new Acceptor(
                    "rank " + context.rank(),
                    new InetSocketAddress(context.address(), 0),
                    MOST_STRANGERS,
                    Collections.min(List.of(timeout, LONGEST_PATIENCE)));
        } catch (IOException e) {
            throw new RepriseException(
                    "rank " + context.rank() + " cannot listen on "
                            + context.address().getHostAddress() + ": " + Sockets.describe(e) + "; "
                            + Setting.INTERFACE.variable() + " chooses the interface",
                    e);
        }
    }

    byte[] address() {
        InetSocketAddress address = acceptor.address();
        return new WireWriter()
                .putBytes(address.getAddress().getAddress())
                .putInt(address.getPort())
                .toBytes();
    }

    Acceptor acceptor() {
        return acceptor;
    }

    static InetSocketAddress parse(byte[] address) {
        WireReader reader = new WireReader(address);
        try {
            return new InetSocketAddress(InetAddress.getByAddress(reader.getBytes()), reader.getInt());
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("a peer's tcp address is damaged", e);
        }
    }

    void protect(Encryption chosen) {
        encryption = chosen;
    }

    /** A transport that was given no encryption follows the settings, so it is never in the clear by omission. */
    void connect(List<byte[]> all, byte[] secret) {
        addresses = List.copyOf(all);
        handshake = new Handshake(
                context.rank(),
                context.size(),
                secret,
                encryption == null ? Encryption.of(context.config()) : encryption);
    }

    boolean reaches(int peer) {
        return peer != context.rank() && addresses.get(peer).length > 0;
    }

    /** Only takes note: the next poll dials. */
    void dial(int peer, Connector.Occasion occasion) {
        connector.dial(peer, parse(addresses.get(peer)), occasion);
    }

    Liveness livenessOf(int peer) {
        return exits.of(peer, parse(addresses.get(peer)));
    }

    void abort(int peer) {
        connector.abort(peer);
    }

    /** Changes with each sign of life from a peer that is being dialled. */
    long pulse(int peer) {
        return connector.pulse(peer);
    }

    /** Nearly free unless a dial is under way. */
    int poll() {
        if (connector.isUrgent()) {
            return look();
        }
        if (--pollsUntilClock > 0) {
            return 0;
        }
        long now = System.nanoTime();
        // Rises slowly, since two polls in a row may be all that one tick of an idle rank makes.
        stride = now - lastClock < LOOK_NANOS ? Math.min(2 * stride, POLLS_PER_CLOCK) : 1;
        pollsUntilClock = stride;
        lastClock = now;
        return now - lastLook < LOOK_NANOS ? 0 : look();
    }

    /** Leaves the look to a poll, whose caller learns from its work that a handshake's next step is due. */
    void lookAtNextPoll() {
        pollsUntilClock = 0;
        lastLook = System.nanoTime() - LOOK_NANOS;
    }

    /** Advances every handshake. */
    @Boundary
    private int look() {
        Handshake known = handshake;
        if (known == null) {
            return 0;
        }
        lookedSinceBeat = true;
        lastLook = System.nanoTime();
        return connector.poll(lastLook, known, subscriber) + acceptor.poll(lastLook, known, this);
    }

    /** Without the lock. While nobody polls, callers are asked to try again, which shows them that this rank lives. */
    void beat() {
        Handshake known = handshake;
        if (known != null && !lookedSinceBeat) {
            acceptor.poll(System.nanoTime(), known, peer -> Handshake.Verdict.DEFERRED);
        }
        lookedSinceBeat = false;
    }

    @Override
    public Handshake.Verdict judge(int peer) {
        if (subscriber.isSevered(peer)) {
            return Handshake.Verdict.REFUSED;
        }
        boolean crossed = !subscriber.yieldsToDial(peer) || (context.rank() < peer && connector.isDialling(peer));
        return crossed ? Handshake.Verdict.DEFERRED : Handshake.Verdict.ACCEPTED;
    }

    @Override
    public void onAccepted(int peer, Duplex channel) {
        connector.callOff(peer);
        subscriber.onConnected(peer, channel);
    }

    void report(ObjLongConsumer<String> counters) {
        counters.accept("tcp.dials.peak", connector.peak());
        counters.accept("tcp.unauthenticated", acceptor.strangers());
        counters.accept("tcp.rejected", acceptor.rejected());
    }

    void close() {
        connector.close();
        acceptor.close();
    }
}

package dev.reprise.internal.transport.tcp;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.reprise.internal.config.Setting;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.memory.Span;
import dev.reprise.internal.net.Duplex;
import dev.reprise.internal.net.Encryption;
import dev.reprise.internal.net.Sockets;
import dev.reprise.internal.progress.EventSource;
import dev.reprise.internal.transport.ControlTransport;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Link;
import dev.reprise.internal.transport.Liveness;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.internal.transport.limit.Fragment;
import dev.reprise.internal.transport.limit.Limiter;
import dev.reprise.internal.transport.tcp.Connector.Occasion;
import dev.reprise.internal.wire.Log;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ProtocolException;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ObjLongConsumer;
import java.util.function.ToIntFunction;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Reaches any rank, over one connection for each peer in use. It has no thread: {@link #poll} reads, and whoever stages
 * a frame writes it.
 *
 * <p>{@link ConnectionManager} makes channels. On each, a {@link FrameReader} applies what arrives to the {@link
 * Regions}, and a {@link TcpSendQueue} orders what leaves through a {@link FrameWriter}.
 *
 * <p>When a channel breaks, both ends dial again, and the {@link Connection} goes on by the new one. A peer is lost
 * only if it hangs up, breaks the protocol, or refuses that dial. The port of a process that has ended refuses at once.
 */
public final class TcpTransport implements ControlTransport {
    private static final long CLOSING_PAUSE_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

    /** Beats come at least once a second, so a channel that brings none for this long may have been dropped. */
    private static final long LONGEST_SILENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** Of a flood of reconnections, only so many are logged, and then one in each thousand. */
    private static final int MOST_LOGGED = 100;

    private static final String CLOSED = "its connection closed";

    private final TransportContext context;
    private final Limiter limiter;
    private final ConnectionManager manager;
    private final Regions regions = new Regions(this::release);
    private final ChunkPool chunks = new ChunkPool();
    private final ConnectionSet established = new ConnectionSet();
    private final SocketEvents events;
    private final ToIntFunction<Connection> reader = this::read;
    private final @Nullable Connection[] connections;
    private final long[] pulses;
    private final BitSet severed = new BitSet();

    /** Every connection whose send queue is not idle. */
    private final ArrayDeque<Connection> busy = new ArrayDeque<>();

    private final long silenceNanos;
    private long lastCheck = System.nanoTime();
    private long reconnects;
    private long bytes;
    private long messages;
    private boolean closing;

    /** Starts to listen, on the context's address alone. */
    public TcpTransport(TransportContext context) {
        this.context = context;
        this.connections = new Connection[context.size()];
        this.pulses = new long[context.size()];
        this.limiter = new Limiter(context.config(), context.size(), Frames.FRAGMENT_BYTES, this::carry);
        this.manager = new ConnectionManager(context, new Channels());
        this.events = new SocketEvents(established, manager.acceptor());
        this.silenceNanos = Math.min(
                LONGEST_SILENCE_NANOS,
                context.config().duration(Setting.HEARTBEAT_TIMEOUT).toNanos() / 3);
    }

    @Override
    public String name() {
        return "tcp";
    }

    @Override
    public byte[] address() {
        return manager.address();
    }

    @Override
    public void protect(Encryption encryption) {
        manager.protect(encryption);
    }

    @Override
    public void connect(List<byte[]> addresses, byte[] secret) {
        manager.connect(addresses, secret);
    }

    @Override
    public boolean reaches(int peer) {
        return manager.reaches(peer);
    }

    @Override
    public @Nullable Endpoint query(int peer) {
        return reaches(peer) ? new TcpEndpoint(peer, this, limiter) : null;
    }

    @Override
    public Registration register(Span memory) {
        return regions.register(memory);
    }

    @Override
    public Link link(int peer) {
        return new TcpLink(this, peer);
    }

    @Override
    @Boundary
    public int poll() {
        int work = manager.poll() + established.read(reader) + (limiter.hasQueued() ? limiter.poll() : 0);
        for (int i = busy.size(); i > 0; i--) {
            Connection connection = busy.remove();
            connection.listed = false;
            if (!severed.get(connection.peer())
                    && (pump(connection) || (work == 0 && connection.sendQueue().reclaim()))) {
                work++;
            }
        }
        return work;
    }

    @Override
    public Optional<EventSource> events() {
        return Optional.of(events);
    }

    /** A silent channel is kept until another has been accepted, since the peer may only be stopped. */
    @Override
    public void checkPeers() {
        long now = System.nanoTime();
        // Time in which this rank did not run is not held against its channels.
        long elapsed = Math.min(now - lastCheck, silenceNanos / 2);
        lastCheck = now;
        for (Connection connection : established.all()) {
            if (connection.fallsSilent(elapsed, silenceNanos)) {
                manager.dial(connection.peer(), Occasion.BROKEN);
            }
            connection.sendQueue().tick();
            list(connection);
        }
        manager.lookAtNextPoll();
    }

    @Override
    public void beat() {
        established.beat();
        manager.beat();
    }

    @Override
    public long pulse(int peer) {
        Connection connection = connections[peer];
        if (connection != null) {
            pulses[peer] = (connection.isEstablished() ? 1 + connection.bytesRead() : 0) - (manager.pulse(peer) << 32);
        }
        return pulses[peer];
    }

    @Override
    public boolean sever(int peer) {
        severed.set(peer);
        manager.abort(peer);
        limiter.sever(peer);
        Connection connection = connections[peer];
        if (connection != null) {
            connections[peer] = null;
            connection.abandon();
            established.remove(connection);
            events.interrupt();
        }
        return true;
    }

    @Override
    public Liveness livenessOf(int peer) {
        return manager.livenessOf(peer);
    }

    @Override
    public boolean isFlushed() {
        return !limiter.hasQueued()
                && busy.stream()
                        .allMatch(each ->
                                severed.get(each.peer()) || each.sendQueue().isEmpty());
    }

    @Override
    public void report(ObjLongConsumer<String> counters) {
        counters.accept("tcp.bytes", bytes);
        counters.accept("tcp.messages", messages);
        counters.accept("tcp.connections", established.all().length);
        counters.accept("tcp.reconnects", reconnects);
        counters.accept("tcp.regions", regions.count());
        manager.report(counters);
        limiter.report(counters);
    }

    @Override
    public void close(long deadlineNanos) {
        closing = true;
        // With the flag set, parking would spin.
        boolean interrupted = Thread.interrupted();
        try {
            while (finishStreams() && deadlineNanos - System.nanoTime() > 0) {
                if (poll() == 0) {
                    LockSupport.parkNanos(CLOSING_PAUSE_NANOS);
                }
            }
        } finally {
            manager.close();
            established.close();
            events.close();

            for (int peer = 0; peer < connections.length; peer++) {
                Connection connection = connections[peer];
                if (connection != null) {
                    if (!connection.sendQueue().isEmpty()) {
                        warn("closed before rank " + peer + " had taken all that was sent to it");
                    }
                    sever(peer);
                }
            }
            severed.set(0, connections.length);
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** The connection to a peer, which is dialled if this is its first use; null if the peer has been severed. */
    @Nullable
    Connection use(int peer) {
        if (connections[peer] == null && !severed.get(peer)) {
            checkArgument(reaches(peer), "tcp does not reach rank %s", peer);
            manager.dial(peer, Occasion.FIRST_USE);
            connections[peer] = newConnection(peer);
        }
        return connections[peer];
    }

    @Nullable
    Connection find(int peer) {
        return connections[peer];
    }

    void count(long dataBytes) {
        bytes += dataBytes;
        messages++;
    }

    /** Writes what can be written now, and leaves the rest to later polls. */
    @Boundary
    boolean pump(Connection connection) {
        boolean moved = connection.sendQueue().pump();
        events.noteWritten(connection);

        list(connection);
        return moved;
    }

    private Connection newConnection(int peer) {
        return new Connection(peer, context.handler(), limiter, regions, chunks);
    }

    /** Leaves what it has staged to the next poll. */
    private void list(Connection connection) {
        if (!connection.listed && !connection.sendQueue().isIdle()) {
            connection.listed = true;
            busy.add(connection);
        }
    }

    private void carry(Fragment fragment) {
        Connection connection = requireNonNull(connections[fragment.transfer().peer()]);
        connection.sendQueue().carry(fragment);
        list(connection);
    }

    private void release(TcpRegion region) {
        busy.forEach(connection -> connection.sendQueue().writer().release(region));
    }

    private int read(Connection connection) {
        try {
            if (!(connection.isGreeting() ? tryResume(connection) : connection.read(!closing))) {
                return 0;
            }
            list(connection);
        } catch (ProtocolException e) {
            warn("closed the connection to rank " + connection.peer() + ", which sent " + e.getMessage());
            lose(connection.peer(), true, "it sent " + e.getMessage());
        } catch (SSLException e) {
            warn("closed the connection to rank " + connection.peer() + ": " + e.getMessage());
            lose(connection.peer(), true, Sockets.describe(e));
        } catch (FrameReader.HungUpException e) {
            lose(connection.peer(), true, CLOSED);
        } catch (IOException e) {
            redial(connection, e);
        }
        return 1;
    }

    private boolean tryResume(Connection connection) throws IOException {
        if (!connection.tryResume()) {
            return false;
        }
        if (connection.breakage != null && (++reconnects <= MOST_LOGGED || reconnects % 1000 == 0)) {
            String count = reconnects > MOST_LOGGED ? " (" + reconnects + " so far)" : "";
            warn("reconnected to rank " + connection.peer() + " after " + connection.breakage + count);
        }
        connection.breakage = null;
        return true;
    }

    private void redial(Connection connection, IOException seen) {
        // A reset is reported once. If the writer got it, the reader saw only the channel's end.
        IOException cause = requireNonNullElse(connection.sendQueue().writer().failure(), seen);
        boolean closed = cause instanceof EOFException;
        detach(connection, closed ? CLOSED : "its connection broke (" + Sockets.describe(cause) + ")");
        manager.dial(connection.peer(), closed ? Occasion.CLOSED : Occasion.BROKEN);
    }

    private void detach(Connection connection, String why) {
        connection.detach(why);
        established.remove(connection);
        events.interrupt();
    }

    private void lose(int peer, boolean wasEstablished, String why) {
        if (!closing) {
            context.handler().onLost(peer, wasEstablished, why);
        }
        sever(peer);
    }

    /** Returns whether any connection is left. */
    private boolean finishStreams() {
        boolean left = false;
        for (Connection connection : connections) {
            if (connection != null) {
                left = true;
                if (connection.finish()) {
                    pump(connection);
                }
            }
        }
        return left;
    }

    /**
     * The kernel fits a send buffer to its link, unless one is set. With no wire to fill, a short one stays in the
     * cache.
     */
    private void size(Connection connection, SocketChannel socket) {
        int peer = connection.peer();
        boolean local = Sockets.isLocal(socket);
        if (local || context.config().isGiven(Setting.TCP_SEND_BUFFER)) {
            try {
                Sockets.limitSendBuffer(socket, context.config().bytes(Setting.TCP_SEND_BUFFER));
            } catch (IOException e) {
                warn("cannot set its send buffer for rank " + peer + ": "
                        + Sockets.describe(e)); // On macOS, after a reset.
            }
        }
        if (!local && !connection.isEstablished()) {
            limiter.fitToLink(peer, Frames.MAX_GETS, System::nanoTime);
        }
    }

    private void warn(String deed) {
        Log.get().log(System.Logger.Level.WARNING, "rank " + context.rank() + " " + deed);
    }

    /** What the connection manager sees of this transport. */
    private final class Channels implements ConnectionManager.Subscriber {
        @Override
        public boolean isConnected(int peer) {
            Connection connection = connections[peer];
            return connection != null && connection.isSound();
        }

        @Override
        public boolean yieldsToDial(int peer) {
            Connection connection = connections[peer];
            return connection == null || connection.yieldsToDial();
        }

        @Override
        public boolean isSevered(int peer) {
            return severed.get(peer);
        }

        @Override
        public void onConnected(int peer, Duplex channel) {
            Connection waiting = connections[peer];
            Connection connection = waiting == null ? newConnection(peer) : waiting;
            connections[peer] = connection;
            if (connection.hasChannel()) {
                detach(connection, "its connection fell silent");
            }
            size(connection, channel.socket());
            connection.attach(channel);
            try {
                established.add(connection);
                list(connection);
                events.interrupt();
            } catch (IOException e) {
                throw new UncheckedIOException("tcp cannot set up its connection to rank " + peer, e);
            }
        }

        @Override
        public void onUnreachable(int peer, String why) {
            Connection connection = requireNonNull(connections[peer]);
            // A channel that is only silent may yet bring the peer's last words. The heartbeat judges that peer.
            if (!connection.hasChannel()) {
                String earlier = connection.breakage == null ? "" : connection.breakage + ", and ";
                lose(peer, connection.isEstablished(), earlier + why);
            }
        }
    }
}

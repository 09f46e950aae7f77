package dev.reprise.internal.bootstrap;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.net.Acceptor;
import dev.reprise.internal.net.Duplex;
import dev.reprise.internal.net.Encryption;
import dev.reprise.internal.net.Handshake;
import dev.reprise.internal.net.Sockets;
import dev.reprise.internal.wire.Log;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.channels.Selector;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * The server at which ranks meet: each brings its bytes and leaves with everyone's. {@code reprise run} keeps one for
 * its ranks; otherwise rank 0 does. Newcomers to an elastic job wait in its {@link Lobby}. It has one thread, which
 * waits for nobody.
 */
public final class RendezvousServer implements AutoCloseable {
    static final int MOST_BYTES_OF_A_RANK = 1 << 20;
    static final int MOST_STRANGERS = 512;
    static final Duration SILENCE_LIMIT = Duration.ofSeconds(30);

    private static final Duration FAREWELL_LIMIT = Duration.ofSeconds(10);
    private static final Duration BUSY_PAUSE = Duration.ofMillis(1);
    private static final Duration IDLE_PAUSE = Duration.ofMillis(100);
    private static final int TOKEN_BYTES = 32;

    /** A rank that opens a server may have been restarted, and its job's leader needs a moment to dial again. */
    private static final Duration TIME_TO_BE_FOUND = Duration.ofSeconds(1);

    /** Whether one of the job's processes keeps it, and not a launcher. */
    private final boolean ofRank;

    private final Deadline firstFounding;

    private final String token;
    private final Encryption encryption;
    private final Handshake handshake;
    private final Acceptor acceptor;
    private final Selector selector;
    private final JoinRegistry registry;
    private final Thread thread;
    private volatile @Nullable Deadline closeBy;

    // The thread's own.
    private final List<Visitor> visitors = new ArrayList<>();
    private final Set<Integer> ranksSeen = new HashSet<>();
    private final Lobby lobby;
    private boolean failedOverTls;

    RendezvousServer(InetSocketAddress address, int size, String token, Encryption encryption, boolean ofRank)
            throws IOException {
        this.ofRank = ofRank;
        firstFounding = Deadline.after(ofRank ? TIME_TO_BE_FOUND : Duration.ZERO);
        this.encryption = encryption;
        this.token = token;
        registry = new JoinRegistry(size);
        lobby = new Lobby(registry);
        // A rank beyond the size is let in, so that all can be told of it.
        handshake = new Handshake(
                Handshake.RENDEZVOUS, Integer.MAX_VALUE, token.getBytes(StandardCharsets.UTF_8), encryption);
        acceptor = new Acceptor("the rendezvous", address, MOST_STRANGERS, SILENCE_LIMIT);
        try {
            selector = Selector.open();
        } catch (IOException e) {
            acceptor.close();
            throw e;
        }
        thread = Thread.ofPlatform().daemon().name("reprise-rendezvous").start(this::serve);
    }

    /**
     * Opens a server on an ephemeral port of loopback, with a random token. Nothing leaves the host, so it has no TLS.
     */
    public static RendezvousServer onLoopback(int size) throws IOException {
        byte[] token = new byte[TOKEN_BYTES];
        new SecureRandom().nextBytes(token);
        return new RendezvousServer(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                size,
                HexFormat.of().formatHex(token),
                Encryption.none(),
                false);
    }

    void publish(AddressFile file) throws IOException {
        file.write(port(), token);
    }

    int strangers() {
        return acceptor.strangers();
    }

    /** What admits a process. It belongs in a file, since recordings and crash reports hold a process's environment. */
    public String token() {
        return token;
    }

    public int port() {
        return acceptor.address().getPort();
    }

    /** The environment variables that lead a process here as the given rank. It needs the {@link #token} too. */
    public Map<String, String> environment(int rank) {
        return environment(rank, registry.size(), port());
    }

    /** The same for a port of loopback that leads to a launcher's server, perhaps through a tunnel. */
    public static Map<String, String> environment(int rank, int size, int port) {
        return Map.of(
                Setting.RANK.variable(),
                Integer.toString(rank),
                Setting.SIZE.variable(),
                Integer.toString(size),
                Setting.RENDEZVOUS.variable(),
                Launchers.KEPT_BY_LAUNCHER
                        + Sockets.describe(new InetSocketAddress(InetAddress.getLoopbackAddress(), port)));
    }

    /** Tells the ranks that wait, or come later, that a rank's process has ended as described. */
    public void ended(int rank, String how) {
        registry.fail(Outcome.lost(rank, "rank " + rank + " " + how + " before all ranks had joined"));
        if (registry.isElastic()) {
            registry.remove(rank);
        }
    }

    /** In place of {@link #ended}, if another process is about to be started as that rank. */
    public void replace(int rank) {
        registry.remove(rank);
    }

    /** Whether all ranks have met here. */
    public boolean hasStarted() {
        return registry.hasStarted();
    }

    /** Whether the ranks have come through {@code Reprise.runElastic}. */
    public boolean isElastic() {
        return registry.isElastic();
    }

    /** Whether the job runs without the process of that rank: it has not been let in yet, or was given up on. */
    public boolean isOutside(int rank) {
        return registry.isOutside(rank);
    }

    /** Lets the answers that are under way finish, since rank 0 may have had its own first. */
    @Override
    public void close() {
        if (closeBy == null) {
            closeBy = Deadline.after(FAREWELL_LIMIT);
            selector.wakeup();
        }
        Uninterruptibles.joinUninterruptibly(thread);
    }

    private void serve() {
        Acceptor.Host host = new Admission();
        try {
            while (isNeeded()) {
                acceptor.poll(System.nanoTime(), handshake, host);
                visitors.removeIf(this::isThrough);
                boolean busy = !lobby.serve();
                if (closeBy != null) {
                    // After the visitors' turn, since one of them may show a better cause. A rank that is early for
                    // a second join will find rank 0's next server.
                    registry.fail(
                            registry.hasStarted()
                                    ? Outcome.NOT_NOW
                                    : Outcome.late("the rendezvous was closed before all ranks had joined"));
                }
                busy |= acceptor.strangers() > 0 || !visitors.stream().allMatch(Visitor::isWaiting);
                if (isNeeded()) {
                    acceptor.registerWith(selector);
                    selector.select(_ -> {}, (busy ? BUSY_PAUSE : IDLE_PAUSE).toMillis());
                }
            }
        } catch (IOException | RuntimeException e) {
            Log.get().log(System.Logger.Level.ERROR, "the rendezvous cannot go on", e);
        } finally {
            Sockets.close(selector);
            acceptor.close();
            lobby.close();
            visitors.forEach(visitor -> visitor.stream.close());
        }
    }

    /** A fault in TLS can fail rank 0 before the others have started, and they should hear of it. */
    private boolean isNeeded() {
        Deadline deadline = closeBy;
        return deadline == null
                || (!deadline.hasPassed()
                        && (!visitors.isEmpty() || (failedOverTls && ranksSeen.size() < registry.size())));
    }

    private boolean isThrough(Visitor visitor) {
        try {
            if (!visitor.advance()) {
                return visitor.inLobby;
            }
        } catch (SSLException e) {
            failOverTls("rank " + visitor.rank + " cannot join: " + e.getMessage());
        } catch (IOException | IllegalArgumentException e) {
            Log.get()
                    .log(
                            // A leader or a newcomer may well change its mind, and fails nobody by that.
                            visitor.rank >= Hello.LEADER ? System.Logger.Level.DEBUG : System.Logger.Level.WARNING,
                            "the rendezvous dropped rank {0}: {1}",
                            visitor.rank,
                            e.getMessage());
        }
        visitor.stream.close();
        return true;
    }

    private void failOverTls(String message) {
        failedOverTls = true;
        registry.fail(Outcome.mismatch(message));
    }

    private final class Admission implements Acceptor.Host {
        @Override
        public Handshake.Verdict judge(int rank) {
            return visitors.size() < registry.size() + MOST_STRANGERS
                    ? Handshake.Verdict.ACCEPTED
                    : Handshake.Verdict.REFUSED;
        }

        @Override
        public void onAccepted(int rank, Duplex channel) {
            ranksSeen.add(rank);
            visitors.add(new Visitor(rank, new MessageStream(channel)));
        }

        @Override
        public void onMismatched(int rank, Encryption.Mode its) {
            ranksSeen.add(rank);
            failOverTls(encryption.mode().mismatch(rank, its));
        }
    }

    /**
     * A process that has proved the token. It sends its {@link Hello} and its bytes, and is sent an {@link Outcome}.
     */
    private final class Visitor {
        final int rank;
        final MessageStream stream;
        boolean inLobby;
        private Deadline deadline = Deadline.after(SILENCE_LIMIT);
        private @Nullable Hello hello;
        private byte @Nullable [] part;
        private @Nullable CompletableFuture<Outcome> gathering;
        private boolean answered;

        Visitor(int rank, MessageStream stream) {
            this.rank = rank;
            this.stream = stream;
        }

        boolean isWaiting() {
            return gathering != null && !gathering.isDone();
        }

        /** Returns whether it has its answer. */
        boolean advance() throws IOException {
            if (gathering == null) {
                listen();
            }
            if (gathering != null && !answered) {
                if (deadline.hasPassed()) {
                    registry.expire(gathering);
                }
                if (gathering.isDone()) {
                    answered = true;
                    deadline = Deadline.after(SILENCE_LIMIT);
                    stream.send(gathering.join().bytes());
                }
            } else if (deadline.hasPassed()) {
                throw new SocketTimeoutException("it was silent for " + SILENCE_LIMIT.toSeconds() + " s");
            }
            return answered && stream.flush();
        }

        private void listen() throws IOException {
            if (hello == null) {
                byte[] bytes = stream.receive(Hello.MOST_BYTES);
                hello = bytes == null ? null : Hello.from(bytes);
            }
            if (hello != null && part == null) {
                part = stream.receive(MOST_BYTES_OF_A_RANK);
            }
            if (hello == null || part == null) {
                return;
            }

            if (hello.isElastic() && hello.rank() >= Hello.LEADER && closeBy == null) {
                stream.registerWith(selector);
                lobby.enter(stream, hello, part);
                inLobby = true;
            } else if (hello.rank() >= Hello.LEADER
                    || registry.isOutside(hello.rank())
                    || lobby.hasLeader()
                    || isEarly(hello)) {
                gathering = CompletableFuture.completedFuture(turnAway(hello));
            } else if (!hello.isElastic() || firstFounding.hasPassed()) {
                gathering = registry.enter(hello, part);
                deadline = Deadline.after(hello.patience());
            }
        }

        /** Whether it has come for the program's next job, of another size, before rank 0 has closed the last. */
        private boolean isEarly(Hello comer) {
            return ofRank && registry.hasStarted() && comer.size() != registry.size();
        }

        /** An elastic rank will come again as a newcomer. Any other may just be early for the next job. */
        private Outcome turnAway(Hello late) {
            return late.isElastic() || !registry.isOutside(late.rank()) ? Outcome.NOT_NOW : Lobby.ALREADY_STARTED;
        }
    }
}

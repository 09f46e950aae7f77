package dev.reprise.internal.bootstrap;

import com.google.common.net.InetAddresses;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.reprise.internal.config.Setting;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/**
 * The server at which ranks meet: each brings its bytes and leaves with everyone's. {@code reprise run} keeps one for
 * its ranks; otherwise rank 0 does. Every connection has a thread, so a stranger can hold up nobody.
 */
public final class RendezvousServer implements AutoCloseable {
    static final int MOST_BYTES_OF_A_RANK = 1 << 20;
    static final Duration SILENCE_LIMIT = Duration.ofSeconds(30);

    private static final System.Logger LOG = System.getLogger("dev.reprise");
    private static final Duration FAREWELL_LIMIT = Duration.ofSeconds(10);
    private static final Duration ACCEPT_PAUSE = Duration.ofMillis(100);
    private static final int BACKLOG = 4096;
    private static final int TOKEN_BYTES = 32;

    private final ServerSocket listener;
    private final int size;
    private final String token;
    private final JoinRegistry registry;
    private final Map<Socket, Thread> visitors = new ConcurrentHashMap<>();
    private final Set<Socket> unproven = ConcurrentHashMap.newKeySet();
    private final Thread acceptor;

    RendezvousServer(InetSocketAddress address, int size, String token) throws IOException {
        this.size = size;
        this.token = token;
        registry = new JoinRegistry(size);
        listener = new ServerSocket(address.getPort(), BACKLOG, address.getAddress());
        acceptor = daemon("reprise-rendezvous").start(this::accept);
    }

    /** Opens a server on an ephemeral port of loopback, with a random token. */
    public static RendezvousServer onLoopback(int size) throws IOException {
        byte[] token = new byte[TOKEN_BYTES];
        new SecureRandom().nextBytes(token);
        return new RendezvousServer(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                size,
                HexFormat.of().formatHex(token));
    }

    void publish(AddressFile file) throws IOException {
        file.write(listener.getLocalPort(), token);
    }

    /** The environment variables that lead a process here as the given rank. */
    public Map<String, String> environment(int rank) {
        String address = InetAddresses.toUriString(listener.getInetAddress()) + ":" + listener.getLocalPort();
        return Map.of(
                Setting.RANK.variable(),
                Integer.toString(rank),
                Setting.SIZE.variable(),
                Integer.toString(size),
                Setting.RENDEZVOUS.variable(),
                Launchers.KEPT_BY_LAUNCHER + address,
                Setting.TOKEN.variable(),
                token);
    }

    /** Tells the ranks that wait, or come later, that a rank's process has ended as described. */
    public void ended(int rank, String how) {
        registry.fail(Outcome.lost(rank, "rank " + rank + " " + how + " before all ranks had joined"));
    }

    /** Lets the answers that are under way finish, since rank 0 may have had its own first. */
    @Override
    public void close() {
        registry.fail(Outcome.late("the rendezvous was closed before all ranks had joined"));
        hangUp(listener);
        Uninterruptibles.joinUninterruptibly(acceptor);
        unproven.forEach(RendezvousServer::hangUp);
        Deadline deadline = Deadline.after(FAREWELL_LIMIT);
        visitors.values().forEach(thread -> Uninterruptibles.joinUninterruptibly(thread, deadline.left()));
        visitors.keySet().forEach(RendezvousServer::hangUp);
    }

    private Thread.Builder daemon(String name) {
        return Thread.ofPlatform().daemon().name(name).uncaughtExceptionHandler((_, escaped) -> {
            LOG.log(Level.ERROR, "the rendezvous cannot go on", escaped);
            registry.fail(Outcome.late("the rendezvous failed: " + escaped));
        });
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                Socket socket = listener.accept();
                Thread thread = daemon("reprise-rendezvous-visitor").unstarted(() -> serve(socket));
                unproven.add(socket);
                visitors.put(socket, thread);
                thread.start();
            } catch (IOException e) {
                if (!listener.isClosed()) {
                    LOG.log(Level.WARNING, "the rendezvous cannot accept a connection: {0}", e.getMessage());
                    LockSupport.parkNanos(ACCEPT_PAUSE.toNanos());
                }
            }
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            socket.setSoTimeout((int) SILENCE_LIMIT.toMillis());
            EncryptedSocket rank = new EncryptedSocket(socket, EncryptedSocket.Side.SERVER, token);
            Hello hello = Hello.from(rank.receive(Hello.MOST_BYTES));
            unproven.remove(socket);
            rank.send(new byte[0]); // Proves the token in turn, before the rank parts with its bytes.
            rank.send(await(registry.enter(hello, rank.receive(MOST_BYTES_OF_A_RANK)), hello.patience())
                    .bytes());
        } catch (IOException | IllegalArgumentException e) {
            String why =
                    listener.isClosed() && unproven.contains(socket) ? "it never proved the token" : e.getMessage();
            LOG.log(Level.WARNING, "the rendezvous dropped {0}: {1}", socket.getRemoteSocketAddress(), why);
        } finally {
            unproven.remove(socket);
            visitors.remove(socket);
        }
    }

    private Outcome await(CompletableFuture<Outcome> gathering, Duration patience) {
        try {
            Uninterruptibles.getUninterruptibly(gathering, patience);
        } catch (TimeoutException | ExecutionException e) {
            registry.expire(gathering);
        }
        return gathering.join();
    }

    private static void hangUp(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            LOG.log(Level.WARNING, "the rendezvous cannot close " + socket, e);
        }
    }
}

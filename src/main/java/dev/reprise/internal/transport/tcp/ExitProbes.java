package dev.reprise.internal.transport.tcp;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.reprise.internal.transport.Liveness;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Finds out whether peers have exited. A rank listens for as long as it lives, so a dial that is refused shows that.
 */
final class ExitProbes {
    private static final int PATIENCE_MILLIS = 2000;

    /** A process that is being killed may lose its connections a moment before its port. */
    private static final int ATTEMPTS = 3;

    private static final Duration PAUSE = Duration.ofMillis(100);

    private final Map<Integer, CompletableFuture<Liveness>> byPeer = new HashMap<>();

    /** Never blocks: the first call for a peer dials in a thread of its own. */
    Liveness of(int peer, InetSocketAddress address) {
        Executor ownThread = Thread.ofVirtual().name("reprise-exit-probe")::start;
        return byPeer.computeIfAbsent(peer, _ -> CompletableFuture.supplyAsync(() -> probe(address), ownThread))
                .getNow(Liveness.BEING_CHECKED);
    }

    private static Liveness probe(InetSocketAddress address) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            try (Socket socket = new Socket(Proxy.NO_PROXY)) {
                socket.connect(address, PATIENCE_MILLIS);
            } catch (ConnectException refused) {
                return Liveness.EXITED;
            } catch (IOException noAnswer) {
                return Liveness.UNKNOWN;
            }
            Uninterruptibles.sleepUninterruptibly(PAUSE);
        }
        return Liveness.UNKNOWN;
    }
}

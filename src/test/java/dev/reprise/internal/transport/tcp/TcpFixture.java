package dev.reprise.internal.transport.tcp;

import dev.reprise.api.Settings;
import dev.reprise.internal.net.Sockets;
import dev.reprise.internal.transport.Cluster;
import dev.reprise.internal.transport.MessageHandler;
import dev.reprise.internal.transport.Route;
import dev.reprise.internal.transport.TransportContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** A cluster on tcp alone, with its control messages, losses and log kept for the test. */
@Timeout(120)
abstract class TcpFixture {
    record Control(int from, int to, byte[] message) {}

    record Loss(int rank, int peer, boolean established, String why) {}

    final List<Control> controls = new CopyOnWriteArrayList<>();
    final List<Loss> losses = new CopyOnWriteArrayList<>();
    final List<String> log = new CopyOnWriteArrayList<>();
    Cluster cluster;

    private final List<TcpTransport> transports = new ArrayList<>();
    private final Logger logger = Logger.getLogger("dev.reprise");
    private final Handler handler = new Handler() {
        @Override
        public void publish(LogRecord record) {
            log.add(record.getMessage());
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };

    /** Settings are names and values in turn. */
    void open(int ranks, String... settings) {
        Settings all = Settings.defaults();
        for (int i = 0; i < settings.length; i += 2) {
            all = all.with(settings[i], settings[i + 1]);
        }
        logger.addHandler(handler);
        logger.setUseParentHandlers(false);
        cluster = new Cluster(ranks, all, context -> {
            transports.add(new TcpTransport(new TransportContext(
                    context.rank(), ranks, context.config(), context.address(), context.pool(), new Notes(context))));
            return List.of(transports.getLast());
        });
    }

    @AfterEach
    void closeCluster() {
        try {
            cluster.close();
        } finally {
            logger.removeHandler(handler);
            logger.setUseParentHandlers(true);
        }
    }

    TcpTransport tcp(int rank) {
        return transports.get(rank);
    }

    void send(int from, int to, byte[] message) {
        cluster.offer(() -> Route.trySend(tcp(from).link(to), message));
    }

    /** Proves that one rank reaches another, and leaves them connected. */
    void greet(int from, int to) {
        int before = controls.size();
        send(from, to, new byte[] {1});
        cluster.pollUntil("rank " + from + " reaches rank " + to, () -> controls.size() > before);
        controls.removeLast();
    }

    /** Writes a few bytes into an idle connection, past its encoder. */
    void inject(int from, int to, byte[] bytes) {
        try {
            Sockets.send(tcp(from).find(to).channel(), bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private final class Notes implements MessageHandler {
        private final TransportContext context;

        Notes(TransportContext context) {
            this.context = context;
        }

        @Override
        public void onMessage(int peer, long address, int length) {
            controls.add(new Control(peer, context.rank(), Route.read(address, length)));
            context.handler().onMessage(peer, address, length);
        }

        @Override
        public void onLost(int peer, boolean established, String why) {
            losses.add(new Loss(context.rank(), peer, established, why));
        }
    }
}

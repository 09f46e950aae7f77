package dev.reprise.internal.transport.tcp;

import com.google.common.collect.ObjectArrays;
import dev.reprise.internal.net.Sockets;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The connections that have a channel, and which of them are worth reading. */
final class ConnectionSet {
    /** A read that finds nothing costs about as much as a select, and one that finds something saves the select. */
    private static final int MOST_READ_DIRECTLY = 4;

    /** Copied on write, since {@link #beat} holds no lock, and a reader may remove its own connection. */
    private volatile Connection[] all = new Connection[0];

    private final ArrayDeque<Connection> ready = new ArrayDeque<>();

    @SuppressWarnings("UnnecessaryLambda") // Made once, so that a poll allocates nothing.
    private final Consumer<SelectionKey> noteReady = key -> ready.add((Connection) key.attachment());

    private @Nullable Selector selector;

    /** Not to be changed. */
    Connection[] all() {
        return all;
    }

    void add(Connection connection) throws IOException {
        all = ObjectArrays.concat(all, connection);
        ready.clear();
        Arrays.stream(all).filter(Connection::hasBufferedInput).forEach(ready::add);
        if (selector != null) {
            watch(connection, selector);
        } else if (all.length > MOST_READ_DIRECTLY) {
            Selector opened = Selector.open();
            selector = opened;
            for (Connection each : all) {
                watch(each, opened);
            }
        }
    }

    /** Forgets a connection whose channel has been closed. */
    void remove(Connection connection) {
        all = Arrays.stream(all).filter(each -> each != connection).toArray(Connection[]::new);
        ready.removeIf(connection::equals);
        if (selector != null) {
            // The JDK keeps a registered channel's descriptor until the next select.
            select(selector, key -> {});
        }
    }

    /** Offers each connection that may have input to the reader, and adds up its answers. */
    int read(ToIntFunction<Connection> reader) {
        Connection[] connections = all;
        int work = 0;
        if (selector == null || connections.length <= MOST_READ_DIRECTLY) {
            for (Connection connection : connections) {
                work += reader.applyAsInt(connection);
            }
            return work;
        }
        select(selector, noteReady);
        for (int left = ready.size(); left > 0 && !ready.isEmpty(); left--) {
            Connection connection = ready.remove();
            work += reader.applyAsInt(connection);
            // The selector knows nothing of what TLS has read ahead.
            if (connection.hasBufferedInput() && connection.channel().isOpen() && !ready.contains(connection)) {
                ready.add(connection);
            }
        }
        return work;
    }

    void beat() {
        for (Connection connection : all) {
            connection.sendQueue().writer().beat();
        }
    }

    void close() {
        if (selector != null) {
            Sockets.close(selector);
            selector = null;
        }
    }

    private static void watch(Connection connection, Selector selector) throws IOException {
        connection.channel().register(selector, SelectionKey.OP_READ, connection);
    }

    private static void select(Selector selector, Consumer<SelectionKey> action) {
        try {
            selector.selectNow(action);
        } catch (IOException e) {
            throw new UncheckedIOException("tcp cannot poll its connections", e);
        }
    }
}

package dev.reprise.internal.transport.tcp;

import dev.reprise.api.RepriseException;
import dev.reprise.internal.net.Acceptor;
import dev.reprise.internal.net.Sockets;
import dev.reprise.internal.progress.EventSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Waits until a peer dials, or a connection can be read or written again. The channels are in its selector only while
 * it is armed, since that makes the kernel do more for each packet.
 */
final class SocketEvents implements EventSource {
    /** An idle rank arms again after each heartbeat, so the channels stay registered for this long. */
    private static final long KEEP_NANOS = 1_000_000;

    private final ConnectionSet connections;
    private final Acceptor acceptor;
    private final Selector selector;
    private final AtomicBoolean interrupted = new AtomicBoolean();
    private volatile boolean armed;
    private volatile @Nullable Thread keeper;

    SocketEvents(ConnectionSet connections, Acceptor acceptor) {
        this.connections = connections;
        this.acceptor = acceptor;
        try {
            selector = Selector.open();
        } catch (IOException e) {
            throw new RepriseException("tcp cannot open a selector: " + Sockets.describe(e), e);
        }
    }

    /** A selector sees what came before it began, so no later poll is needed, and this always returns false. */
    @Override
    public boolean arm() {
        boolean changed = !armed;
        for (Connection connection : connections.all()) {
            boolean stalled = connection.sendQueue().writer().isStalled();
            changed |= stalled != connection.stalled;
            connection.stalled = stalled;
        }
        if (changed) {
            armed = true;
            LockSupport.unpark(keeper);
            selector.wakeup();
        }
        return false;
    }

    /** A caller that has filled a socket may go away while the sleepers wait for input alone. Called under the lock. */
    void noteWritten(Connection connection) {
        if (armed && !connection.stalled && connection.sendQueue().writer().isStalled()) {
            connection.stalled = true;
            selector.wakeup();
        }
    }

    @Override
    public void awaitEvent() {
        keeper = Thread.currentThread();
        if (!armed) {
            LockSupport.parkNanos(KEEP_NANOS);
        }
        keeper = null;
        try {
            int ready = 0;
            while (ready == 0 && !interrupted.getAndSet(false)) {
                if (armed) {
                    register();
                    ready = selector.select(_ -> {});
                } else if (selector.keys().isEmpty()) {
                    selector.select(_ -> {});
                } else {
                    selector.keys().forEach(SelectionKey::cancel);
                    selector.selectNow(_ -> {}); // It may swallow a wakeup, so the flags are read after it.
                }
            }
            armed = false;
        } catch (IOException e) {
            throw new UncheckedIOException("tcp cannot wait for its connections", e);
        }
    }

    private void register() throws ClosedChannelException {
        acceptor.registerWith(selector);
        for (Connection connection : connections.all()) {
            int operations = SelectionKey.OP_READ | (connection.stalled ? SelectionKey.OP_WRITE : 0);
            try {
                connection.channel().register(selector, operations);
            } catch (ClosedChannelException | CancelledKeyException severed) {
                interrupt();
            }
        }
    }

    /** Also for when the connections change: a closed channel keeps its descriptor until it has left the selector. */
    @Override
    public void interrupt() {
        interrupted.set(true);
        LockSupport.unpark(keeper);

        if (selector.isOpen()) {
            selector.wakeup();
        }
    }

    void close() {
        Sockets.close(selector);
    }

    @Override
    public String toString() {
        return "tcp";
    }
}

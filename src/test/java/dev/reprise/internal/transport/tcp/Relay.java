package dev.reprise.internal.transport.tcp;

import dev.reprise.internal.engine.Transports;
import dev.reprise.internal.net.Sockets;
import dev.reprise.internal.transport.ControlTransport;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.internal.wire.WireWriter;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** Stands between the ranks of a job on tcp. It keeps what they say, and can flip a bit or break connections. */
final class Relay implements AutoCloseable {
    private static final int HANDSHAKE_BYTES = 50_000;

    private final ByteArrayOutputStream seen = new ByteArrayOutputStream();
    private final Set<Closeable> sockets = ConcurrentHashMap.newKeySet();
    private long flipIn = -1;
    private LongSupplier lives = () -> Long.MAX_VALUE;
    private boolean recording = true;
    private int resets;
    private volatile int generation;

    /** A rank's transports, whose address is one of this relay's. */
    Transports open(TransportContext context) {
        TcpTransport tcp = new TcpTransport(context);
        byte[] address = listenFor(ConnectionManager.parse(tcp.address()));
        ControlTransport hidden = (ControlTransport) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ControlTransport.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "address" -> address;
                    case "equals" -> proxy == arguments[0];
                    default -> method.invoke(tcp, arguments);
                });
        return new Transports(List.of(hidden), List.of(hidden));
    }

    synchronized String seen() {
        return seen.toString(StandardCharsets.ISO_8859_1);
    }

    /** Counts only connections that have carried data, since one that lost to a crossing dial is never read. */
    synchronized void flipAfter(long bytes) {
        flipIn = bytes;
        recording = false;
    }

    /** Resets each new connection once it has carried so many bytes, both ways together. It then keeps none. */
    synchronized void resetAfter(LongSupplier bytes) {
        lives = bytes;
        recording = false;
    }

    synchronized int resets() {
        return resets;
    }

    /** As a NAT that has lost its table: nothing passes on the present connections, and neither end is told. */
    synchronized void forgetConnections() {
        generation++;
    }

    @Override
    public void close() {
        sockets.forEach(Sockets::close);
    }

    private byte[] listenFor(InetSocketAddress rank) {
        try {
            ServerSocket listener = new ServerSocket(0, 8, rank.getAddress());
            sockets.add(listener);
            inBackground(listener, () -> {
                while (true) {
                    Socket near = listener.accept();
                    try {
                        new Wire(near, new Socket(rank.getAddress(), rank.getPort())).start();
                    } catch (IOException rankHasGone) {
                        near.close();
                        throw rankHasGone;
                    }
                }
            });
            return new WireWriter()
                    .putBytes(rank.getAddress().getAddress())
                    .putInt(listener.getLocalPort())
                    .toBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** One connection. */
    private final class Wire implements Closeable {
        private final Socket near;
        private final Socket far;
        private final int born = generation;
        private long life;

        Wire(Socket near, Socket far) {
            this.near = near;
            this.far = far;
            synchronized (Relay.this) {
                life = lives.getAsLong();
            }
        }

        void start() throws IOException {
            sockets.add(this);
            for (Socket socket : List.of(near, far)) {
                socket.setTcpNoDelay(true);
                socket.setSoLinger(true, 0);
            }
            inBackground(this, () -> copy(near, far));
            inBackground(this, () -> copy(far, near));
        }

        private Void copy(Socket from, Socket to) throws IOException {
            byte[] buffer = new byte[1 << 16];
            long carried = 0;
            try {
                for (int count; (count = from.getInputStream().read(buffer)) >= 0 && born == generation; ) {
                    note(buffer, count, carried > HANDSHAKE_BYTES);
                    carried += count;
                    int passed = spend(count);
                    to.getOutputStream().write(buffer, 0, passed);
                    if (passed < count) {
                        close();
                    }
                }
                if (born == generation) {
                    to.shutdownOutput();
                }
            } catch (IOException broken) {
                if (born == generation) {
                    throw broken;
                }
            }
            return null;
        }

        /** Returns how many of the bytes pass before the reset. */
        private int spend(int count) {
            synchronized (Relay.this) {
                int passed = Math.clamp(life, 0, count);
                resets += life >= 0 && life < count ? 1 : 0;
                life -= count;
                return passed;
            }
        }

        @Override
        public void close() {
            sockets.remove(this);
            Sockets.close(near);
            Sockets.close(far);
        }
    }

    private synchronized void note(byte[] buffer, int count, boolean inUse) {
        if (inUse) {
            if (flipIn >= 0 && flipIn < count) {
                buffer[(int) flipIn] ^= 4;
            }
            flipIn -= count;
        }
        if (recording) {
            seen.write(buffer, 0, count);
        }
    }

    /** A break is passed on, as a router would. */
    private static void inBackground(Closeable brokenWith, Callable<Void> work) {
        Thread.ofPlatform().daemon().start(() -> {
            try {
                work.call();
            } catch (Exception broken) {
                Sockets.close(brokenWith);
            }
        });
    }
}

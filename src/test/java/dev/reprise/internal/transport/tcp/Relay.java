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
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;

/** Stands between the ranks of a job on tcp. It keeps what they say, and can flip one bit of it. */
final class Relay implements AutoCloseable {
    private final ByteArrayOutputStream seen = new ByteArrayOutputStream();
    private final List<Closeable> sockets = new CopyOnWriteArrayList<>();
    private long flipAt = Long.MAX_VALUE;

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

    synchronized void flipAfter(long bytes) {
        flipAt = seen.size() + bytes;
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
                    Socket far = new Socket(rank.getAddress(), rank.getPort());
                    sockets.addAll(List.of(near, far));
                    inBackground(far, () -> copy(near, far));
                    inBackground(near, () -> copy(far, near));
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

    private Void copy(Socket from, Socket to) throws IOException {
        to.setTcpNoDelay(true);
        byte[] buffer = new byte[1 << 16];
        for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
            note(buffer, count);
            to.getOutputStream().write(buffer, 0, count);
        }
        to.shutdownOutput();
        return null;
    }

    private synchronized void note(byte[] buffer, int count) {
        if (flipAt >= seen.size() && flipAt - seen.size() < count) {
            buffer[(int) (flipAt - seen.size())] ^= 4;
        }
        seen.write(buffer, 0, count);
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

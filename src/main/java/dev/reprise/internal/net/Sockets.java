package dev.reprise.internal.net;

import com.google.common.net.InetAddresses;
import com.google.common.primitives.Ints;
import dev.reprise.internal.wire.Log;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Objects;

/**
 * What every channel here needs. Each is nonblocking before its first use, which also makes it safe from interrupts:
 * the JDK closes a channel on an interrupt only around a blocking operation.
 */
public final class Sockets {

    private Sockets() {}

    static ProtocolFamily family(InetAddress address) {
        return address instanceof Inet6Address ? StandardProtocolFamily.INET6 : StandardProtocolFamily.INET;
    }

    static void configure(SocketChannel channel) throws IOException {
        channel.configureBlocking(false);
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    }

    /**
     * Bounds what the kernel takes ahead of the wire, unless {@code bytes} is 0. A signal has to wait behind all of
     * that, and a long queue leaves the cache before it is sent.
     */
    public static void limitSendBuffer(SocketChannel channel, long bytes) throws IOException {
        if (bytes > 0) {
            channel.setOption(StandardSocketOptions.SO_SNDBUF, Ints.saturatedCast(bytes));
        }
    }

    /** Reads what has come of a handshake message and not a byte beyond it. Returns whether it is whole. */
    static boolean receive(SocketChannel channel, ByteBuffer message) throws IOException {
        if (channel.read(message) < 0) {
            throw new EOFException("it closed the connection during the handshake");
        }
        return !message.hasRemaining();
    }

    /** Writes a handshake message, for which a new socket always has room. */
    public static void send(SocketChannel channel, byte[] message) throws IOException {
        if (channel.write(ByteBuffer.wrap(message)) < message.length) {
            throw new IOException("a new socket took less than " + message.length + " bytes");
        }
    }

    public static void close(Closeable resource) {
        try {
            resource.close();
        } catch (IOException e) {
            Log.get().log(System.Logger.Level.WARNING, "could not close " + resource, e);
        }
    }

    /** Closes with a reset, so that the other end does not take it for the end of this process. */
    public static void reset(SocketChannel channel) {
        try {
            channel.setOption(StandardSocketOptions.SO_LINGER, 0);
        } catch (IOException e) {
            // macOS refuses options on a socket that has been reset already.
            Log.get().log(System.Logger.Level.DEBUG, "could not reset " + channel, e);
        }
        close(channel);
    }

    public static String describe(InetSocketAddress address) {
        return InetAddresses.toUriString(address.getAddress()) + ":" + address.getPort();
    }

    public static String describe(IOException e) {
        return Objects.requireNonNullElse(e.getMessage(), e.getClass().getSimpleName());
    }

    /** Whether the other end is on this host, so that there is no wire between them. */
    public static boolean isLocal(SocketChannel channel) {
        InetAddress remote = channel.socket().getInetAddress();
        return remote.isLoopbackAddress() || remote.equals(channel.socket().getLocalAddress());
    }
}

package dev.reprise.internal.net;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.reprise.internal.memory.Libc;
import dev.reprise.internal.memory.Platform;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The number by which Linux knows a connected channel, for as long as that is open. */
public record SocketDescriptor(int number) {
    private static final int AF_INET = 2;
    private static final int AF_INET6 = 10;
    private static final int SOCKADDR_BYTES = 28;
    private static final int IPPROTO_TCP = 6;
    private static final int TCP_INFO = 11;
    private static final int TCPI_MIN_RTT = 148;

    /**
     * The JDK does not tell it, so this looks for the descriptor with the channel's two addresses. There is none on
     * another system, without native access or {@code /proc}, or after a reset.
     */
    public static Optional<SocketDescriptor> of(SocketChannel channel) throws IOException {
        if (!Platform.LINUX || !Platform.NATIVE_ACCESS) {
            return Optional.empty();
        }
        String[] open = Objects.requireNonNullElse(new File("/proc/self/fd").list(), new String[0]);
        // A new socket is usually the last.
        for (int i = open.length - 1; i >= 0; i--) {
            SocketDescriptor each = new SocketDescriptor(Integer.parseInt(open[i]));
            if (channel.getRemoteAddress().equals(each.address("getpeername"))
                    && channel.getLocalAddress().equals(each.address("getsockname"))) {
                return Optional.of(each);
            }
        }
        return Optional.empty();
    }

    /** The quickest that the kernel has seen so far; more than an hour if it does not say. */
    public long leastRoundTripMicros() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment info = arena.allocate(TCPI_MIN_RTT + Integer.BYTES, Long.BYTES);
            MemorySegment length = arena.allocateFrom(JAVA_INT, (int) info.byteSize());
            boolean known = Libc.succeeds("getsockopt", number, IPPROTO_TCP, TCP_INFO, info.address(), length.address())
                    && info.get(JAVA_INT, TCPI_MIN_RTT) != 0;
            return Integer.toUnsignedLong(known ? info.get(JAVA_INT, TCPI_MIN_RTT) : -1);
        }
    }

    /** Null unless this is a socket with such an address. */
    private @Nullable InetSocketAddress address(String call) throws UnknownHostException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocate(SOCKADDR_BYTES, Long.BYTES);
            MemorySegment length = arena.allocateFrom(JAVA_INT, SOCKADDR_BYTES);
            if (!Libc.succeeds(call, number, name.address(), length.address())) {
                return null;
            }
            ByteBuffer fields = name.asByteBuffer();
            int port = fields.getChar(2);
            int family = fields.order(ByteOrder.nativeOrder()).getChar(0);
            if (family != AF_INET && family != AF_INET6) {
                return null;
            }
            byte[] host = new byte[family == AF_INET ? 4 : 16];
            fields.get(family == AF_INET ? 4 : 8, host);
            return new InetSocketAddress(InetAddress.getByAddress(host), port);
        }
    }
}

package dev.reprise.internal.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.reprise.internal.memory.Libc;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
@Timeout(30)
class SocketDescriptorTest {
    @ParameterizedTest
    @CsvSource({"127.0.0.1, INET", "127.0.0.1, INET6", "::1, INET6"})
    void eachEndOfSeveralConnectionsIsToldFromTheOthers(String host, StandardProtocolFamily family) throws IOException {
        assumeTrue(family == StandardProtocolFamily.INET
                || NetworkInterface.getByInetAddress(InetAddress.ofLiteral("::1")) != null);
        try (ServerSocketChannel listener = ServerSocketChannel.open(family).bind(new InetSocketAddress(host, 0));
                SocketChannel first = SocketChannel.open(listener.getLocalAddress());
                SocketChannel firstAccepted = listener.accept();
                SocketChannel second = SocketChannel.open(listener.getLocalAddress());
                SocketChannel secondAccepted = listener.accept()) {
            assertReaches(first, firstAccepted, 1);
            assertReaches(firstAccepted, first, 2);
            assertReaches(second, secondAccepted, 3);
            assertReaches(secondAccepted, second, 4);
            assertThat(SocketDescriptor.of(first).orElseThrow().leastRoundTripMicros())
                    .isLessThan(30_000_000);
        }
    }

    @Test
    void aConnectionThatWasResetHasNone() throws IOException {
        try (ServerSocketChannel listener = ServerSocketChannel.open().bind(new InetSocketAddress("127.0.0.1", 0));
                SocketChannel channel = SocketChannel.open(listener.getLocalAddress())) {
            listener.accept().setOption(StandardSocketOptions.SO_LINGER, 0).close();

            await().until(() -> SocketDescriptor.of(channel).isEmpty());
        }
    }

    private static void assertReaches(SocketChannel from, SocketChannel to, int mark) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            Libc.send(
                    SocketDescriptor.of(from).orElseThrow().number(),
                    arena.allocate(1).fill((byte) mark));
        }
        ByteBuffer got = ByteBuffer.allocate(1);
        to.read(got);
        assertThat(got.get(0)).isEqualTo((byte) mark);
    }
}

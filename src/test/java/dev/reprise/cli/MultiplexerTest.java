package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MultiplexerTest {
    @Test
    void aStreamThatNobodyReadsHoldsUpItsSenderButNoMessageAndLosesNothing() throws IOException {
        byte[] output = new byte[4 << 20];
        new Random(1).nextBytes(output);
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket near = new Socket(server.getInetAddress(), server.getLocalPort());
                Socket far = server.accept()) {
            Multiplexer agent = over(far);
            Multiplexer launcher = over(near);
            ByteArrayInputStream source = new ByteArrayInputStream(output);
            Thread sender = agent.sendAll(source, 1);
            await().until(() -> sender.getState() == Thread.State.WAITING);
            List<String> message = List.of("exit", "", "größe".repeat(20_000));
            agent.send(message);

            assertThat(launcher.receive()).isEqualTo(message);
            assertThat(source.available()).isGreaterThan(3 << 20);
            assertThat(launcher.input(1).readAllBytes()).isEqualTo(output);

            far.shutdownOutput();
            assertThatIOException().isThrownBy(launcher::receive);
            assertThat(launcher.input(2).read()).isEqualTo(-1);
        }
    }

    @Test
    void aSocketThatCannotBeOpenedEndsItsOwnStreamAndNothingElse() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket near = new Socket(server.getInetAddress(), server.getLocalPort());
                Socket far = server.accept()) {
            Multiplexer agent = over(far);
            Multiplexer launcher = over(near);
            agent.sendAll(new ByteArrayInputStream(new byte[1 << 20]), -1);
            launcher.bridge(
                    () -> {
                        throw new IOException("too many open files");
                    },
                    -1);
            agent.send(List.of("exit"));

            assertThat(agent.input(-1).read()).isEqualTo(-1);
            assertThat(launcher.receive()).containsExactly("exit");
        }
    }

    private static Multiplexer over(Socket socket) throws IOException {
        return new Multiplexer(socket.getInputStream(), socket.getOutputStream(), Duration.ofMinutes(1));
    }
}

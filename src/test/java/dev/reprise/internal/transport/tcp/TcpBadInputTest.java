package dev.reprise.internal.transport.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import dev.reprise.internal.net.Encryption;
import dev.reprise.internal.net.Handshake;
import dev.reprise.internal.net.Sockets;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever comes to a rank's port, that connection is closed and logged, and the job goes on. */
class TcpBadInputTest extends TcpFixture {
    private final List<SocketChannel> strays = new ArrayList<>();

    @AfterEach
    void theJobGoesOn() {
        greet(0, 1);
        greet(1, 0);
        assertThat(losses).allMatch(loss -> loss.rank() == 2 || loss.peer() == 2);
        strays.forEach(Sockets::close);
    }

    @Test
    void aStrayClientIsTurnedAwayAtItsFirstBytes() throws IOException {
        open(2);
        SocketChannel stray = stray();

        Sockets.send(stray, "GET /".getBytes(StandardCharsets.US_ASCII));

        assertTurnedAway(stray, "does not speak this version");
    }

    @Test
    void aWrongTokenGetsNoProofAndItsFramesAreNotRead() throws IOException {
        open(2);
        SocketChannel stray = stray();
        byte[] claim = new Handshake(1, 2, new byte[] {1}, Encryption.none()).claim(challengeOf(stray), 0, true);

        Sockets.send(stray, Bytes.concat(claim, words(Frames.header(Frames.MESSAGE, 0, 0))));

        assertThat(assertTurnedAway(stray, "does not have the job's token")).isZero();
        assertThat(controls).isEmpty();
    }

    @Test
    void aProofIsGoodForOneChallengeAndOnePairOfRanks() throws ProtocolException {
        open(2);
        byte[] secret = {1};
        Handshake acceptor = new Handshake(0, 3, secret, Encryption.none());
        Handshake dialler = new Handshake(1, 3, secret, Encryption.none());
        byte[] challenge = acceptor.challenge(true);
        byte[] claim = dialler.claim(challenge, 0, true);
        byte[] forged = new Handshake(0, 3, new byte[] {2}, Encryption.none())
                .answer(challenge, claim, Handshake.Verdict.ACCEPTED);

        assertThat(acceptor.checkClaim(challenge, claim)).isOne();
        assertThatThrownBy(() -> acceptor.checkClaim(acceptor.challenge(true), claim))
                .hasMessageContaining("token");
        assertThatThrownBy(() -> new Handshake(2, 3, secret, Encryption.none()).checkClaim(challenge, claim))
                .hasMessageContaining("wants rank 0, but this is rank 2");
        byte[] askingForTls = claim.clone();
        askingForTls[8] ^= 1;
        assertThatThrownBy(() -> acceptor.checkClaim(challenge, askingForTls)).hasMessageContaining("token");
        assertThatThrownBy(() -> dialler.checkAnswer(challenge, claim, forged)).hasMessageContaining("token");
    }

    @Test
    void aRankWithAnotherTokenIsToldWhyItCannotConnect() {
        open(3);
        tcp(2).connect(List.of(tcp(0).address(), tcp(1).address(), tcp(2).address()), new byte[] {1});

        send(2, 0, new byte[1]);
        cluster.pollUntil("the dial fails", () -> !losses.isEmpty());

        assertThat(losses).singleElement().matches(loss -> loss.why().contains("its token may differ"));
        assertThat(controls).isEmpty();
    }

    @Test
    void aSilentConnectionIsClosedInTime() throws IOException {
        open(2, "heartbeat.timeout", "200ms");

        assertTurnedAway(stray(), "did not prove the token within 200 ms");
    }

    @Test
    void aTruncatedClaimIsLogged() throws IOException {
        open(2);
        SocketChannel stray = stray();
        Sockets.send(stray, Arrays.copyOf(challengeOf(stray), 20));

        stray.shutdownOutput();

        assertTurnedAway(stray, "closed the connection during the handshake");
    }

    @Test
    void aCrowdOfSilentConnectionsIsBoundedAndKeepsNoRankOut() throws IOException {
        open(2);
        for (int i = 0; i < ConnectionManager.MOST_STRANGERS + 10; i++) {
            stray();
        }

        send(1, 0, new byte[1]);
        cluster.pollUntil("rank 1 gets through", () -> {
            assertThat(cluster.rank(0).counter("tcp.unauthenticated"))
                    .isLessThanOrEqualTo(ConnectionManager.MOST_STRANGERS);
            return !controls.isEmpty();
        });

        assertThat(cluster.rank(0).counter("tcp.rejected")).isGreaterThanOrEqualTo(10);
    }

    static Stream<Arguments> badFrames() {
        return Stream.of(
                Arguments.of("with length 4294967295", words(Frames.header(Frames.PUT, 0, -1))),
                Arguments.of("and the limit is 65664", words(Frames.header(Frames.MESSAGE, 0, 1 << 30))),
                Arguments.of("unknown type 77", words(77)),
                Arguments.of("never registered", words(Frames.header(Frames.GET, 0, 8), 1L << 40, 0)),
                Arguments.of("a reply to no get", words(Frames.header(Frames.REPLY, 0, 8), 0)),
                Arguments.of("a frame that was not sent", words(Frames.header(Frames.ACK, 0, 1), 0)),
                Arguments.of("has read 1000 bytes", words(Frames.header(Frames.ACK, 0, 0), 1000)));
    }

    @ParameterizedTest
    @MethodSource("badFrames")
    void aBadFrameFromAPeerEndsThatConnectionAlone(String complaint, byte[] frame) {
        open(3);
        greet(0, 1);
        greet(2, 0);

        inject(2, 0, frame);
        cluster.pollUntil("both ends notice", () -> losses.size() == 2);

        assertThat(losses.getFirst())
                .matches(loss -> loss.rank() == 0 && loss.why().contains(complaint));
        assertThat(log).singleElement().asString().contains("rank 0 closed the connection to rank 2", complaint);
    }

    private static byte[] words(long... words) {
        ByteBuffer bytes = ByteBuffer.allocate(words.length * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asLongBuffer().put(words);
        return bytes.array();
    }

    /** A client of rank 0's port. */
    private SocketChannel stray() throws IOException {
        SocketChannel stray = SocketChannel.open(ConnectionManager.parse(tcp(0).address()));
        strays.add(stray);
        stray.configureBlocking(false);
        return stray;
    }

    private byte[] challengeOf(SocketChannel stray) {
        ByteBuffer challenge = ByteBuffer.allocate(Handshake.CHALLENGE_BYTES);
        cluster.pollUntil("the challenge", () -> !read(stray, challenge) || !challenge.hasRemaining());
        return challenge.array();
    }

    /** Returns how many more bytes the stray was sent. */
    private int assertTurnedAway(SocketChannel stray, String why) {
        ByteBuffer rest = ByteBuffer.allocate(1000);
        cluster.pollUntil("the stray is turned away", () -> !read(stray, rest));
        assertThat(log).singleElement().asString().contains("rank 0 closed a connection from 127.0.0.1:", why);
        return rest.position();
    }

    /** Returns whether the connection is still open. */
    private static boolean read(SocketChannel channel, ByteBuffer into) {
        try {
            return channel.read(into) >= 0;
        } catch (IOException reset) {
            return false;
        }
    }
}

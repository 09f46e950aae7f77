package dev.reprise.internal.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.net.HostAndPort;
import dev.reprise.api.DeadlineException;
import dev.reprise.api.MismatchException;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.Settings;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.net.Handshake;
import dev.reprise.internal.net.Sockets;
import dev.reprise.spi.Rendezvous;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RendezvousTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final String TOKEN = "0123456789abcdef";
    private static final Logger LOG = Logger.getLogger("dev.reprise");

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<String> logged = new CopyOnWriteArrayList<>();

    @BeforeEach
    void captureTheLog() {
        LOG.setFilter(entry -> !logged.add(new SimpleFormatter().formatMessage(entry)));
    }

    @AfterEach
    void stop() {
        LOG.setFilter(null);
        threads.shutdownNow();
    }

    @Test
    void everyRankGetsEveryRanksBytesEachTimeItJoins() throws Exception {
        try (RendezvousServer server = RendezvousServer.onLoopback(5)) {
            assertAllGather(5, rank -> at(server, rank));
            assertAllGather(5, rank -> at(server, rank));
        }
    }

    @Test
    void rankZeroKeepsTheHubWhenThereIsNoLauncher() throws Exception {
        int port = freePort();
        assertAllGather(4, rank -> plain(rank, 4, port));
    }

    @Test
    void torchrunsNamesLeadToThePortBesideItsOwnStore() throws Exception {
        try (ServerSocket store = storeWithAFreeNeighbour()) {
            assertAllGather(
                    2,
                    rank -> Map.of(
                            "TORCHELASTIC_RUN_ID",
                            "none",
                            "TORCHELASTIC_USE_AGENT_STORE",
                            "True",
                            "RANK",
                            "" + rank,
                            "WORLD_SIZE",
                            "2",
                            "LOCAL_WORLD_SIZE",
                            "1",
                            "MASTER_ADDR",
                            "localhost",
                            "MASTER_PORT",
                            "" + store.getLocalPort(),
                            "REPRISE_TOKEN",
                            TOKEN));
        }
    }

    @Test
    void torchrunOnOneHostNeedsNeitherATokenNorTheNextPort() throws Exception {
        try (ServerSocket otherJob = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertAllGather(
                    2,
                    rank -> Map.of(
                            "TORCHELASTIC_RUN_ID",
                            "none",
                            "TORCHELASTIC_USE_AGENT_STORE",
                            "True",
                            "RANK",
                            "" + rank,
                            "WORLD_SIZE",
                            "2",
                            "LOCAL_WORLD_SIZE",
                            "2",
                            "MASTER_ADDR",
                            "localhost",
                            "MASTER_PORT",
                            "" + (otherJob.getLocalPort() - 1)));
        }
    }

    @ParameterizedTest
    @CsvSource({"MPI_LOCALNRANKS, 2", "PALS_RANKID, 1", "FLUX_JOB_SIZE, 4", "PMI_ID, 1"})
    void oneOfSeveralWithNoWayToMeetIsRefused(String variable, String value) {
        assertThatThrownBy(() -> Launchers.detect(Config.of(Settings.defaults()), Map.of(variable, value)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll(variable, "REPRISE_RENDEZVOUS");
    }

    @Test
    void torchrunsNamesWithoutItsStoreLeadToThePortItself() throws Exception {
        int port = freePort();
        Map<String, String> torch = Map.of(
                "RANK",
                "0",
                "WORLD_SIZE",
                "2",
                "MASTER_ADDR",
                "127.0.0.1",
                "MASTER_PORT",
                "" + port,
                "REPRISE_TOKEN",
                TOKEN);
        assertAllGather(2, rank -> rank == 0 ? torch : plain(1, 2, port));
    }

    @Test
    void straysAreClosedAndLoggedAndTheJobGoesOn() throws Exception {
        try (RendezvousServer server = RendezvousServer.onLoopback(2);
                Socket silent = dial(server);
                Socket browser = dial(server)) {
            browser.getOutputStream()
                    .write("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(StandardCharsets.US_ASCII));

            assertThatThrownBy(join(with(at(server, 1), "REPRISE_TOKEN", "a long but wrong guess"))::get)
                    .hasMessageContaining("the token differs");
            await().untilAsserted(() -> assertThat(String.join("\n", logged))
                    .contains("does not speak this version", "does not have the job's token"));

            assertAllGather(2, rank -> at(server, rank));

            server.close();
            assertThat(silent.getInputStream().readAllBytes()).hasSize(Handshake.CHALLENGE_BYTES);
        }
    }

    @Test
    void anEavesdropperDoesNotSeeTheToken() throws Exception {
        try (RendezvousServer server = RendezvousServer.onLoopback(1);
                ServerSocket tap = new ServerSocket(0, 1, LOOPBACK)) {
            Future<List<String>> rank =
                    join(with(at(server, 0), "REPRISE_RENDEZVOUS", "run@127.0.0.1:" + tap.getLocalPort()));
            try (Socket near = tap.accept();
                    Socket far = dial(server)) {
                Future<String> up = threads.submit(() -> relay(near, far));
                String seen = relay(far, near) + up.get();

                assertThat(rank.get()).containsExactly(part(0));
                assertThat(seen).hasSizeGreaterThan(2 * part(0).length()).doesNotContain(server.token());
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"a, b, on, false", "a, '', on, false", "'', b, on, false", "a, b, off, true", "'', '', on, true"})
    void whatRanksOfDifferentHostsBringIsEncrypted(String first, String second, String encryption, boolean readable)
            throws Exception {
        int port = freePort();
        try (ServerSocket tap = new ServerSocket(0, 1, LOOPBACK)) {
            Future<List<String>> zero =
                    join(with(with(plain(0, 2, port), "REPRISE_HOST", first), "REPRISE_ENCRYPTION", encryption));
            Future<List<String>> one = join(with(
                    with(plain(1, 2, tap.getLocalPort()), "REPRISE_HOST", second), "REPRISE_ENCRYPTION", encryption));
            try (Socket near = tap.accept();
                    Socket far =
                            await().ignoreExceptions().until(() -> new Socket(LOOPBACK, port), Socket::isConnected)) {
                Future<String> up = threads.submit(() -> relay(near, far));
                String seen = relay(far, near) + up.get();

                assertThat(one.get()).isEqualTo(zero.get()).containsExactly(part(0), part(1));
                assertThat(seen.contains("the secret of")).isEqualTo(readable);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"hunter2", "0123456789abcde", "abcabcabcabcabcabcabcabc"})
    void aTokenThatCouldBeGuessedIsRefusedAndNotShown(String token) throws Exception {
        assertThatThrownBy(join(with(plain(0, 1, freePort()), "REPRISE_TOKEN", token))::get)
                .cause()
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("could be guessed", "REPRISE_TOKEN_FILE")
                .hasMessageNotContaining(token);
    }

    @Test
    void aFloodOfStrangersTakesNoThreadAndKeepsNoRankOut() throws Exception {
        List<Socket> flood = new ArrayList<>();
        try (RendezvousServer server = RendezvousServer.onLoopback(2)) {
            for (int i = 0; i < RendezvousServer.MOST_STRANGERS + 100; i++) {
                flood.add(dial(server));
            }
            assertAllGather(2, rank -> at(server, rank));
            assertThat(server.strangers()).isBetween(1, RendezvousServer.MOST_STRANGERS);
            assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> thread.getName().startsWith("reprise-rendezvous"))
                    .hasSize(1);
        } finally {
            flood.forEach(Sockets::close);
        }
    }

    @Test
    void theJobsSecretCannotBeReadOffTheWire() throws Exception {
        try (RendezvousServer server = RendezvousServer.onLoopback(1);
                Rendezvous rendezvous =
                        Launchers.detect(Config.of(Settings.defaults(), Map.of(), at(server, 0)), Map.of())) {
            assertThat(new String(Launchers.secretOf(rendezvous, new byte[] {'a'}), StandardCharsets.UTF_8))
                    .isEqualTo("a" + server.token());
            rendezvous.allgather(new byte[1]);
        }
    }

    @Test
    void ranksThatNeverJoinAreNamed() throws Exception {
        try (RendezvousServer server = RendezvousServer.onLoopback(3)) {
            assertThatThrownBy(join(with(at(server, 1), "REPRISE_JOIN_TIMEOUT", "50ms"))::get)
                    .cause()
                    .isInstanceOf(DeadlineException.class)
                    .hasMessageContaining("ranks 0, 2 of 3 did not join");
            assertThatThrownBy(join(at(server, 0))::get).as("a latecomer").hasMessageContaining("ranks 0, 2 of 3");
        }
    }

    @Test
    void anAbsentRankZeroIsNamed() throws Exception {
        assertThatThrownBy(join(with(plain(1, 2, freePort()), "REPRISE_JOIN_TIMEOUT", "50ms"))::get)
                .cause()
                .isInstanceOf(DeadlineException.class)
                .hasMessageContaining("rank 0 of 2 did not join");
    }

    @Test
    void aRankThatHasEndedFailsTheOthersAtOnce() throws Exception {
        try (RendezvousServer server = RendezvousServer.onLoopback(2)) {
            Future<List<String>> waiting = join(at(server, 0));
            server.ended(1, "exited with status 0");
            assertThatThrownBy(waiting::get)
                    .cause()
                    .isInstanceOfSatisfying(
                            PeerFailedException.class, e -> assertThat(e.rank()).isOne());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void twoProcessesWithOneRankAreNamed(int twice) throws Exception {
        int port = freePort();
        List<Future<List<String>>> ranks = Stream.of(0, twice, twice)
                .skip(twice == 0 ? 1 : 0)
                .map(rank -> join(plain(rank, 3, port)))
                .toList();
        for (Future<List<String>> rank : ranks) {
            assertThatThrownBy(rank::get)
                    .cause()
                    .isInstanceOf(MismatchException.class)
                    .hasMessageContaining("two processes joined as rank " + twice);
        }
    }

    @Test
    void aRankWithAnotherSizeIsNamed() throws Exception {
        try (RendezvousServer server = RendezvousServer.onLoopback(2)) {
            assertThatThrownBy(join(with(at(server, 1), "REPRISE_SIZE", "3"))::get)
                    .cause()
                    .isInstanceOf(MismatchException.class)
                    .hasMessageContaining("rank 1 of 3, but the job has 2 ranks");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "REPRISE_SIZE=1",
                "SLURM_STEP_NUM_TASKS=4 REPRISE_SIZE=1",
                "RANK=admiral",
                "MASTER_ADDR=localhost"
            })
    void withoutALauncherTheWorldHasOneRank(String variables) throws Exception {
        assertThat(join(parse(variables)).get()).containsExactly(part(0));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        REPRISE_RANK=0 REPRISE_SIZE=2                                     | set REPRISE_RENDEZVOUS
        SLURM_STEP_NUM_TASKS=4                                            | srun --mpi=pmi2
        REPRISE_RANK=1                                                    | has rank 1, but a job of size 1
        REPRISE_RENDEZVOUS=localhost                                      | is not a host and port
        REPRISE_RENDEZVOUS=localhost:99999                                | is not a host and port
        REPRISE_RENDEZVOUS=localhost:9                                    | REPRISE_SIZE is not set
        REPRISE_RENDEZVOUS=localhost:9 REPRISE_SIZE=2                     | REPRISE_RANK is not set
        REPRISE_RENDEZVOUS=localhost:9 REPRISE_SIZE=2 REPRISE_RANK=2      | has rank 2, but a job of size 2
        REPRISE_RENDEZVOUS=localhost:9 REPRISE_SIZE=2 REPRISE_RANK=1      | the job has no token
        MASTER_ADDR=localhost WORLD_SIZE=two                              | WORLD_SIZE: 'two'
        MASTER_ADDR=localhost WORLD_SIZE=2 RANK=0                         | MASTER_PORT is not set
        """)
    void anIncompleteEnvironmentSaysWhatIsMissing(String variables, String message) {
        assertThatThrownBy(join(parse(variables))::get)
                .cause()
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }

    private void assertAllGather(int size, IntFunction<Map<String, String>> environment) throws Exception {
        List<Future<List<String>>> ranks = IntStream.range(0, size)
                .mapToObj(rank -> join(environment.apply(size - 1 - rank)))
                .toList();
        for (Future<List<String>> rank : ranks) {
            assertThat(rank.get())
                    .isEqualTo(IntStream.range(0, size)
                            .mapToObj(RendezvousTest::part)
                            .toList());
        }
    }

    private Future<List<String>> join(Map<String, String> environment) {
        return threads.submit(() -> {
            try (Rendezvous rendezvous =
                    Launchers.detect(Config.of(Settings.defaults(), Map.of(), environment), environment)) {
                assertThat(rendezvous.localAddress().isLoopbackAddress()).isTrue();
                return rendezvous.allgather(part(rendezvous.rank()).getBytes(StandardCharsets.UTF_8)).stream()
                        .map(bytes -> new String(bytes, StandardCharsets.UTF_8))
                        .toList();
            }
        });
    }

    private static Map<String, String> at(RendezvousServer server, int rank) {
        return with(server.environment(rank), "REPRISE_TOKEN", server.token());
    }

    private static String part(int rank) {
        return ("the secret of " + rank).repeat(100 * (rank + 1));
    }

    private static Map<String, String> plain(int rank, int size, int port) {
        return parse("REPRISE_RANK=%s REPRISE_SIZE=%s REPRISE_RENDEZVOUS=127.0.0.1:%s REPRISE_TOKEN=%s"
                .formatted(rank, size, port, TOKEN));
    }

    private static Map<String, String> parse(String variables) {
        return Splitter.on(' ').omitEmptyStrings().withKeyValueSeparator('=').split(variables);
    }

    private static Map<String, String> with(Map<String, String> environment, String name, String value) {
        return ImmutableMap.<String, String>builder()
                .putAll(environment)
                .put(name, value)
                .buildKeepingLast();
    }

    private static Socket dial(RendezvousServer server) throws IOException {
        String address = at(server, 0).get("REPRISE_RENDEZVOUS").replace(Launchers.KEPT_BY_LAUNCHER, "");
        return new Socket(LOOPBACK, HostAndPort.fromString(address).getPort());
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, LOOPBACK)) {
            return socket.getLocalPort();
        }
    }

    private static ServerSocket storeWithAFreeNeighbour() throws IOException {
        while (true) {
            ServerSocket store = new ServerSocket(0, 1, LOOPBACK);
            try (ServerSocket _ = new ServerSocket(store.getLocalPort() + 1, 1, LOOPBACK)) {
                return store;
            } catch (BindException e) {
                store.close();
            }
        }
    }

    private static String relay(Socket from, Socket to) throws IOException {
        ByteArrayOutputStream seen = new ByteArrayOutputStream();
        byte[] buffer = new byte[4096];
        for (int count = from.getInputStream().read(buffer);
                count >= 0;
                count = from.getInputStream().read(buffer)) {
            seen.write(buffer, 0, count);
            to.getOutputStream().write(buffer, 0, count);
        }
        return seen.toString(StandardCharsets.ISO_8859_1);
    }
}

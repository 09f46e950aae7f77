package dev.reprise.internal.transport.tcp;

import static dev.reprise.api.Datatype.LONG;
import static dev.reprise.testing.LongBuffers.assertAll;
import static dev.reprise.testing.LongBuffers.fill;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.fail;

import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import com.google.common.reflect.Reflection;
import dev.reprise.Reprise;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.RepriseException;
import dev.reprise.api.Settings;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.engine.LocalJob;
import dev.reprise.internal.engine.Transports;
import dev.reprise.internal.transport.ControlTransport;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.testing.Certificates;
import java.io.File;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class TlsTest {
    private static final String SECRET = "gradient";
    private static final long SECRET_BITS = ByteBuffer.wrap(SECRET.getBytes(StandardCharsets.US_ASCII))
            .order(ByteOrder.nativeOrder())
            .getLong();

    @ParameterizedTest
    @CsvSource({
        "false, 1, on, false",
        "true, 1, on, true",
        "false, 2, on, true",
        "false, 3, on, true",
        "false, 3, off, false"
    })
    void aCaptureHoldsTheDataOnlyWithoutTls(boolean keyStore, int hosts, String encryption, boolean tls) {
        try (Relay relay = new Relay()) {
            Settings settings =
                    (keyStore ? Certificates.VALID.settings() : Settings.defaults()).with("encryption", encryption);
            // Rank 0 names no host, so it learns only from the exchange that it needs a key.
            LocalJob.run(3, rank -> Config.of(settings.with("host", "h".repeat(rank % hosts))), relay::open, world -> {
                for (int count : new int[] {2, 5000, 300_000}) {
                    broadcast(world, count, false);
                    broadcast(world, count, true);
                }
            });
            assertThat(relay.seen().length()).isGreaterThan(4 * 8 * 300_000);
            assertThat(relay.seen().contains(SECRET)).isEqualTo(!tls);
        }
    }

    /** With more connections than are read directly, what TLS has read ahead is hidden from the selector. */
    @Test
    void manyRanksExchangeEverySize() {
        Reprise.runLocal(7, Certificates.VALID.settings(), world -> {
            for (int count : new int[] {1, 3000, 9000, 100_000}) {
                MemorySegment send = world.allocate(LONG, 7L * count);
                MemorySegment receive = world.allocate(LONG, 7L * count);
                fill(send, count);
                world.run(Collective.alltoall(send, receive, LONG));
                assertAll(receive, count);
            }
        });
    }

    /** A bit in the length of a record may instead stall the connection, which is then replaced. */
    @ParameterizedTest
    @ValueSource(ints = {0, 3, 4, 30, 5000, 100_000, 700_000})
    void aFlippedBitEndsItsConnectionAndReachesNoBuffer(int after) {
        IntFunction<Config> configs = rank -> Config.of(onHost(rank).with("heartbeat.timeout", "3s"));
        AtomicInteger failures = new AtomicInteger();
        AtomicInteger recoveries = new AtomicInteger();
        try (Relay relay = new Relay()) {
            LocalJob.run(2, configs, relay::open, world -> {
                MemorySegment data = world.allocate(LONG, 100_000);
                world.run(Collective.broadcast(data, LONG, 0));
                fill(data, world.rank() == 0 ? -1 : 0);
                try {
                    if (world.rank() == 0) {
                        relay.flipAfter(after);
                    }
                    while (world.allreduce(world.counters().get("tcp.reconnects"), Op.SUM) == 0) {
                        world.run(Collective.broadcast(data, LONG, 0));
                        assertAll(data, -1);
                    }
                    recoveries.incrementAndGet();
                } catch (PeerFailedException e) {
                    failures.incrementAndGet();
                }
                assertThat(Bytes.asList(data.toArray(JAVA_BYTE)).stream().distinct())
                        .isSubsetOf((byte) 0, (byte) -1);
            });
        }
        assertThat(List.of(failures.get(), recoveries.get())).containsExactlyInAnyOrder(0, 2);
    }

    @Test
    void aProgramsOwnContextServesAndIsNeverSerialisedAway() throws Exception {
        Settings settings = Settings.defaults()
                .with("transports", "tcp")
                .withTls(contextOf(Certificates.VALID, Certificates.VALID));
        try (Relay relay = new Relay()) {
            LocalJob.run(2, _ -> Config.of(settings), relay::open, world -> broadcast(world, 100, false));
            assertThat(relay.seen()).isNotEmpty().doesNotContain(SECRET);
        }
        assertThatThrownBy(() -> new ObjectOutputStream(OutputStream.nullOutputStream()).writeObject(settings))
                .isInstanceOf(NotSerializableException.class);
        assertThat(Certificates.VALID.settings().toString()).doesNotContain(Certificates.PASSWORD);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        VALID   | STRANGER | certificate
        EXPIRED | EXPIRED  | CN=EXPIRED expired on
        VALID   |          | a key of its own, but rank 2 encrypts with a key made for the job
                | VALID    | a key made for the job, but rank 2 encrypts with a key of its own
        """)
    void everyRankFailsAtTheJoinWithTheCause(Certificates most, Certificates last, String cause) throws Exception {
        IntFunction<Settings> settings = rank -> Optional.ofNullable(rank < 2 ? most : last)
                .map(Certificates::settings)
                .orElse(Settings.defaults().with("transports", "tcp"));
        Throwable first = catchThrowable(() ->
                LocalJob.run(3, rank -> Config.of(settings.apply(rank)), Transports::open, _ -> fail("it joined")));
        assertThat(Lists.asList(first, first.getSuppressed()))
                .hasSize(3)
                .allSatisfy(thrown ->
                        assertThat(thrown).isInstanceOf(RepriseException.class).hasMessageContaining(cause));
        for (Future<Long> rank : meetAtRankZero(settings)) {
            assertThatThrownBy(rank::get)
                    .cause()
                    .isInstanceOf(RepriseException.class)
                    .hasMessageContaining(cause);
        }
    }

    @Test
    void aRankWhoseNeighboursAllShareItsHostHasItsCertificateTriedToo() {
        IntFunction<Config> configs = rank -> Config.of((rank == 2 ? Certificates.EXPIRED : Certificates.VALID)
                .settings()
                .with("transports", "shm,tcp")
                .with("host", "h" + rank / 2));
        assertThatThrownBy(() -> LocalJob.run(6, configs, Transports::open, _ -> fail("it joined")))
                .hasMessageContaining("certificate");
    }

    @Test
    void ranksMeetUnderTls() throws Exception {
        for (Future<Long> rank : meetAtRankZero(_ -> Certificates.VALID.settings())) {
            assertThat(rank.get()).isEqualTo(3);
        }
    }

    @Test
    void ucxBetweenHostsNeedsEncryptionOff() {
        Settings settings = Settings.defaults().with("transports", "tcp,ucx");
        Function<TransportContext, Transports> withoutUcx = context -> {
            TcpTransport tcp = new TcpTransport(context);
            return new Transports(List.of(tcp), List.of(tcp));
        };
        assertThatThrownBy(() -> LocalJob.run(
                        2, rank -> Config.of(settings.with("host", "h" + rank)), withoutUcx, _ -> fail("it joined")))
                .hasMessageContainingAll("ucx would carry data in the clear", "REPRISE_ENCRYPTION=off");
        LocalJob.run(
                2,
                rank -> Config.of(settings.with("host", "h" + rank).with("encryption", "off")),
                withoutUcx,
                Communicator::barrier);
    }

    @Test
    void oneRankCannotTurnEncryptionOffForTheOthers() throws Exception {
        IntFunction<Settings> settings = rank -> onHost(rank).with("encryption", rank == 2 ? "off" : "on");

        assertThatThrownBy(() -> LocalJob.run(
                        3, rank -> Config.of(settings.apply(rank)), Transports::open, _ -> fail("it joined")))
                .hasMessageContaining("rank 2 has REPRISE_ENCRYPTION=off");
        for (Future<Long> rank : meetAtRankZero(settings)) {
            assertThatThrownBy(rank::get).hasMessageContaining("rank 2 has REPRISE_ENCRYPTION=off");
        }
    }

    /** Rank 1 has all that passed through the launcher, but not the key whose hash went that way. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void theJobsSecretWithoutThePinnedKeyLetsNobodyIn(int dialler) {
        Function<TransportContext, Transports> opener = context -> {
            TcpTransport tcp = new TcpTransport(context);
            ControlTransport stranger = Reflection.newProxy(
                    ControlTransport.class, (proxy, method, arguments) -> switch (method.getName()) {
                        case "protect" -> null;
                        case "equals" -> proxy == arguments[0];
                        default -> method.invoke(tcp, arguments);
                    });
            ControlTransport used = context.rank() == 0 ? tcp : stranger;
            return new Transports(List.of(used), List.of(used));
        };
        LocalJob.run(2, rank -> Config.of(onHost(rank)), opener, world -> {
            MemorySegment data = world.allocate(LONG, 1);
            assertThatThrownBy(() -> {
                        if (world.rank() == dialler) {
                            world.send(data, LONG, 1 - dialler, 0);
                        }
                        world.receive(data, LONG, 1 - world.rank(), 1);
                    })
                    .isInstanceOf(PeerFailedException.class)
                    .hasMessageContaining(world.rank() == 0 ? "not the one that rank 1 gave the launcher" : "rank 0");
        });
    }

    /** With the JDK's own key manager, the dialler then shows no certificate at all. */
    @Test
    void anAcceptorThatAloneDistrustsTheDiallerFailsTheJoinWithTheCause() throws Exception {
        SSLContext wary = contextOf(Certificates.VALID, Certificates.VALID);
        SSLContext trusting = contextOf(Certificates.STRANGER, Certificates.VALID);

        for (Future<Long> rank : meetAtRankZero(rank -> Settings.defaults().withTls(rank == 2 ? trusting : wary))) {
            assertThatThrownBy(rank::get)
                    .cause()
                    .isInstanceOf(RepriseException.class)
                    .hasMessageContaining("certificate");
        }
    }

    @ParameterizedTest
    @CsvSource({"VALID, STRANGER", "STRANGER, VALID", "VALID, EXPIRED", "EXPIRED, VALID"})
    void ofTwoKeysTheValidAndTrustedOneIsShown(Certificates first, Certificates second, @TempDir Path folder)
            throws Exception {
        Settings settings = Certificates.VALID
                .settings()
                .with("tls.key.store", storeOf(folder.resolve("keys"), first, second))
                .with("tls.trust.store", storeOf(folder.resolve("trusted"), Certificates.VALID, Certificates.EXPIRED));

        Reprise.runLocal(2, settings, Communicator::barrier);
    }

    @Test
    void twoKeysOfWhichNoneWouldDoAreNamed(@TempDir Path folder) throws Exception {
        Settings settings = Certificates.VALID
                .settings()
                .with("tls.key.store", storeOf(folder.resolve("keys"), Certificates.STRANGER, Certificates.EXPIRED))
                .with("tls.trust.store", Certificates.VALID.path());

        assertThatThrownBy(() -> Reprise.runLocal(1, settings, _ -> fail("it joined")))
                .hasMessageContaining("holds the keys [key0, key1]");
    }

    @ParameterizedTest
    @CsvSource({
        "tls.key.store.password, wrong, REPRISE_TLS_KEY_STORE_PASSWORD",
        "encryption, off, but keys for TLS are given",
        "tls.trust.store, absent.p12, cannot read absent.p12",
        "tls.key.store, '', REPRISE_TLS_KEY_STORE is not"
    })
    void aStoreThatCannotBeReadIsNamed(String setting, String value, String cause) {
        assertThatThrownBy(() ->
                        Reprise.runLocal(2, Certificates.VALID.settings().with(setting, value), _ -> fail("it joined")))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(cause);
    }

    private static Settings onHost(int host) {
        return Settings.defaults().with("host", "h" + host);
    }

    private static String storeOf(Path file, Certificates... keys) throws Exception {
        char[] password = Certificates.PASSWORD.toCharArray();
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        for (int i = 0; i < keys.length; i++) {
            store.setEntry("key" + i, keys[i].entry(), new KeyStore.PasswordProtection(password));
        }
        try (OutputStream out = Files.newOutputStream(file)) {
            store.store(out, password);
        }
        return file.toString();
    }

    private static SSLContext contextOf(Certificates own, Certificates trusted) throws Exception {
        char[] password = Certificates.PASSWORD.toCharArray();
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(KeyStore.getInstance(new File(own.path()), password), password);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(KeyStore.getInstance(new File(trusted.path()), password));
        SSLContext context = SSLContext.getInstance("TLSv1.3");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    private static List<Future<Long>> meetAtRankZero(IntFunction<Settings> settings) throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            return IntStream.range(0, 3)
                    .mapToObj(rank -> threads.submit(() -> {
                        try (Reprise reprise = Reprise.join(settings.apply(rank)
                                .with("rank", "" + rank)
                                .with("size", "3")
                                .with("rendezvous", "127.0.0.1:" + port)
                                .with("token", "0123456789abcdef"))) {
                            return reprise.world().allreduce(1L, Op.SUM);
                        }
                    }))
                    .toList();
        }
    }

    private static void broadcast(Communicator world, int count, boolean planned) {
        MemorySegment data = world.allocate(LONG, count);
        fill(data, world.rank() == 0 ? SECRET_BITS : 0);
        if (planned) {
            world.init(Collective.broadcast(data, LONG, 0)).run();
        } else {
            world.run(Collective.broadcast(data, LONG, 0));
        }
        assertAll(data, SECRET_BITS);
    }
}

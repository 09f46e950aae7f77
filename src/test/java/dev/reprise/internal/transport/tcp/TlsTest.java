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
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.testing.Certificates;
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
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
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
    @ValueSource(booleans = {false, true})
    void aCaptureHoldsTheDataOnlyWithoutTls(boolean tls) {
        try (Relay relay = new Relay()) {
            Config config = Config.of(tls ? Certificates.VALID.settings() : Settings.defaults());
            LocalJob.run(3, _ -> config, relay::open, world -> {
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

    @ParameterizedTest
    @ValueSource(ints = {0, 3, 4, 30, 5000, 100_000, 700_000})
    void aFlippedBitIsAnExceptionAndReachesNoBuffer(int after) {
        Config config = Config.of(Certificates.VALID.settings().with("heartbeat.timeout", "3s"));
        AtomicInteger failures = new AtomicInteger();
        try (Relay relay = new Relay()) {
            LocalJob.run(2, _ -> config, relay::open, world -> {
                MemorySegment data = world.allocate(LONG, 100_000);
                fill(data, world.rank() == 0 ? -1 : 0);
                try {
                    if (world.rank() == 0) {
                        relay.flipAfter(after);
                    }
                    while (true) {
                        world.run(Collective.broadcast(data, LONG, 0));
                        assertAll(data, -1);
                    }
                } catch (PeerFailedException e) {
                    failures.incrementAndGet();
                }
                assertThat(Bytes.asList(data.toArray(JAVA_BYTE)).stream().distinct())
                        .isSubsetOf((byte) 0, (byte) -1);
            });
        }
        assertThat(failures).hasValue(2);
    }

    @Test
    void aProgramsOwnContextServesAndIsNeverSerialisedAway() {
        Settings settings = Settings.defaults()
                .with("transports", "tcp")
                .withTls(Config.of(Certificates.VALID.settings()).tls().orElseThrow());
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
        VALID   |          | rank 0 uses TLS, but rank 2 does not
                | VALID    | rank 2 uses TLS, but rank 0 does not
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
    void ucxIsRefusedBetweenHosts() {
        Settings settings = Certificates.VALID.settings().with("transports", "tcp,ucx");
        Function<TransportContext, Transports> withoutUcx = context -> {
            TcpTransport tcp = new TcpTransport(context);
            return new Transports(List.of(tcp), List.of(tcp));
        };
        assertThatThrownBy(() -> LocalJob.run(
                        2, rank -> Config.of(settings.with("host", "h" + rank)), withoutUcx, _ -> fail("it joined")))
                .hasMessageContaining("ucx would carry data in the clear");
    }

    @ParameterizedTest
    @CsvSource({
        "tls.key.store.password, wrong, REPRISE_TLS_KEY_STORE_PASSWORD",
        "tls.trust.store, absent.p12, cannot read absent.p12",
        "tls.key.store, '', REPRISE_TLS_KEY_STORE is not"
    })
    void aStoreThatCannotBeReadIsNamed(String setting, String value, String cause) {
        assertThatThrownBy(() ->
                        Reprise.runLocal(2, Certificates.VALID.settings().with(setting, value), _ -> fail("it joined")))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(cause);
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
                                .with("token", "secret"))) {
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

package dev.reprise.internal.progress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.reprise.api.Settings;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.transport.Link;
import dev.reprise.internal.transport.MessageHandler;
import dev.reprise.internal.transport.Transport;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.internal.transport.shm.ShmTransport;
import dev.reprise.internal.transport.tcp.TcpTransport;
import java.net.InetAddress;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class SleepersTest {

    /** No tick helps here: a lost wake-up would last until the test's time limit. */
    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void noWakeUpIsLost(String name) throws Exception {
        handOver(name, 20_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    @Tag("heavy")
    @Timeout(600)
    void noWakeUpIsLostInAMillion(String name) throws Exception {
        handOver(name, 500_000);
    }

    @Test
    void aDialWakesARankThatIsAsleep() throws InterruptedException {
        Rank caller = new Rank(0, "tcp");
        Rank callee = new Rank(1, "tcp");
        List<byte[]> addresses = List.of(caller.transport.address(), callee.transport.address());
        Stream.of(caller, callee).forEach(rank -> rank.transport.connect(addresses, new byte[32]));
        Thread sleeper = Thread.ofPlatform().start(callee::sleepUntilWork);
        try {
            await().until(() -> sleeper.getState() == Thread.State.TIMED_WAITING);

            caller.transport.link(1).claim(Long.BYTES);

            await().pollInSameThread().until(() -> caller.transport.poll() == 0 && !sleeper.isAlive());
        } finally {
            Stream.of(caller, callee).forEach(Rank::stop);
            sleeper.join();
            Stream.of(caller, callee).forEach(Rank::close);
        }
    }

    private static void handOver(String name, int times) throws Exception {
        Rank[] ranks = {new Rank(0, name), new Rank(1, name)};
        List<byte[]> addresses = List.of(ranks[0].transport.address(), ranks[1].transport.address());
        try (ExecutorService threads = Executors.newFixedThreadPool(2)) {
            List<Future<Integer>> outcomes = Stream.of(ranks)
                    .map(rank -> threads.submit(() -> rank.play(addresses, times)))
                    .toList();
            try {
                for (Future<Integer> outcome : outcomes) {
                    assertThat(outcome.get()).isEqualTo(times / 2);
                }
            } finally {
                Stream.of(ranks).forEach(Rank::stop);
            }
        } finally {
            Stream.of(ranks).forEach(Rank::close);
        }
    }

    private static final class Rank implements MessageHandler {
        private final int rank;
        private final Pool pool = new Pool(Long.MAX_VALUE);
        private final Transport transport;
        private final ProgressLock lock = new ProgressLock();
        private final Sleepers sleepers;
        private final SplittableRandom random;
        private volatile boolean closed;
        private int received;

        Rank(int rank, String name) {
            this.rank = rank;
            TransportContext context = new TransportContext(
                    rank, 2, Config.of(Settings.defaults()), InetAddress.getLoopbackAddress(), pool, this);
            transport = name.equals("shm") ? new ShmTransport(context) : new TcpTransport(context);
            sleepers = new Sleepers(lock, List.of(transport.events().orElseThrow()), Throwable::printStackTrace);
            random = new SplittableRandom(rank);
        }

        int play(List<byte[]> addresses, int times) {
            transport.connect(addresses, new byte[32]);
            for (int turn = 0; turn < times && !closed; turn++) {
                if (turn % 2 == rank) {
                    sendLate();
                } else {
                    receive(turn / 2 + 1, turn > 1);
                }
            }
            return received;
        }

        private void sendLate() {
            for (long until = System.nanoTime() + random.nextInt(1 << random.nextInt(18));
                    System.nanoTime() < until; ) {
                Thread.onSpinWait();
            }
            Link link = transport.link(1 - rank);
            while (link.claim(Long.BYTES) == 0) {
                if (closed) {
                    return;
                }
                transport.poll();
            }
            link.commit();
        }

        void sleepUntilWork() {
            int work = 0;
            while (work == 0 && !closed) {
                work = sleep();
            }
        }

        private int sleep() {
            lock.lock();
            return sleepers.sleep(Transport::poll, transport, System.nanoTime(), Long.MAX_VALUE);
        }

        /** Only a handshake's first step wakes anybody, so the first message is polled for. */
        private void receive(int count, boolean connected) {
            while (received < count && !closed) {
                if (connected) {
                    sleep();
                } else {
                    transport.poll();
                }
            }
        }

        /** Ends a sleep that nothing else would. The thread polls once more after that. */
        void stop() {
            closed = true;
            sleepers.stop();
        }

        void close() {
            transport.close(System.nanoTime());
            pool.close();
        }

        @Override
        public void onMessage(int peer, long address, int length) {
            received++;
        }

        @Override
        public void onLost(int peer, boolean established, String why) {
            closed = true;
        }
    }
}

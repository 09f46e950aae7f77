package dev.reprise.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.reprise.api.Settings;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.memory.Block;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.memory.Span;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/** Ranks with transports and nothing above them. The test's one thread polls them all, so it decides who moves. */
public final class Cluster implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final byte[] SECRET = "the secret of one test's cluster".getBytes(StandardCharsets.UTF_8);

    /** A frame as it was delivered. */
    public record Received(int sender, byte[] message) {}

    private final List<Rank> ranks = new ArrayList<>();

    /** Opens and connects each rank's transports. Those with one name reach each other. */
    public Cluster(int size, Settings settings, Function<TransportContext, List<Transport>> opener) {
        Config config = Config.of(settings);
        for (int id = 0; id < size; id++) {
            Rank rank = new Rank(id);
            rank.transports.addAll(opener.apply(
                    new TransportContext(id, size, config, InetAddress.getLoopbackAddress(), rank.pool, rank)));
            ranks.add(rank);
        }
        Map<Transport, List<byte[]>> addresses = new HashMap<>();
        ranks.forEach(rank -> rank.transports.forEach(each -> addresses.put(each, addressesOf(each.name()))));
        together(ranks, rank -> rank.transports.forEach(each -> each.connect(addresses.get(each), SECRET)));
    }

    public Rank rank(int id) {
        return ranks.get(id);
    }

    /** Polls every rank that is neither paused nor closed. */
    public void pollUntil(String what, BooleanSupplier condition) {
        await(what)
                .atMost(PATIENCE)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(1))
                .until(() -> {
                    for (int i = 0; i < 1000; i++) {
                        if (condition.getAsBoolean()) {
                            return true;
                        }
                        poll();
                    }
                    return false;
                });
    }

    /** Gives what should not happen every chance to. */
    public void pollAWhile() {
        for (int i = 0; i < 300; i++) {
            poll();
        }
    }

    /** Repeats a {@code try} method until it accepts. */
    public void offer(BooleanSupplier attempt) {
        if (!attempt.getAsBoolean()) {
            pollUntil("an operation is accepted", attempt);
        }
    }

    /** Closes one rank, while the others poll as their progress threads would. */
    public void close(int id) {
        Rank rank = rank(id);
        rank.paused = true;
        CompletableFuture<Void> closing = CompletableFuture.runAsync(rank::close, task -> new Thread(task).start());
        pollUntil("rank " + id + " closes", closing::isDone);
        closing.join();
    }

    @Override
    public void close() {
        together(ranks, Rank::close);
        ranks.forEach(Rank::free);
    }

    private void poll() {
        for (Rank rank : ranks) {
            if (!rank.paused) {
                rank.transports.forEach(Transport::poll);
            }
        }
    }

    private List<byte[]> addressesOf(String name) {
        return ranks.stream()
                .map(rank -> rank.transport(name).map(Transport::address).orElse(new byte[0]))
                .toList();
    }

    private static void together(List<Rank> ranks, Consumer<Rank> action) {
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            ranks.stream()
                    .map(rank -> CompletableFuture.runAsync(() -> action.accept(rank), threads))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }

    /** One rank's transports, memory and handler. */
    public static final class Rank implements MessageHandler {
        private final int id;
        private final Pool pool = new Pool(Long.MAX_VALUE);
        private final List<Transport> transports = new ArrayList<>();
        private final List<Block> blocks = new ArrayList<>();
        private final List<Received> received = new ArrayList<>();
        private final Map<Integer, String> lost = new HashMap<>();
        private boolean paused;
        private boolean closed;

        private Rank(int id) {
            this.id = id;
        }

        public int id() {
            return id;
        }

        public Pool pool() {
            return pool;
        }

        /** Zeroed memory that lasts until every rank has closed. */
        public Span allocate(long bytes) {
            blocks.add(pool.allocate(bytes));
            return blocks.getLast().span().slice(0, bytes);
        }

        /** The transport that wins a peer. */
        public Transport transportTo(int peer) {
            return transports.stream()
                    .filter(transport -> transport.query(peer) != null)
                    .min(Comparator.comparingInt(
                            transport -> transport.query(peer).latencyNanos()))
                    .orElseThrow();
        }

        public List<Received> received() {
            return received;
        }

        /** Why each peer was reported lost. */
        public Map<Integer, String> lost() {
            return lost;
        }

        public long counter(String name) {
            Map<String, Long> counters = new HashMap<>();
            transports.forEach(transport -> transport.report(counters::put));
            assertThat(counters).containsKey(name);
            return counters.get(name);
        }

        /** While paused it is not polled, like a stopped process. */
        public void setPaused(boolean paused) {
            this.paused = paused;
        }

        @Override
        public void onMessage(int peer, long address, int length) {
            received.add(new Received(peer, Route.read(address, length)));
        }

        @Override
        public void onLost(int peer, boolean established, String why) {
            lost.put(peer, why);
        }

        private Optional<Transport> transport(String name) {
            return transports.stream().filter(each -> each.name().equals(name)).findFirst();
        }

        private void close() {
            if (!closed) {
                closed = true;
                long deadline = System.nanoTime() + PATIENCE.toNanos();
                transports.forEach(transport -> transport.close(deadline));
            }
        }

        private void free() {
            blocks.forEach(Block::release);
            pool.close();
        }
    }
}

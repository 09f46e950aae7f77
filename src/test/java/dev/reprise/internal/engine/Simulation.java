package dev.reprise.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Communicator;
import dev.reprise.api.Plan;
import dev.reprise.api.RepriseException;
import dev.reprise.api.Request;
import dev.reprise.api.Settings;
import dev.reprise.internal.algorithm.Catalog;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.control.Control;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.msg.Messenger;
import dev.reprise.internal.net.Encryption;
import dev.reprise.internal.progress.BackgroundPoller;
import dev.reprise.internal.progress.Handover;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.internal.wire.Failure;
import dev.reprise.internal.wire.Hashes;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/**
 * A job of real engines on one thread, with a virtual clock and a {@link SimulatedTransport}. Its seed decides all that
 * happens, so a run can be repeated. A rank's program must not block: it hands each request to {@link Rank#await}.
 */
public final class Simulation implements AutoCloseable {
    private static final Catalog CATALOG = Catalog.load(Optional.empty());
    private static final Config CONFIG = Config.of(
            Settings.defaults().with("heartbeat.timeout", "2s").with("close.timeout", "1ms"), Map.of(), Map.of());
    private static final long TICK_NANOS = 200_000_000;
    private static final int TICKS_TO_A_HANG = 100;

    final Network network;
    final SplittableRandom random;

    private final List<Rank> ranks = new ArrayList<>();
    private final Timeline timeline;
    private final Arena memory = Arena.ofShared();
    private long history;

    /**
     * Each rank has a host of its own, whose port sends one thing at a time, and receives one. Computing takes no time.
     *
     * @param overheadNanos what each message takes a port, beside its bytes
     * @param jitterNanos the most that is added at random to the latency, which reorders all but one link's frames
     */
    public record Network(long latencyNanos, long overheadNanos, double bytesPerNano, long jitterNanos) {
        /** About tcp on 10 Gbit/s. */
        public static final Network ETHERNET = new Network(20_000, 4_000, 1.25, 0);

        public static final Network UNRULY = new Network(20_000, 4_000, 1.25, 500_000);
    }

    public Simulation(int size, Network network, long seed) {
        this(size, network, seed, new Timeline());
    }

    /** One of several jobs in the same time. Whoever owns that takes its events, and {@link Rank#tick}s. */
    public Simulation(int size, Network network, long seed, Timeline timeline) {
        this.network = network;
        this.timeline = timeline;
        random = new SplittableRandom(seed);
        List<PeerInfo> peers = IntStream.range(0, size)
                .mapToObj(rank -> new PeerInfo(
                        rank,
                        "",
                        "",
                        Encryption.Mode.OFF,
                        new byte[0],
                        "m" + rank,
                        new BitSet(),
                        "h" + rank,
                        "h" + rank,
                        "h" + rank,
                        Instant.EPOCH,
                        false,
                        new byte[32],
                        Map.of()))
                .toList();
        IntStream.range(0, size).forEach(rank -> ranks.add(new Rank(rank, size)));
        ranks.forEach(rank -> rank.join(peers));
    }

    /** One rank, and where its program stands. */
    public final class Rank {
        final SimulatedTransport transport;
        private final TransportContext context;
        private final Messenger messenger;
        private Engine engine;
        private BooleanSupplier awaited;
        private Runnable continuation;
        private Consumer<RepriseException> onFailure;
        private Runnable listener = () -> {};
        private long finishedAt;

        private Rank(int rank, int size) {
            messenger = new Messenger(rank, size);
            context = new TransportContext(
                    rank, size, CONFIG, InetAddress.getLoopbackAddress(), new Pool(Long.MAX_VALUE), messenger);
            transport = new SimulatedTransport(Simulation.this, context);
        }

        private void join(List<PeerInfo> peers) {
            engine = new Engine(
                    context,
                    messenger,
                    new Transports(List.of(transport), List.of(transport)),
                    CATALOG,
                    peers,
                    () -> memory);
        }

        /** Counts the times that a call asks for the sleeping threads to be woken. */
        public AtomicInteger countWakeUps() {
            AtomicInteger count = new AtomicInteger();
            messenger.onWork(count::incrementAndGet);
            return count;
        }

        public Handover handover() {
            return engine.progress().handover();
        }

        public Duration heartbeatTimeout() {
            return CONFIG.duration(Setting.HEARTBEAT_TIMEOUT);
        }

        public int number() {
            return context.rank();
        }

        public Engine engine() {
            return engine;
        }

        /** For a program that spans engines, and so keeps track of its own waits. */
        public void afterEachEvent(Runnable program) {
            listener = program;
        }

        /** Checks the peers, as the background thread would. */
        public void tick() {
            at(now(), number(), () -> poll(() -> engine.control().checkPeers(now())));
        }

        public Communicator world() {
            return engine.world();
        }

        public <T> void await(Request<T> request, Consumer<T> next) {
            awaitUntil(request::test, () -> next.accept(request.await()));
        }

        public void replay(Plan plan, Runnable next) {
            plan.start();
            awaitUntil(plan::test, next);
        }

        /** What the program does when a call throws. By default the simulation ends with the exception. */
        public void onFailure(Consumer<RepriseException> handler) {
            onFailure = handler;
        }

        /** The steps of {@link Engine#close}, without its waits. */
        public void leave() {
            Control control = engine.control();
            Failure cause = control.causeOfLeaving();
            engine.progress().locked(() -> control.closeAll(cause));
            awaitUntil(control::isDrained, () -> {
                engine.progress().locked(() -> control.announceLeaving(cause));
                transport.die(false);
            });
        }

        /** Kills it once it has sent so many more messages. A silent death closes no connection. */
        public void killAfter(long messages, boolean silently) {
            transport.dieAfter(messages, silently);
        }

        public boolean isAlive() {
            return transport.isAlive();
        }

        /** All that it has sent: frames, puts, gets, signals and flushes. */
        public long messages() {
            return transport.sent();
        }

        private void awaitUntil(BooleanSupplier condition, Runnable next) {
            awaited = condition;
            continuation = next;
        }

        private int poll(IntSupplier chores) {
            return new BackgroundPoller(engine.progress()).poll(chores);
        }

        /** Does all that it can without more time passing. */
        public void advance() {
            for (boolean moved = true; moved && isAlive(); ) {
                moved = poll(() -> 0) > 0;
                try {
                    if (awaited != null && isAlive() && awaited.getAsBoolean()) {
                        awaited = null;
                        finishedAt = now();
                        moved = true;
                        continuation.run();
                    }
                } catch (RepriseException e) {
                    if (onFailure == null) {
                        throw e;
                    }
                    awaitUntil(() -> true, () -> onFailure.accept(e));
                    moved = true;
                }
                moved |= isAlive() && poll(() -> 0) > 0;
            }
        }
    }

    /** Cuts the network between some ranks and the rest. With {@code resets}, the connections across it are closed. */
    public void cut(IntPredicate farSide, boolean resets) {
        ranks.forEach(rank -> rank.transport.moveTo(farSide.test(rank.number()), resets));
    }

    public List<Rank> ranks() {
        return ranks;
    }

    /** Runs a program on every live rank until all is quiet. Returns the virtual nanoseconds that the slowest took. */
    public long run(Consumer<Rank> program) {
        long began = now();
        for (Rank rank : ranks) {
            rank.awaitUntil(() -> true, () -> program.accept(rank));
            at(now(), rank.number(), () -> {});
        }
        for (int ticks = 0; ; ticks++) {
            while (!timeline.isEmpty()) {
                timeline.step();
            }
            List<Integer> waiting = ranks.stream()
                    .filter(rank -> rank.isAlive() && rank.awaited != null)
                    .map(Rank::number)
                    .toList();
            if (waiting.isEmpty()) {
                return ranks.stream().mapToLong(rank -> rank.finishedAt).max().orElseThrow() - began;
            }
            assertThat(ticks).as("ranks %s hang", waiting).isLessThan(TICKS_TO_A_HANG);
            ranks.stream()
                    .filter(Rank::isAlive)
                    .forEach(rank -> at(
                            now() + TICK_NANOS,
                            rank.number(),
                            () -> rank.poll(() -> rank.engine.control().checkPeers(now()))));
        }
    }

    /** A hash of when each event came, and where. */
    public long history() {
        return history;
    }

    @Override
    public void close() {
        for (Rank rank : ranks) {
            rank.transport.close(0);
            Failure cause = Failure.cancelled(rank.number(), "is through");
            IntStream.range(0, ranks.size()).forEach(peer -> rank.messenger.sever(peer, cause));
            rank.engine.abandon(new IllegalStateException("the simulation is over"));
        }
        memory.close();
    }

    long now() {
        return timeline.now();
    }

    SimulatedTransport transportOf(int rank) {
        return ranks.get(rank).transport;
    }

    void at(long time, int rank, Runnable action) {
        timeline.at(time, () -> {
            history = Hashes.mix(history, time * 31 + rank);
            action.run();
            ranks.get(rank).advance();
            ranks.get(rank).listener.run();
        });
    }
}

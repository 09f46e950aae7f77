package dev.reprise.internal.transport.tcp;

import static dev.reprise.api.Datatype.LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Region;
import dev.reprise.api.Request;
import dev.reprise.api.Settings;
import dev.reprise.api.Window;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.engine.LocalJob;
import dev.reprise.testing.LongBuffers;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole jobs, whose connections a {@link Relay} breaks. {@code -Dresets.seed=N} draws other bytes and work. */
@Timeout(300)
class ResetsTest {
    private static final long SEED = Long.getLong("resets.seed", 1);
    private static final int[] COUNTS = {1, 700, 9_000, 70_000};

    private final Logger logger = Logger.getLogger("dev.reprise");

    @BeforeEach
    void silenceTheWarnings() {
        logger.setLevel(Level.SEVERE);
    }

    @AfterEach
    void restoreTheWarnings() {
        logger.setLevel(null);
    }

    /** Six ranks have more connections than are read without a selector. */
    @ParameterizedTest
    @CsvSource({"3, off, 1000", "3, on, 1000", "6, on, 150"})
    void resetsAtRandomBytesChangeNoResult(int ranks, String encryption, int reconnects) {
        try (Relay relay = new Relay()) {
            SplittableRandom lives = new SplittableRandom(SEED);
            // Some cut a handshake, and most cut data.
            relay.resetAfter(() -> lives.nextLong(lives.nextInt(8) == 0 ? 3000 : 600_000));
            LocalJob.run(ranks, configs(encryption, "30s"), relay::open, world -> {
                Mixture mixture = new Mixture(world);
                do {
                    mixture.step();
                } while (world.allreduce(reconnectsOf(world), Op.SUM) < 2L * reconnects);
                mixture.finish();
            });
            assertThat(relay.resets()).isGreaterThanOrEqualTo(reconnects);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"off", "on"})
    void aConnectionThatIsDroppedInSilenceIsReplaced(String encryption) {
        try (Relay relay = new Relay()) {
            LocalJob.run(2, configs(encryption, "6s"), relay::open, world -> {
                Mixture mixture = new Mixture(world);
                for (int step = 0; step < 20; step++) {
                    if (step == 10 && world.rank() == 0) {
                        relay.forgetConnections();
                    }
                    mixture.step();
                }
                assertThat(reconnectsOf(world)).isPositive();
                mixture.finish();
            });
        }
    }

    private static IntFunction<Config> configs(String encryption, String timeout) {
        return rank -> Config.of(Settings.defaults()
                .with("host", "h" + rank)
                .with("encryption", encryption)
                .with("heartbeat.timeout", timeout));
    }

    private static long reconnectsOf(Communicator world) {
        return world.counters().get("tcp.reconnects");
    }

    /**
     * Plans, calls, messages and window accesses, on allocated memory and on arrays. No two elements are alike, and
     * each source is overwritten as soon as it is free.
     */
    private static final class Mixture {
        private record Buffers(MemorySegment send, MemorySegment receive, Plan sum, MemorySegment message) {}

        private final Communicator world;
        private final SplittableRandom random = new SplittableRandom(SEED);
        private final List<Buffers> buffers = new ArrayList<>();
        private final Window window;
        private final List<MemorySegment> exposed;
        private final MemorySegment tally;
        private final List<Region> nextsMemory;
        private final Region nextsTally;
        private final int next;
        private final int previous;
        private long step;
        private long accumulates;

        Mixture(Communicator world) {
            this.world = world;
            next = (world.rank() + 1) % world.size();
            previous = (world.rank() + world.size() - 1) % world.size();
            for (int count : COUNTS) {
                add(() -> world.allocate(LONG, count));
                add(() -> MemorySegment.ofArray(new long[count]));
            }
            window = world.icreateWindow().await();
            int most = COUNTS[COUNTS.length - 1];
            exposed = List.of(world.allocate(LONG, most), MemorySegment.ofArray(new long[most]));
            tally = world.allocate(LONG, 1);
            nextsMemory = exposed.stream()
                    .map(memory ->
                            window.iexchange(window.attach(memory)).await().get(next))
                    .toList();
            nextsTally = window.iexchange(window.attach(tally)).await().get(next);
        }

        private void add(Supplier<MemorySegment> memory) {
            MemorySegment send = memory.get();
            MemorySegment receive = memory.get();
            buffers.add(new Buffers(send, receive, world.init(LongBuffers.sum(send, receive)), memory.get()));
        }

        /** A plan replays while one other kind of work is done. */
        void step() {
            step++;
            int planned = random.nextInt(buffers.size());
            Buffers plan = buffers.get(planned);
            Buffers other = buffers.get((planned + random.nextInt(1, buffers.size())) % buffers.size());
            fill(plan.send, valuesOf(world.rank()));
            fill(other.send, valuesOf(world.rank()));
            plan.sum.start();
            switch (random.nextInt(5)) {
                case 0 -> sum(other);
                case 1 -> broadcast(other, random.nextInt(world.size()));
                case 2 -> pass(other);
                case 3 -> sumInPlace(other);
                default -> access(other, random.nextInt(exposed.size()));
            }
            plan.sum.await();
            plan.send.fill((byte) -1);
            check(plan.receive, sums());
        }

        void finish() {
            window.close();
            assertThat(LongBuffers.read(tally)).containsExactly(accumulates);
        }

        private void sum(Buffers with) {
            world.run(LongBuffers.sum(with.send, with.receive));
            with.send.fill((byte) -1);
            check(with.receive, sums());
        }

        private void sumInPlace(Buffers with) {
            world.run(LongBuffers.sum(with.send, with.send));
            check(with.send, sums());
            with.send.fill((byte) -1);
        }

        private void broadcast(Buffers with, int root) {
            world.run(Collective.broadcast(with.send, LONG, root));
            check(with.send, valuesOf(root));
            with.send.fill((byte) -1);
        }

        private void pass(Buffers with) {
            Request<?> arrival = world.ireceive(with.message, LONG, previous, 0);
            world.send(with.send, LONG, next, 0);
            with.send.fill((byte) -1);
            arrival.await();
            check(with.message, valuesOf(previous));
        }

        private void access(Buffers with, int region) {
            window.fence();
            window.put(with.send, nextsMemory.get(region), 0);
            window.accumulate(MemorySegment.ofArray(new long[] {1}), nextsTally, 0, LONG, Op.SUM);
            accumulates++;
            window.flushLocal(next);
            with.send.fill((byte) -1);
            window.fence();
            window.get(with.receive, nextsMemory.get(region), 0);
            check(exposed.get(region).asSlice(0, with.send.byteSize()), valuesOf(previous));
            window.fence();
            exposed.get(region).fill((byte) -1);
            check(with.receive, valuesOf(world.rank()));
        }

        private LongUnaryOperator valuesOf(int rank) {
            return index -> (step * 100_003 + index) * 0x9E3779B97F4A7C15L * (rank + 1);
        }

        private LongUnaryOperator sums() {
            return valuesOf(world.size() * (world.size() + 1) / 2 - 1);
        }

        private static void fill(MemorySegment memory, LongUnaryOperator values) {
            for (long i = 0; i < memory.byteSize() / Long.BYTES; i++) {
                memory.setAtIndex(JAVA_LONG, i, values.applyAsLong(i));
            }
        }

        private void check(MemorySegment memory, LongUnaryOperator values) {
            MemorySegment expected = MemorySegment.ofArray(new long[(int) memory.byteSize() / Long.BYTES]);
            fill(expected, values);
            assertThat(memory.mismatch(expected))
                    .as("the first wrong byte in step %d", step)
                    .isEqualTo(-1);
        }
    }
}

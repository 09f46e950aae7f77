package dev.reprise;

import static dev.reprise.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Checkpoint;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Edge;
import dev.reprise.api.ExactSum;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.View;
import dev.reprise.internal.bootstrap.RendezvousServer;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kills and stops real processes. The test is their launcher. */
@Tag("slow")
@Timeout(400)
class ElasticProcessesTest {
    private static final int RANKS = 4;
    private static final int LOSSES = 20;

    private final List<Process> processes = new ArrayList<>();
    private final Path[] logs = new Path[RANKS];

    @TempDir
    Path folder;

    @AfterEach
    void killAll() {
        processes.forEach(Process::destroyForcibly);
    }

    @ParameterizedTest
    @ValueSource(strings = {"solver", "training"})
    void twentyLossesLeaveTheSameBits(String kind) throws Exception {
        Random random = new Random(kind.hashCode());
        try (RendezvousServer server = RendezvousServer.onLoopback(RANKS)) {
            startAll(server, kind, Map.of());
            for (int losses = 0; losses < LOSSES; ) {
                // A rank's copy lies with the next, so every second rank may go in one recovery.
                int victim = random.nextInt(RANKS);
                List<Integer> victims = random.nextBoolean() ? List.of(victim) : List.of(victim, (victim + 2) % RANKS);
                for (int rank : victims) {
                    Thread.sleep(random.nextInt(250));
                    Process process = processes.get(rank);
                    var _ = (random.nextInt(4) == 0
                            ? process.toHandle().destroy()
                            : process.toHandle().destroyForcibly());
                    process.waitFor();
                    server.replace(rank);
                    processes.set(rank, start(server, rank, kind, Map.of()));
                    losses++;
                }
                victims.forEach(rank -> awaitLine(rank, "runs"));
            }
            assertSameBits(kind);
        }
    }

    @Test
    void aRankThatWasStoppedComesBackAsANewcomer() throws Exception {
        try (RendezvousServer server = RendezvousServer.onLoopback(RANKS)) {
            startAll(server, "training", Map.of("REPRISE_HEARTBEAT_TIMEOUT", "3s"));
            signal("STOP", 0);
            awaitLine(1, "runs on 3");
            eventually().until(() -> server.isOutside(0));
            signal("CONT", 0);
            eventually()
                    .untilAsserted(
                            () -> assertThat(logs[0]).content().containsPattern("(?s)out of the job.*runs on 4"));
            assertSameBits("training");
        }
    }

    private void startAll(RendezvousServer server, String kind, Map<String, String> settings) throws IOException {
        for (int rank = 0; rank < RANKS; rank++) {
            processes.add(start(server, rank, kind, settings));
        }
        IntStream.range(0, RANKS).forEach(rank -> awaitLine(rank, "runs"));
    }

    private Process start(RendezvousServer server, int rank, String kind, Map<String, String> settings)
            throws IOException {
        logs[rank] = Files.createTempFile(folder, "rank", "");
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-XX:+PerfDisableSharedMem",
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Work.class.getName(),
                        kind,
                        folder.resolve("enough").toString())
                .redirectErrorStream(true)
                .redirectOutput(logs[rank].toFile());
        builder.environment().putAll(server.environment(rank));
        builder.environment().putAll(settings);
        builder.environment().put("REPRISE_TOKEN", server.token());
        return builder.start();
    }

    private void awaitLine(int rank, String text) {
        eventually().untilAsserted(() -> assertThat(logs[rank]).content().contains(text));
    }

    private void signal(String name, int rank) throws Exception {
        String command = "kill -" + name + " " + processes.get(rank).pid();
        assertThat(new ProcessBuilder("sh", "-c", command).start().waitFor()).isZero();
    }

    private void assertSameBits(String kind) throws Exception {
        Files.createFile(folder.resolve("enough"));
        List<String> results = new ArrayList<>();
        for (int rank = 0; rank < RANKS; rank++) {
            assertThat(processes.get(rank).waitFor())
                    .as(Files.readString(logs[rank]))
                    .isZero();
            results.add(Files.readAllLines(logs[rank]).getLast());
        }
        long steps = Long.parseLong(
                results.getFirst().substring(0, results.getFirst().indexOf(' ')));
        String[] undisturbed = new String[RANKS];
        Reprise.runLocal(RANKS, world -> {
            Work work = new Work(kind);
            long[] step = {0};
            work.run(world, () -> step[0], () -> step[0] == steps, () -> step[0]++);
            undisturbed[world.rank()] = work.result(steps);
        });
        assertThat(steps).isPositive();
        assertThat(results).containsExactlyInAnyOrder(undisturbed);
    }

    /** A chaotic map on a ring of cells, or on a model that all ranks share. Any wrong bit spreads and stays. */
    static final class Work {
        private static final int SAMPLES = 24;

        private final boolean solver;
        private final double[] values = new double[4096];

        Work(String kind) {
            solver = kind.equals("solver");
        }

        public static void main(String[] args) {
            Work work = new Work(args[0]);
            MemorySegment memory = MemorySegment.ofArray(work.values);
            Checkpoint state = work.solver
                    ? Checkpoint.create().own(memory)
                    : Checkpoint.create().shared(memory);
            Reprise.runElastic(state, world -> {
                System.out.println("runs on " + world.size());
                BooleanSupplier enough = () -> world.allreduce(Files.exists(Path.of(args[1])) ? 1 : 0, Op.MAX) > 0;
                work.run(world, state::step, enough, () -> {
                    state.commit();
                    // The pauses keep the undisturbed run short, and leave the processors to the replacements.
                    if (state.step() % 4 == 0) {
                        LockSupport.parkNanos(4_000_000);
                    }
                });
            });
            System.out.println(work.result(state.step()));
        }

        void run(Communicator world, LongSupplier step, BooleanSupplier enough, Runnable commit) {
            if (step.getAsLong() == 0) {
                Arrays.setAll(values, i -> 1.0 / (3 + i + (solver ? world.rank() : 0)));
            }
            double[] ghost = new double[1];
            View last = View.of(MemorySegment.ofArray(values), Datatype.DOUBLE, values.length)
                    .slice(0, values.length - 1, values.length);
            Plan halo = world.init(Collective.exchange(
                    List.of(new Edge((world.rank() + 1) % world.size(), last)),
                    List.of(new Edge(
                            (world.rank() + world.size() - 1) % world.size(),
                            View.of(MemorySegment.ofArray(ghost), Datatype.DOUBLE, 1)))));
            while (!enough.getAsBoolean()) {
                if (solver) {
                    halo.run();
                    advance(ghost[0]);
                } else {
                    ExactSum sum = new ExactSum();
                    for (int sample = world.rank(); sample < SAMPLES; sample += world.size()) {
                        sum.add(values[values.length - 1 - sample] / SAMPLES);
                    }
                    advance(world.exactSum(sum));
                }
                commit.run();
            }
        }

        String result(long steps) {
            return steps + " " + Arrays.hashCode(values);
        }

        private void advance(double input) {
            double left = input;
            for (int i = 0; i < values.length; i++) {
                double mixed = 0.9 * values[i] + 0.1 * left;
                left = values[i];
                values[i] = 3.99 * mixed * (1 - mixed);
            }
        }
    }
}

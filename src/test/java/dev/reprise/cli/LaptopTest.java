package dev.reprise.cli;

import static dev.reprise.api.Datatype.LONG;
import static dev.reprise.testing.Eventually.eventually;
import static dev.reprise.testing.LongBuffers.assertAll;
import static dev.reprise.testing.LongBuffers.fill;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.Reprise;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import dev.reprise.api.Region;
import dev.reprise.api.Request;
import dev.reprise.api.Window;
import dev.reprise.testing.Arithmetic;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.Trial;
import dev.reprise.testing.Workload;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reprise without Linux's calls, and without native access. */
@Tag("slow")
@Timeout(180)
class LaptopTest {
    private static final String NOT_LINUX = "-Dos.name=Other";
    private static final String DENIED = "--illegal-native-access=deny";

    @ParameterizedTest
    @ValueSource(strings = {NOT_LINUX, DENIED})
    void threadsGetTheSameResults(String option) throws IOException {
        assertThat(java(option, Work.class.getName(), "local")).containsOnlyOnce("right, over tcp");
    }

    @Test
    void processesGetTheSameResults() throws IOException {
        assertThat(java(NOT_LINUX, Main.class.getName(), "run", "-n", "3", NOT_LINUX, Work.class.getName()))
                .containsOnlyOnce("right, over tcp");
    }

    @Test
    void infoSaysWhatIsMissing() throws IOException {
        assertThat(java(NOT_LINUX, InfoCommand.Report.class.getName()))
                .contains("shm      missing", "it needs Linux", "tcp      works");
        assertThat(java(DENIED, InfoCommand.Report.class.getName()))
                .contains("shm      missing", "--enable-native-access", "tcp      works");
    }

    @Test
    void ranksDoNotOutliveALauncherThatIsKilled() throws IOException {
        Process launcher = start(NOT_LINUX, Main.class.getName(), "run", "-n", "2", Work.class.getName(), "wait");
        try {
            assertThat(launcher.inputReader()
                            .lines()
                            .filter(line -> line.contains("right"))
                            .findFirst())
                    .isPresent();
            List<ProcessHandle> started = launcher.descendants().toList();
            assertThat(started).hasSize(3);
            launcher.destroyForcibly();
            eventually()
                    .until(() -> started.stream()
                            .allMatch(process -> process.info().arguments().isEmpty()));
        } finally {
            launcher.destroyForcibly();
        }
    }

    private static String java(String... words) throws IOException {
        Process process = start(words);
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.onExit().join().exitValue()).as(output).isZero();
        return output;
    }

    private static Process start(String... words) throws IOException {
        List<String> command = new ArrayList<>(
                List.of(RankJvm.java(), "-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path")));
        command.addAll(List.of(words));
        return new ProcessBuilder(command).redirectErrorStream(true).start();
    }

    /** Every collective as a plan and as a call, messages and a window, on every kind of buffer. */
    static final class Work {
        public static void main(String[] args) throws InterruptedException {
            if (List.of(args).contains("local")) {
                Reprise.runLocal(3, Work::run);
                return;
            }
            try (Reprise reprise = Reprise.join()) {
                run(reprise.world());
                new CountDownLatch(args.length).await();
            }
        }

        private static void run(Communicator world) {
            for (Collective.Kind kind : Collective.Kind.values()) {
                for (long values : new long[] {3, 20_000}) {
                    Arithmetic arithmetic = values == 3 ? Arithmetic.AFFINE : Arithmetic.LONG_SUM;
                    Trial trial = new Trial(
                            new Workload(new Workload.Spec(
                                    kind,
                                    world.size(),
                                    arithmetic,
                                    values,
                                    Workload.InPlace.SOME,
                                    List.of(BufferKind.values()),
                                    kind.ordinal())),
                            call -> call);
                    trial.replay(world, 2);
                    trial.call(world, 1);
                }
            }
            int next = (world.rank() + 1) % world.size();
            MemorySegment own = world.allocate(LONG, 50_000);
            MemorySegment given = world.allocate(LONG, 50_000);
            fill(given, next);
            try (Window window = world.icreateWindow().await()) {
                Region target = window.iexchange(window.attach(own)).await().get(next);
                window.fence();
                window.put(given, target, 0);
                window.fence();
                window.accumulate(given, target, 0, LONG, Op.SUM);
                window.fence();
            }
            assertAll(own, 2L * world.rank());
            Request<Void> sending = world.isend(given, LONG, next, 0);
            world.receive(own, LONG, Communicator.ANY_SOURCE, 0);
            sending.await();
            assertAll(own, world.rank());
            if (world.allreduce(1L, Op.SUM) == world.size() && world.rank() == 0) {
                System.out.println("right, over " + (world.counters().containsKey("shm.bytes") ? "shm" : "tcp"));
            }
        }
    }
}

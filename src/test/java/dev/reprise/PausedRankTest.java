package dev.reprise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.RepriseException;
import dev.reprise.cli.Launch;
import dev.reprise.testing.Eventually;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real processes, one of which is stopped, or has no heap, for a while. */
@Tag("heavy")
class PausedRankTest {
    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void closeWaitsForAPausedReceiver(String transport) throws IOException {
        assertThat(outputOf(Sender.class, Launch.of(2).environment("REPRISE_TRANSPORTS", transport)))
                .contains("received 100");
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void aRankThatWakesAfterTheOthersHaveGoneOnDoesNotGoOnAlone(String transport) throws IOException {
        Launch launch = Launch.of(2)
                .environment("REPRISE_TRANSPORTS", transport)
                .environment("REPRISE_HEARTBEAT_TIMEOUT", "2s");

        assertThat(outputOf(Sleeper.class, launch))
                .contains("rank 0 goes on", "rank 1 stops", "raise REPRISE_HEARTBEAT_TIMEOUT");
    }

    @Test
    void aFullHeapNeverLeavesARankDeafToItsPeers() throws IOException {
        assertThat(outputOf(Hog.class, Launch.of(2).environment("JDK_JAVA_OPTIONS", "-Xmx48m")))
                .contains("rank 0 is released");
    }

    private static String outputOf(Class<?> program, Launch launch) throws IOException {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        int status = launch.classPath(System.getProperty("java.class.path"))
                .output(output, output)
                .run(program.getName(), List.of());
        String said = output.toString(StandardCharsets.UTF_8);
        assertThat(status).as(said).isZero();
        return said;
    }

    /** Stops this process. The pause is the input of the test, and no wait for a condition. */
    private static void pause(int seconds) throws IOException, InterruptedException {
        long self = ProcessHandle.current().pid();
        new ProcessBuilder("sh", "-c", "kill -STOP %d; sleep %d; kill -CONT %d".formatted(self, seconds, self))
                .start()
                .waitFor();
    }

    private static void awaitStop(long process) {
        Eventually.eventually()
                .until(() ->
                        Files.readString(Path.of("/proc/" + process + "/stat")).contains(") T "));
    }

    /** Rank 0 sends more than a link holds, and closes, while rank 1 is stopped. */
    public static final class Sender {
        public static void main(String[] args) throws IOException, InterruptedException {
            try (Reprise reprise = Reprise.join()) {
                Communicator world = reprise.world();
                long receiver =
                        world.allreduce(world.rank() * ProcessHandle.current().pid(), Op.SUM);
                byte[] message = new byte[16 << 10];
                if (world.rank() == 0) {
                    awaitStop(receiver);
                    IntStream.range(0, 100).forEach(_ -> world.send(message, 1, 0));
                } else {
                    pause(12);
                    IntStream.range(0, 100).forEach(_ -> world.receive(message, 0, 0));
                    System.out.println("received 100");
                }
            }
        }
    }

    /** The link to rank 1 is full when rank 0 gives up on it, so it is never told, and only finds rank 0 gone. */
    public static final class Sleeper {
        public static void main(String[] args) throws IOException, InterruptedException {
            try (Reprise reprise = Reprise.join()) {
                Communicator world = reprise.world();
                long sleeper =
                        world.allreduce(world.rank() * ProcessHandle.current().pid(), Op.SUM);
                if (world.rank() == 0) {
                    awaitStop(sleeper);
                    IntStream.range(0, 200).forEach(_ -> world.isend(new byte[16 << 10], 1, 0));
                } else {
                    pause(6);
                }
                assertThatThrownBy(world::barrier)
                        .isInstanceOf(PeerFailedException.class)
                        .satisfies(failure -> System.out.println(failure.getMessage()));
                Throwable refusal = catchThrowable(() -> world.ishrink().await());
                System.out.println("rank " + world.rank() + (refusal == null ? " goes on" : " stops"));
            }
        }
    }

    /** Rank 0's heap is full for some ticks of its progress thread. Then it waits for a rank that ends with no word. */
    public static final class Hog {
        private static final List<Object> HELD = new ArrayList<>(100_000);

        public static void main(String[] args) throws InterruptedException {
            Communicator world = Reprise.join().world();
            world.barrier();
            if (world.rank() == 0) {
                Thread.sleep(1); // Links the method while there is memory for that.
                for (int bytes = 1 << 20; bytes > 0; bytes /= 4) {
                    fillHeap(bytes);
                }
                Thread.sleep(2000);
                HELD.clear();
            }
            Throwable first = catchThrowable(world::barrier);
            if (world.rank() == 0) {
                Throwable thrown = first != null ? first : catchThrowable(() -> world.receive(new int[1], 1, 0));
                assertThat(thrown).isInstanceOf(RepriseException.class);
                System.out.println("rank 0 is released");
            }
            Runtime.getRuntime().halt(0);
        }

        private static void fillHeap(int bytes) {
            try {
                while (true) {
                    HELD.add(new byte[bytes]);
                }
            } catch (OutOfMemoryError full) {
                return;
            }
        }
    }
}

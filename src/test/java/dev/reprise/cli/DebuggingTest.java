package dev.reprise.cli;

import static dev.reprise.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.request.ClassPrepareRequest;
import com.sun.jdi.request.EventRequestManager;
import dev.reprise.Reprise;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import dev.reprise.api.PeerFailedException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import mpi.MPI;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code --debug} with a real debugger, and {@code --profile} with real processes. */
@Tag("slow")
class DebuggingTest {
    private static final String LISTENING = "Listening for transport dt_socket at address: ";
    private static final String HELD = "rank 1 may be held by a debugger";

    /** The first launch after a build makes the class archive. */
    private static final Duration PATIENCE = Duration.ofSeconds(100);

    @TempDir
    Path folder;

    private Started job;

    @AfterEach
    void endTheJob() {
        job.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void aRankThatIsHeldBeyondTheHeartbeatTimeoutGoesOn(String transport) throws Exception {
        VirtualMachine debugged = holdRankOne(transport);

        debugged.dispose();

        assertThat(job.result()).contains("rank 0 has 3", "rank 1 has 3", "rank 2 has 3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void aRankThatIsKilledWhileItIsHeldIsNamed(String transport) throws Exception {
        holdRankOne(transport);

        long process = Long.parseLong(lineAfter("rank 1 is process ").orElseThrow());
        ProcessHandle.of(process).orElseThrow().destroyForcibly();

        assertThat(job.result()).contains("rank 0 has lost rank 1", "rank 2 has lost rank 1");
    }

    @Test
    void theProfileNamesTheSlowRankOfAnMpiProgram() throws Exception {
        start("shm,tcp", SlowMpi.class, "--profile");

        job.result();

        assertThat(job.err())
                .anyMatch(line -> line.matches("allreduce +30 +960 .* rank 2"))
                .anyMatch(line -> line.startsWith("The others waited most for rank 2:"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void theProfileOutlivesRankZero(String transport) throws Exception {
        start(transport, Halting.class, "--profile", "--keep-going");

        assertThat(job.status()).isNotZero();

        assertThat(String.join("\n", job.err()))
                .containsOnlyOnce("Reprise profile: sums over 2 ranks")
                .contains("not counted: rank 0.");
    }

    /** Returns once rank 1 has stood at a breakpoint, with all its threads, for longer than the heartbeat timeout. */
    private VirtualMachine holdRankOne(String transport) throws Exception {
        start(transport, Summing.class, "--debug", "1:0", "--keep-going");
        eventually()
                .atMost(PATIENCE)
                .untilAsserted(() -> assertThat(lineAfter(LISTENING))
                        .as("%s%n%s", job.out(), job.err())
                        .isPresent());
        VirtualMachine debugged = attach(lineAfter(LISTENING).orElseThrow());
        runToBreakpoint(debugged);
        eventually()
                .atMost(PATIENCE)
                .untilAsserted(() -> assertThat(job.err()).as("%s", job.out()).anyMatch(line -> line.contains(HELD)));
        return debugged;
    }

    private void start(String transport, Class<?> program, String... options) throws IOException {
        List<String> command = new ArrayList<>(List.of(Started.REPRISE, "run", "-n", "3"));
        command.addAll(List.of(options));
        command.addAll(List.of("-cp", Started.TEST_CLASSES, program.getName()));
        job = new Started(folder, Map.of("REPRISE_TRANSPORTS", transport, "REPRISE_HEARTBEAT_TIMEOUT", "3s"), command);
    }

    private Optional<String> lineAfter(String prefix) throws IOException {
        return job.out().stream()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()))
                .findFirst();
    }

    private static VirtualMachine attach(String port) throws Exception {
        AttachingConnector connector = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(candidate -> candidate.transport().name().equals("dt_socket"))
                .findFirst()
                .orElseThrow();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("hostname").setValue("127.0.0.1");
        arguments.get("port").setValue(port);
        return connector.attach(arguments);
    }

    private static void runToBreakpoint(VirtualMachine debugged) throws InterruptedException {
        EventRequestManager requests = debugged.eventRequestManager();
        ClassPrepareRequest loading = requests.createClassPrepareRequest();
        loading.addClassFilter(Summing.class.getName());
        loading.enable();
        while (true) {
            EventSet events = debugged.eventQueue().remove();
            for (Event event : events) {
                if (event instanceof BreakpointEvent) {
                    return;
                }
                if (event instanceof ClassPrepareEvent loaded) {
                    requests.createBreakpointRequest(loaded.referenceType()
                                    .methodsByName("sum")
                                    .getFirst()
                                    .location())
                            .enable();
                }
            }
            events.resume();
        }
    }

    /** The breakpoint is at the first line after the join, when the ranks may not have heard from each other yet. */
    public static final class Summing {
        public static void main(String[] args) {
            System.out.println("rank " + System.getenv("REPRISE_RANK") + " is process "
                    + ProcessHandle.current().pid());
            try (Reprise reprise = Reprise.join()) {
                sum(reprise.world());
            }
        }

        private static void sum(Communicator world) {
            try {
                System.out.println("rank " + world.rank() + " has " + world.allreduce(1, Op.SUM));
            } catch (PeerFailedException e) {
                System.out.println("rank " + world.rank() + " has lost rank " + e.rank());
            }
        }
    }

    /** The sleep stands for rank 2's work. */
    public static final class SlowMpi {
        public static void main(String[] args) throws InterruptedException {
            MPI.Init(args);
            for (int step = 0; step < 10; step++) {
                Thread.sleep(MPI.COMM_WORLD.getRank() == 2 ? 100 : 0);
                MPI.COMM_WORLD.allReduce(new double[4], 4, MPI.DOUBLE, MPI.SUM);
            }
            MPI.Finalize();
        }
    }

    /** Rank 0, which would print the table, dies. The others close at once, mostly before they have noticed. */
    public static final class Halting {
        public static void main(String[] args) {
            try (Reprise reprise = Reprise.join()) {
                Communicator world = reprise.world();
                long first = world.allreduce(
                        world.rank() == 0 ? ProcessHandle.current().pid() : 0, Op.SUM);
                if (world.rank() == 0) {
                    IntStream.range(1, world.size()).forEach(peer -> world.receive(new byte[0], peer, 0));
                    Runtime.getRuntime().halt(9);
                }
                world.send(new byte[0], 0, 0);
                while (ProcessHandle.of(first).isPresent()) {
                    Thread.onSpinWait();
                }
            }
        }
    }
}

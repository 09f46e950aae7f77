package dev.reprise.internal.transport.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.reprise.Reprise;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.PeerFailedException;
import dev.reprise.testing.TwoHosts;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the cable between two hosts sees of a job that has no setting for encryption, and can do to it. */
@Tag("heavy")
@Timeout(240)
class WiretapTest {
    private static final String WORD = "gradient";
    private static final int BYTES = 1 << 20;
    private static final long NOWHERE = Integer.MAX_VALUE;
    private static final long IN_THE_DATA = 300_001;

    private static final Path MPIEXEC = Path.of(
            System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache"),
            "reprise/mpich/bin/mpiexec");

    enum Launcher {
        FOUR_VARIABLES,
        MPIEXEC
    }

    private record Outcome(String output, String capture) {}

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void aCaptureHoldsNoneOfTheData(Launcher launcher) throws Exception {
        Outcome job = run(launcher, NOWHERE);

        assertThat(job.output()).contains("0 has the data", "1 has the data");
        assertThat(job.capture().length()).isGreaterThan(BYTES);
        assertThat(job.capture().contains(WORD)).isFalse();
        assertThat(job.capture().contains(machineId())).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void aFlippedBitIsAnException(Launcher launcher) throws Exception {
        assertThat(run(launcher, IN_THE_DATA).output())
                .contains("0 lost its peer", "1 lost its peer", "altered")
                .doesNotContain("wrong data");
    }

    /** This shows that the tap works. */
    @Test
    void withEncryptionOffTheCableReadsAndAltersAll() throws Exception {
        Outcome job = run(Launcher.FOUR_VARIABLES, IN_THE_DATA, "REPRISE_ENCRYPTION=off");

        assertThat(job.output()).contains("1 has wrong data");
        assertThat(job.capture().contains(WORD)).isTrue();
        assertThat(job.capture().contains(machineId())).isTrue();
    }

    /** Each rank brings this to the rendezvous. */
    private static String machineId() throws Exception {
        return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
    }

    private Outcome run(Launcher launcher, long flipAt, String... variables) throws Exception {
        Path capture = folder.resolve("capture");
        Path output = folder.resolve("output");
        // Ranks that saw each other's processes would share memory, and leave the cable idle.
        List<String> rank =
                new ArrayList<>(List.of("unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "env"));
        rank.addAll(List.of(variables));
        rank.addAll(TwoHosts.java(Program.class));
        try (TwoHosts hosts = TwoHosts.tapped(capture, flipAt)) {
            List<Process> processes = new ArrayList<>();
            for (ProcessBuilder builder : launcher == Launcher.MPIEXEC
                    ? List.of(mpiexec(hosts, rank))
                    : List.of(hosts.rank(0, 2, rank), hosts.rank(1, 2, rank))) {
                processes.add(hosts.start(builder.redirectOutput(ProcessBuilder.Redirect.appendTo(output.toFile()))));
            }
            for (Process process : processes) {
                int status = process.waitFor();
                assertThat(status).as(Files.readString(output)).isZero();
            }
        }
        return new Outcome(Files.readString(output), Files.readString(capture, StandardCharsets.ISO_8859_1));
    }

    private ProcessBuilder mpiexec(TwoHosts hosts, List<String> rank) throws Exception {
        assumeTrue(Files.isExecutable(MPIEXEC) || Boolean.parseBoolean(System.getenv("CI")), "MPICH is not installed");
        Path ssh =
                Files.writeString(folder.resolve("ssh"), """
            #!/bin/bash
            while [[ $1 == -* ]]; do shift; done
            exec %s bash -c "${*:2}"
            """.formatted(String.join(" ", hosts.inside(1, List.of()))));
        assertThat(ssh.toFile().setExecutable(true)).isTrue();
        List<String> command =
                new ArrayList<>(List.of(MPIEXEC.toString(), "-launcher", "ssh", "-launcher-exec", ssh.toString()));
        command.addAll(List.of(
                "-iface", TwoHosts.INTERFACE, "-hosts", TwoHosts.address(0) + "," + TwoHosts.address(1), "-n", "2"));
        command.addAll(rank);
        ProcessBuilder builder = new ProcessBuilder(hosts.inside(0, command)).redirectErrorStream(true);
        builder.environment().keySet().removeIf(name -> name.startsWith("REPRISE_"));
        return builder;
    }

    /** One rank. */
    static final class Program {
        private Program() {}

        public static void main(String[] arguments) {
            MemorySegment expected =
                    MemorySegment.ofArray(WORD.repeat(BYTES / WORD.length()).getBytes(StandardCharsets.US_ASCII));
            try (Reprise reprise = Reprise.join()) {
                Communicator world = reprise.world();
                MemorySegment data = world.allocate(Datatype.BYTE, BYTES);
                if (world.rank() == 0) {
                    data.copyFrom(expected);
                }
                try {
                    world.init(Collective.broadcast(data, Datatype.BYTE, 0)).run();
                    world.barrier();
                    System.out.println(
                            world.rank() + (data.mismatch(expected) < 0 ? " has the data" : " has wrong data"));
                } catch (PeerFailedException e) {
                    System.out.println(world.rank() + " lost its peer: " + e.getMessage());
                }
            }
        }
    }
}

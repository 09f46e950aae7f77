package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Jobs under other people's launchers, each in namespaces of its own. {@code .ci/run} installs the launchers. */
@Tag("heavy")
@Timeout(240)
class ClusterLaunchersTest {
    static final Path TOOLS = Path.of(
            System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache"), "reprise");
    private static final String[] SUMS = {"0 of 3: 6", "1 of 3: 6", "2 of 3: 6"};

    /**
     * Makes the hosts 10.78.0.1 (this namespace) and 10.78.0.2. The command {@code $FOLDER/ssh HOST WORDS} runs on the
     * second.
     */
    private static final String TWO_HOSTS = """
            mount -t tmpfs tmpfs /run
            ip netns add far
            ip link add near type veth peer name far netns far
            ip address add 10.78.0.1/24 dev near; ip link set near up
            ip -n far address add 10.78.0.2/24 dev far; ip -n far link set far up; ip -n far link set lo up
            # The kernel can take a second to report a new link as running.
            until [[ $(ip link show near; ip -n far link show far) == *'state UP'*'state UP'* ]]; do sleep 0.05; done
            cat >"$FOLDER/ssh" <<'END'
            #!/bin/bash
            while [[ $1 == -* ]]; do shift; done
            exec ip netns exec far unshare --uts bash -c "hostname far; ${*:2}"
            END
            chmod +x "$FOLDER/ssh"
            export REPRISE_TRANSPORTS=tcp
            """;

    enum Launcher {
        MPICH(TOOLS.resolve("mpich/bin/mpiexec"), "\"$TOOL\""),
        OPEN_MPI(TOOLS.resolve("openmpi/bin/mpirun"), "\"$TOOL\" --allow-run-as-root --oversubscribe"),
        SLURM(
                Path.of("/usr/sbin/slurmd"),
                "src/test/resources/with-slurm \"$FOLDER\" srun --mpi=pmi2 --kill-on-bad-exit");

        private final Path tool;
        private final String command;

        Launcher(Path tool, String command) {
            this.tool = tool;
            this.command = command;
        }
    }

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void threeRanksSum(Launcher launcher) throws Exception {
        try (Started job = isolated(launcher.tool, launcher.command + " -n 3 \"$@\" sum")) {
            assertThat(job.result()).containsExactlyInAnyOrder(SUMS);
        }
    }

    /** The ranks are two, so that the one who waits cannot be taken for absent on a slow machine. */
    @ParameterizedTest
    @EnumSource
    void aRankThatNeverJoinsIsNamed(Launcher launcher) throws Exception {
        try (Started job =
                isolated(launcher.tool, "REPRISE_JOIN_TIMEOUT=3s " + launcher.command + " -n 2 \"$@\" sum hang")) {
            assertThat(job.status()).isNotZero();
            assertThat(job.err()).anyMatch(line -> line.contains("rank 1 of 2 did not join"));
        }
    }

    @Test
    void openMpiServesRanksWithAnotherAllocator() throws Exception {
        String script = "jemalloc=$(ls /usr/lib/*/libjemalloc.so.2)\n" + Launcher.OPEN_MPI.command
                + " -x LD_PRELOAD=$jemalloc -n 3 \"$@\" sum";
        try (Started job = isolated(Launcher.OPEN_MPI.tool, script)) {
            require(
                    job.status() == 0 || job.err().stream().noneMatch(line -> line.startsWith("ls:")),
                    "jemalloc is not installed");
            assertThat(job.result()).containsExactlyInAnyOrder(SUMS);
        }
    }

    @Test
    void aRankThatHasNoAddressTellsTheOthersWhy() throws Exception {
        String script = "\"$TOOL\" -n 1 \"$@\" sum : -n 1 -env REPRISE_INTERFACE absent0 \"$@\" sum";
        try (Started job = isolated(Launcher.MPICH.tool, script)) {
            assertThat(job.status()).isNotZero();
            assertThat(job.err()).anyMatch(line -> line.contains("rank 1") && line.contains("absent0"));
        }
    }

    @Test
    void mpichMayGiveAPortInPlaceOfADescriptor() throws Exception {
        try (Started job = isolated(
                Launcher.MPICH.tool,
                "unshare --uts bash -ec 'hostname localhost; \"$TOOL\" -pmi-port -n 3 \"$@\" sum' job \"$@\"")) {
            assertThat(job.result()).containsExactlyInAnyOrder(SUMS);
        }
    }

    @Test
    void theInnerOfTwoLaunchersMakesTheJob() throws Exception {
        String mpich = '"' + Launcher.MPICH.tool.toString() + '"';
        for (String script :
                List.of(mpich + " -n 1 " + Launcher.OPEN_MPI.command, Launcher.OPEN_MPI.command + " -n 1 " + mpich)) {
            try (Started job = isolated(Launcher.OPEN_MPI.tool, script + " -n 3 \"$@\" sum")) {
                assertThat(job.result()).containsExactlyInAnyOrder(SUMS);
            }
        }
    }

    @Test
    void mpichSpansTwoHosts() throws Exception {
        assertSumsAcrossHosts(
                Launcher.MPICH.tool,
                "\"$TOOL\" -launcher ssh -launcher-exec \"$FOLDER/ssh\""
                        + " -iface near -hosts 10.78.0.1,10.78.0.2 -n 3 \"$@\" sum");
    }

    @Test
    void openMpiSpansTwoHosts() throws Exception {
        assertSumsAcrossHosts(
                Launcher.OPEN_MPI.tool,
                Launcher.OPEN_MPI.command + " --mca plm_ssh_agent \"$FOLDER/ssh\" -x REPRISE_TRANSPORTS"
                        + " --host 10.78.0.1:2,10.78.0.2:1 -n 3 \"$@\" sum");
    }

    @Test
    void plainVariablesSpanTwoHosts() throws Exception {
        assertSumsAcrossHosts(Path.of(Started.REPRISE), """
                export REPRISE_SIZE=3 REPRISE_RENDEZVOUS=10.78.0.1:29400 REPRISE_TOKEN=0123456789abcdef
                REPRISE_RANK=2 ip netns exec far "$@" sum &
                REPRISE_RANK=1 "$@" sum &
                REPRISE_RANK=0 "$@" sum
                wait
                """);
    }

    private void assertSumsAcrossHosts(Path tool, String script) throws Exception {
        try (Started job = isolated(tool, TWO_HOSTS + script)) {
            assertThat(job.result()).containsExactlyInAnyOrder(SUMS);
        }
    }

    /** Runs a script whose arguments are the command of one rank. All that it starts ends with it. */
    private Started isolated(Path tool, String script) throws Exception {
        require(Files.isExecutable(tool), tool + " is not installed");
        List<String> unshare =
                List.of("unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc", "bash", "-ec");
        try (Started trial = new Started(folder, Map.of(), concat(unshare, "ip link set lo up"))) {
            require(trial.status() == 0, "namespaces need root and iproute2");
        }
        return new Started(
                folder,
                Map.of("TOOL", tool.toString(), "FOLDER", folder.toString(), "TMPDIR", folder.toString()),
                concat(
                        unshare,
                        "ip link set lo up\n" + script,
                        "job",
                        Started.REPRISE,
                        "java",
                        "-cp",
                        Started.TEST_CLASSES,
                        Started.PROBE));
    }

    private static List<String> concat(List<String> first, String... rest) {
        return Stream.concat(first.stream(), Stream.of(rest)).toList();
    }

    static void require(boolean condition, String reason) {
        assertThat(condition || !"true".equals(System.getenv("CI"))).as(reason).isTrue();
        assumeTrue(condition, reason);
    }
}

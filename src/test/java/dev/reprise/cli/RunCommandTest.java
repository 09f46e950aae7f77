package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real processes, started with {@code bin/reprise run}. */
@Tag("slow")
class RunCommandTest {
    @TempDir
    Path folder;

    private Started job;

    @AfterEach
    void endTheJob() {
        if (job != null) {
            job.close();
        }
    }

    @Test
    void aSourceFileRunsAsAJobWithoutAWordOnStandardError() throws Exception {
        Path sources = Files.createDirectories(folder.resolve("my sources/app"));
        Files.writeString(
                sources.resolve("Terms.java"), "package app; class Terms { static long of(int r) { return r + 1; } }");
        Path program = Files.writeString(sources.resolve("any-name.java"), """
            package app;
            public class Sum {
                public static void main(String[] args) {
                    try (var reprise = dev.reprise.Reprise.join()) {
                        var world = reprise.world();
                        long sum = world.allreduce(Terms.of(world.rank()), dev.reprise.api.Op.SUM);
                        System.out.println(world.rank() + " " + sum + " " + java.util.List.of(args));
                    }
                }
            }
            """);
        job = new Started(folder, Started.REPRISE, "run", "-n", "2", program.toString(), "-n", "a b", "--help", "@x");

        assertThat(job.result()).containsExactlyInAnyOrder("0 3 [-n, a b, --help, @x]", "1 3 [-n, a b, --help, @x]");
        assertThat(job.err()).isEmpty();
    }

    @Test
    void ranksGetTheirOwnCoresTheOptionsAndTheEnvironmentAndRankZeroTheInput() throws Exception {
        int processors = Runtime.getRuntime().availableProcessors();
        assumeTrue(processors >= 2, "binding needs two cores");
        run(
                Map.of("probe.name", "dotted"),
                "-n",
                "2",
                "-Dprobe=a b",
                "-J-XX:+UseParallelGC",
                Started.PROBE,
                "describe");
        try (OutputStream input = job.process().getOutputStream()) {
            input.write(new byte[5]);
        }

        assertThat(job.result())
                .contains(
                        "0 read 5",
                        "1 read 0",
                        "1 processors " + processors,
                        "1 property a b, variable dotted",
                        "1 collector PS MarkSweep");
        assertThat(job.out().stream().filter(line -> line.startsWith("Cpus")))
                .hasSize(2)
                .doesNotHaveDuplicates();
    }

    @Test
    void linesOfDifferentRanksNeverMix() throws Exception {
        run("-n", "3", Started.PROBE, "chatter");

        assertThat(job.result().stream().collect(Collectors.groupingBy(line -> line, Collectors.summingInt(_ -> 1))))
                .containsOnlyKeys("0".repeat(10_000), "1".repeat(10_000), "2".repeat(10_000))
                .allSatisfy((_, count) -> assertThat(count).isEqualTo(Probe.CHATTER_LINES));
    }

    @Test
    void aRankThatExitsBeforeJoiningIsNamedByTheOthers() throws Exception {
        run("-n", "2", Started.PROBE, "sum", "0");

        assertThat(job.status()).isOne();
        assertThat(job.err().getFirst())
                .endsWith("PeerFailedException: rank 1 exited with status 0 before all ranks had joined");
    }

    @Test
    void theFirstFailureIsNamedAndTheOthersAreEndedEvenIfTheyResist() throws Exception {
        run("-n", "2", Started.PROBE, "hang-deaf", "3");

        assertThat(job.status()).isEqualTo(3);
        assertThat(job.err())
                .containsExactly("reprise: rank 1 exited with status 3; ended ranks [0], which still ran 5 s later");
    }

    @Test
    void withKeepGoingTheSurvivorsDecideTheStatus() throws Exception {
        run("-n", "2", "--keep-going", Started.PROBE, "copy-input", "hang");
        job.descendantsAfter(1);
        ProcessHandle.of(pidOf(1)).orElseThrow().destroyForcibly();
        await().atMost(Duration.ofMinutes(1)).until(() -> !job.err().isEmpty());
        try (OutputStream input = job.process().getOutputStream()) {
            input.write("still here\n".getBytes(StandardCharsets.UTF_8));
        }

        assertThat(job.result()).endsWith("still here");
        assertThat(job.err()).containsExactly("reprise: rank 1 was killed by signal 9");
    }

    @Test
    void keepGoingDoesNotForgiveARankThatReportsFailure() throws Exception {
        run("-n", "2", "--keep-going", Started.PROBE, "0", "4");

        assertThat(job.status()).isEqualTo(4);
    }

    @Test
    void aSignalToTheLauncherReachesTheRanks() throws Exception {
        run("-n", "2", Started.PROBE, "hang");
        job.descendantsAfter(2);
        job.process().toHandle().destroy();

        assertThat(job.status()).isEqualTo(143);
        assertThat(job.out()).contains("0 was told to stop", "1 was told to stop");
    }

    @ParameterizedTest
    @CsvSource({"--keep-going, 7, hang", "--keep-going, 134, 0", "--keep-going, 134, 3", "--no-bind, 134, hang"})
    void anAbortEndsTheJobWithItsCode(String option, int code, String otherRank) throws Exception {
        run(Map.of(), "-n", "2", option, Started.PROBE, otherRank, "abort-" + code);

        assertThat(job.status()).isEqualTo(code);
        assertThat(job.err().getLast()).contains("rank 1 aborted the job with status " + code);
    }

    @Test
    void killingTheLauncherLeavesNoProcessAndNoFileAndTheTokenWasOnNoCommandLine() throws Exception {
        Path temporary = Files.createDirectory(folder.resolve("tmp"));
        run(Map.of("JAVA_TOOL_OPTIONS", "-Djava.io.tmpdir=" + temporary), "-n", "2", Started.PROBE, "hang-deaf");
        List<ProcessHandle> processes = job.descendantsAfter(2);
        String token = Files.readString(Path.of(Splitter.on('\0')
                .splitToStream(proc(pidOf(0), "environ"))
                .filter(variable -> variable.startsWith("REPRISE_TOKEN_FILE="))
                .findFirst()
                .orElseThrow()
                .replace("REPRISE_TOKEN_FILE=", "")));
        assertThat(token).hasSize(64);
        assertThat(processes)
                .hasSize(3)
                .allSatisfy(each -> assertThat(proc(each.pid(), "cmdline")).doesNotContain(token));
        assertThat(temporary).isNotEmptyDirectory();
        assertThat(new ProcessBuilder("bash", "-c", "kill -STOP " + pidOf(1))
                        .start()
                        .waitFor())
                .isZero();

        job.process().destroyForcibly();

        Started.assertAllEnd(processes);
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void tagsMarkEveryLineEvenTheLastOneThatIsNotEnded() throws Exception {
        run("--hosts", "localhost:2", "--tag-output", Started.PROBE, "chatter");

        assertThat(job.result()).hasSize(2 * Probe.CHATTER_LINES);
        assertThat(job.out()).containsOnly("[0] " + "0".repeat(10_000), "[1] " + "1".repeat(10_000));
    }

    @Test
    void onlyTheDebuggedRankWaitsForADebuggerAndJpsListsTheOthers() throws Exception {
        run("-n", "2", "--debug", "1:0", "--profile", Started.PROBE, "hang");
        job.descendantsAfter(2);

        assertThat(job.out())
                .satisfiesExactlyInAnyOrder(
                        line -> assertThat(line).startsWith("0 is process"),
                        line -> assertThat(line).startsWith("Listening for transport dt_socket at address"));
        assertThat(proc(pidOf(0), "environ")).contains("REPRISE_PROFILE=on\0", "REPRISE_JOIN_TIMEOUT=10080m\0");
        try (Started jps = new Started(folder, System.getProperty("java.home") + "/bin/jps")) {
            assertThat(jps.result()).contains(pidOf(0) + " Probe");
        }
    }

    @Test
    void lostRanksAreReplacedUntilTheRestartsRunOut() throws Exception {
        run("-n", "1", "--restarts", "2", Started.PROBE, "hang");
        for (int life = 1; life <= 3; life++) {
            job.descendantsAfter(life);
            ProcessHandle.of(Long.parseLong(job.out().getLast().replace("0 is process ", "")))
                    .orElseThrow()
                    .destroyForcibly();
        }

        assertThat(job.status()).isEqualTo(137);
        assertThat(job.err())
                .containsExactly(
                        "reprise: rank 0 was killed by signal 9; starting a replacement, with 1 more allowed",
                        "reprise: rank 0 was killed by signal 9; starting a replacement, with 0 more allowed",
                        "reprise: rank 0 was killed by signal 9");
    }

    @Test
    void aRankThatFailsByItselfIsNotReplaced() throws Exception {
        run("-n", "1", "--restarts", "2", Started.PROBE, "3");

        assertThat(job.status()).isEqualTo(3);
        assertThat(job.err()).containsExactly("reprise: rank 0 exited with status 3");
    }

    private void run(String... arguments) throws IOException {
        run(Map.of(), arguments);
    }

    private void run(Map<String, String> environment, String... arguments) throws IOException {
        job = new Started(
                folder,
                environment,
                Stream.concat(Stream.of(Started.REPRISE, "run", "-cp", Started.TEST_CLASSES), Stream.of(arguments))
                        .toList());
    }

    private long pidOf(int rank) throws IOException {
        String prefix = rank + " is process ";
        return Long.parseLong(job.out().stream()
                .filter(line -> line.startsWith(prefix))
                .findFirst()
                .orElseThrow()
                .substring(prefix.length()));
    }

    private static String proc(long pid, String file) throws IOException {
        return Files.readString(Path.of("/proc/" + pid, file), StandardCharsets.ISO_8859_1);
    }
}

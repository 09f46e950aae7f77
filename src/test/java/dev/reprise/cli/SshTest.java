package dev.reprise.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.reprise.testing.Certificates;
import dev.reprise.testing.TwoHosts;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * {@code reprise run --hosts} through real ssh. The launcher is on the first of {@link TwoHosts}. Each sshd has keys
 * and a configuration of its own, and sees neither the checkout nor the launcher's files.
 */
@Tag("heavy")
@Timeout(240)
class SshTest {
    private static final String NEAR = TwoHosts.address(0);
    private static final String FAR = TwoHosts.address(1);
    private static final String BOTH = NEAR + ",far";
    private static final Duration PATIENCE = Duration.ofSeconds(100);

    /** Takes the test's folder, and the folders to hide. */
    private static final String SSHD = """
        cd "$1"
        mount -t tmpfs tmpfs /run; mkdir /run/sshd
        for hidden in "${@:2}"; do [[ ! -d $hidden ]] || mount -t tmpfs tmpfs "$hidden"; done
        exec /usr/sbin/sshd -D -e -f "$1/sshd_config" $OPTIONS
        """;

    @TempDir
    static Path folder;

    private static TwoHosts hosts;
    private static Path work;
    private static final List<Process> servers = new ArrayList<>();

    private final Map<String, String> environment = new HashMap<>();
    private Started job;

    @BeforeAll
    static void startTheServers() throws Exception {
        ClusterLaunchersTest.require(Files.isExecutable(Path.of("/usr/sbin/sshd")), "sshd is not installed");
        ClusterLaunchersTest.require("root".equals(System.getProperty("user.name")), "sshd needs root");
        hosts = TwoHosts.make();
        work = Files.createDirectory(folder.resolve("work"));
        shell("""
            cd "$0"; mkdir bin home tmp
            echo 'printf "a login script that talks"' >home/.bashrc
            for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done
            echo "* $(<host.pub)" >known_hosts
            printf '%%s\\n' >sshd_config "HostKey $0/host" "AuthorizedKeysFile $0/user.pub" 'StrictModes no' \\
              'PidFile none' 'PermitRootLogin yes' 'PermitUserRC no' \\
              "SetEnv HOME=$0/home JAVA_TOOL_OPTIONS=-Djava.io.tmpdir=$0/tmp"
            printf '%%s\\n' >ssh_config 'Host far' 'HostName %2$s' 'Host behind' 'HostName %1$s' 'ProxyJump far' \\
              'Host locked' 'HostName %2$s' 'Port 2201' 'Host bare' 'HostName %2$s' 'Port 2202' \\
              'Host closed' 'HostName %2$s' 'Port 2203' 'Host *' "IdentityFile $0/user" 'IdentitiesOnly yes' \\
              'IdentityAgent none' "UserKnownHostsFile $0/known_hosts" 'GlobalKnownHostsFile none'
            printf '%%s\\n' >bin/ssh '#!/bin/sh' "echo >>'$0/logins'" \\
              "exec $(command -v ssh) -F '$0/ssh_config' \\"\\$@\\""
            chmod +x bin/ssh
            """.formatted(NEAR, FAR));
        serve(0, "");
        serve(1, "");
        serve(1, "-p 2201 -o PubkeyAuthentication=no");
        serve(1, "-p 2202", System.getProperty("java.home"), "/usr/lib/jvm", "/usr/java", "/opt");
    }

    @AfterAll
    static void stopTheServers() {
        if (hosts != null) {
            hosts.close();
        }
    }

    @AfterEach
    void nothingIsLeftOnTheHosts() throws IOException {
        try {
            await().atMost(PATIENCE).untilAsserted(() -> {
                assertThat(remoteProcesses().map(ProcessHandle::info)).isEmpty();
                assertThat(folder.resolve("tmp")).isEmptyDirectory();
            });
        } finally {
            job.close();
        }
    }

    @Test
    void theReadmesExampleRunsOnAHostWithoutRepriseWhichKeepsItForTheNextRun() throws Exception {
        List<String> example = List.of("--hosts", NEAR + ":2,far:2", "examples/ConjugateGradient.java");
        Files.deleteIfExists(folder.resolve("logins"));
        run(example);
        List<String> first = job.result();
        assertThat(job.err()).allMatch(line -> line.startsWith("Picked up JAVA_TOOL_OPTIONS"));
        assertThat(Files.readAllLines(folder.resolve("logins"))).hasSize(1);
        assertThat(folder.resolve("home/.cache/reprise/classes")).isNotEmptyDirectory();
        Map<Path, Object> kept = cachedJars();

        run(example);

        assertThat(job.result().getFirst()).isEqualTo(first.getFirst());
        assertThat(cachedJars()).isNotEmpty().isEqualTo(kept);
    }

    @Test
    void theTutorialsSumRunsOnTwoHosts() throws Exception {
        ManualTest.Lesson lesson = ManualTest.onTwoHosts();

        start(lesson.saveIn(work).stream()
                .map(word -> word.replace("alpha:", NEAR + ":").replace("beta:", "far:"))
                .toList());

        assertThat(job.result()).isEqualTo(lesson.output());
    }

    @Test
    void argumentsAndSettingsArriveAsTypedAndOnlyClassesLeaveTheWorkingFolder() throws Exception {
        Files.writeString(work.resolve("private.txt"), "not for other hosts");
        Files.writeString(work.resolve("Echo.java"), """
            void main(String[] args) throws Exception {
                try (var reprise = dev.reprise.Reprise.join()) {
                    long sum = reprise.world().allreduce(1L, dev.reprise.api.Op.SUM);
                    var resource = getClass().getResourceAsStream("/deep/resource");
                    IO.println(sum + " " + List.of(args) + System.getProperty("given") + System.getenv("GIVEN")
                            + new String(resource.readAllBytes()));
                }
            }
            """);
        Files.writeString(Files.createDirectories(work.resolve("res/deep")).resolve("resource"), " found");
        Files.writeString(work.resolve("hosts"), "# no rank is here\nfar slots=1\nbehind:1\n");
        Files.writeString(work.resolve("launch"), """
            cd "${0%/*}"; export LC_ALL=C.UTF-8 GIVEN=' $HOME'
            exec "$1" run --hostfile hosts --tag-output -cp .:res -Dgiven=' a  b' -x GIVEN \\
              Echo.java '' "it's" '$(id) *' größe
            """);
        environment.put(
                "REPRISE_TLS_KEY_STORE",
                Files.copy(Path.of(Certificates.VALID.path()), folder.resolve("keys"))
                        .toString());
        environment.put("REPRISE_TLS_KEY_STORE_PASSWORD", Certificates.PASSWORD);
        start(List.of("bash", work.resolve("launch").toString(), Started.REPRISE));

        String line = "2 [, it's, $(id) *, größe] a  b $HOME found";
        assertThat(job.result()).containsExactlyInAnyOrder("[0] " + line, "[1] " + line);
        try (Stream<Path> files = Files.walk(folder.resolve("home"))) {
            assertThat(files).noneMatch(file -> file.endsWith("private.txt"));
        }
    }

    @Test
    void mpjrunReadsItsMachinesFileAndRunsAJarWithItsLibraries() throws Exception {
        Files.writeString(work.resolve("machines"), "localhost\nfar\n");
        Files.writeString(work.resolve("Hello.java"), """
            public class Hello {
                public static void main(String[] args) {
                    mpi.MPI.Init(args);
                    System.out.println(args[0] + " " + Library.host());
                    mpi.MPI.Finalize();
                }
            }
            class Library { static String host() { return System.getenv("REPRISE_HOST"); } }
            """);
        start(List.of(
                "bash",
                "-ec",
                """
            cd "$0"; mkdir lib; "$1/mpijavac" -d out Hello.java; echo 'Class-Path: ${x} lib/library.jar' >manifest
            "$2/jar" cf lib/library.jar -C out Library.class; "$2/jar" cfme hello.jar manifest Hello -C out Hello.class
            exec "$1/mpjrun.sh" -np 3 -dev niodev -jar hello.jar
            """,
                work.toString(),
                Path.of("bin").toAbsolutePath().toString(),
                System.getProperty("java.home") + "/bin"));

        assertThat(job.result()).containsExactlyInAnyOrder("0 localhost", "1 far", "2 localhost");
    }

    @Test
    void aRemoteRankZeroGetsAllOfTheInputAndNoOutputIsLost() throws Exception {
        probe("far:2", "copy-input", "chatter");
        List<String> lines =
                IntStream.range(0, 100_000).mapToObj(i -> "line " + i).toList();
        try (OutputStream input = job.process().getOutputStream()) {
            input.write((String.join("\n", lines) + "\n").getBytes(ISO_8859_1));
        }

        assertThat(job.result().stream().filter(line -> line.startsWith("line")).toList())
                .isEqualTo(lines);
        assertThat(job.out()).filteredOn("1".repeat(10_000)::equals).hasSize(Probe.CHATTER_LINES);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sum | throw   | 1 | rank 1 on far exited with status 1: java.lang.IllegalStateException: no luck
            0   | abort-7 | 7 | rank 1 on far aborted the job with status 7
            """)
    void theFirstFailureIsNamedWithItsHost(String near, String far, int status, String message) throws Exception {
        probe(BOTH, near, far);

        assertThat(job.status()).isEqualTo(status);
        assertThat(job.err().getLast()).startsWith("reprise: " + message);
    }

    @Test
    void aFailureHereEndsARemoteRankThatResists() throws Exception {
        probe(BOTH, "3", "hang-deaf");

        assertThat(job.status()).isEqualTo(3);
    }

    /** A terminal sends its signals to the whole group, ssh included. */
    @ParameterizedTest
    @CsvSource({"TERM, '', 143", "HUP, -, 129"})
    void aSignalToTheLauncherReachesRemoteRanks(String signal, String group, int status) throws Exception {
        probe(BOTH, "hang");
        List<ProcessHandle> processes = job.descendantsAfter(2);
        shell("kill -" + signal + " -- " + group + job.process().pid());

        assertThat(job.status()).isEqualTo(status);
        assertThat(job.out()).contains("0 was told to stop", "1 was told to stop");
        Started.assertAllEnd(processes);
    }

    @Test
    void killingTheLauncherLeavesNoProcessAndTheTokenWasOnNoCommandLine() throws Exception {
        probe(BOTH, "hang-deaf");
        List<ProcessHandle> processes = job.descendantsAfter(2);
        String variables = proc(remoteRank(), "environ");
        String token =
                Files.readString(Path.of(variables.replaceFirst("(?s).*REPRISE_TOKEN_FILE=([^\\x00]*).*", "$1")));
        assertThat(token).hasSize(64);
        assertThat(Stream.concat(processes.stream(), remoteProcesses()))
                .allSatisfy(each -> assertThat(proc(each, "cmdline") + proc(each, "environ"))
                        .doesNotContain(token));
        shell("kill -STOP " + remoteRank().pid());

        job.process().destroyForcibly();

        Started.assertAllEnd(processes);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHostThatIsCutOffOrLosesItsAgentIsNamedAndKeepsNoRank(boolean cut) throws Exception {
        environment.put("REPRISE_HEARTBEAT_TIMEOUT", cut ? "5s" : "");
        probe(BOTH, "copy-input", "hang-deaf");
        job.process().getOutputStream().close();
        List<ProcessHandle> processes = new ArrayList<>(job.descendantsAfter(1));
        remoteProcesses().forEach(processes::add);
        try {
            if (cut) {
                hosts.cut();
            } else {
                remoteRank().parent().orElseThrow().destroyForcibly();
            }

            assertThat(job.status()).isEqualTo(255);
            assertThat(job.err().getLast())
                    .startsWith(
                            "reprise: rank 1 on far was lost with its host (" + (cut ? "it was silent for 5 s)" : ""));
            Started.assertAllEnd(processes);
        } finally {
            shell(String.join(" ", hosts.inside(1, List.of("ip link set", TwoHosts.INTERFACE, "up"))));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "closed, Connection refused",
        "locked, Reprise types no password",
        "bare, it has no JDK 25",
        "192.0.2.3, No route to host"
    })
    void aHostThatCannotRunRanksIsNamedWithTheCauseAndNoRankStarts(String host, String cause) throws Exception {
        probe(BOTH + "," + host, "hang");

        assertThat(job.status()).isOne();
        assertThat(job.err())
                .singleElement()
                .asString()
                .startsWith("reprise run: host " + host + ": ")
                .contains(cause);
        assertThat(job.out()).isEmpty();
    }

    @Test
    void aRankThatIsLostWithItsHostIsReplacedOnAnother() throws Exception {
        Path program = Files.writeString(work.resolve("Elastic.java"), """
            import dev.reprise.api.*;
            void main() {
                long[] total = {0};
                Checkpoint state = Checkpoint.create().own(java.lang.foreign.MemorySegment.ofArray(total));
                dev.reprise.Reprise.runElastic(state, world -> {
                    while (state.step() < 10) {
                        if (state.step() == 5 && System.getenv("REPRISE_HOST").equals("far")) {
                            ProcessHandle.current().parent().orElseThrow().destroyForcibly();
                            new CountDownLatch(1).await();
                        }
                        total[0] += world.rank() + world.allreduce(1L, Op.SUM);
                        state.commit();
                    }
                    IO.println(world.rank() + " on " + System.getenv("REPRISE_HOST") + ": " + total[0]);
                });
            }
            """);
        run(List.of("--hosts", "far,root@" + NEAR, "--restarts", "1", program.toString()));

        assertThat(job.result()).containsExactlyInAnyOrder("0 on " + NEAR + ": 20", "1 on " + NEAR + ": 30");
        assertThat(job.err()).anyMatch(line -> line.startsWith("reprise: rank 0 on far was lost with its host"));
    }

    private void probe(String hostList, String... tasks) throws IOException {
        List<String> words = new ArrayList<>(List.of("--hosts", hostList, "-cp", Started.TEST_CLASSES, Started.PROBE));
        words.addAll(List.of(tasks));
        run(words);
    }

    private void run(List<String> words) throws IOException {
        start(Stream.concat(Stream.of(Started.REPRISE, "run"), words.stream()).toList());
    }

    /** The launcher leads a process group, as it does at a terminal. */
    private void start(List<String> command) throws IOException {
        environment.put("PATH", folder.resolve("bin") + ":" + System.getenv("PATH"));
        job = new Started(
                folder,
                environment,
                hosts.inside(
                        0, Stream.concat(Stream.of("setsid"), command.stream()).toList()));
    }

    private ProcessHandle remoteRank() throws IOException {
        String line = job.out().stream()
                .filter(each -> each.startsWith("1 is"))
                .findFirst()
                .orElseThrow();
        return ProcessHandle.of(Long.parseLong(line.replace("1 is process ", "")))
                .orElseThrow();
    }

    /** Orphans are no descendants of sshd, but they keep the variables that it gave them. */
    private static Stream<ProcessHandle> remoteProcesses() {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().command().orElse("").matches(".*/(java|bash)"))
                .filter(process -> proc(process, "environ").contains("HOME=" + folder.resolve("home")));
    }

    private static String proc(ProcessHandle process, String file) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid(), file), ISO_8859_1);
        } catch (IOException e) {
            return ""; // The process has ended.
        }
    }

    private static Map<Path, Object> cachedJars() throws IOException {
        Map<Path, Object> inodes = new HashMap<>();
        try (Stream<Path> files = Files.walk(folder.resolve("home/.cache/reprise/files"))) {
            for (Path jar :
                    files.filter(file -> file.toString().endsWith(".jar")).toList()) {
                inodes.put(jar, Files.getAttribute(jar, "unix:ino"));
            }
        }
        return inodes;
    }

    private static void serve(int host, String options, String... alsoHidden) throws IOException {
        List<String> command = new ArrayList<>(List.of("unshare", "--mount", "bash", "-ec", SSHD, "sshd"));
        command.addAll(List.of(folder.toString(), Path.of("").toAbsolutePath().toString(), work.toString()));
        command.addAll(List.of(alsoHidden));
        Path log = folder.resolve("sshd" + servers.size());
        ProcessBuilder builder = new ProcessBuilder(hosts.inside(host, command)).redirectError(log.toFile());
        builder.environment().put("OPTIONS", options + " -o ListenAddress=" + TwoHosts.address(host));
        servers.add(hosts.start(builder));
        await().atMost(PATIENCE).untilAsserted(() -> assertThat(log).content().contains("Server listening"));
    }

    private static void shell(String script) throws Exception {
        try (Started shell = new Started(folder, "bash", "-ec", script, folder.toString())) {
            shell.result();
        }
    }
}

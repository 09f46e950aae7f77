package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.Reprise;
import dev.reprise.api.Op;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import mpi.MPI;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ranks as threads of one JVM, and MPJ Express's command line. */
@Tag("slow")
@Timeout(180)
class ThreadsTest {
    @TempDir
    Path folder;

    /** Rank 1 does what the argument says, while the others wait for it. */
    static final class Rank {
        private static int joins;

        void main(String[] args) throws Exception {
            if (args[0].equals("count")) {
                count();
                new Thread(Rank::count).start();
                return;
            }
            if (args[0].startsWith("mpi")) {
                MPI.Init(args);
                if (MPI.COMM_WORLD.getRank() == 1) {
                    if (args[0].equals("mpiAbort")) {
                        MPI.COMM_WORLD.abort(77);
                    }
                    System.exit(88);
                }
                MPI.COMM_WORLD.barrier(); // Its error is fatal, and must not hide the cause.
            }
            try (Reprise reprise = CompletableFuture.supplyAsync(Reprise::join).get()) {
                if (reprise.world().rank() == 1) {
                    switch (args[0]) {
                        case "throw" -> throw new IllegalStateException("no luck");
                        case "quit" -> System.exit(0);
                        case "return" -> {
                            return;
                        }
                        default -> System.exit(4);
                    }
                }
                if (args[0].equals("sleep")) {
                    new CountDownLatch(1).await();
                }
                reprise.world().barrier();
            }
        }

        private static void count() {
            try (Reprise reprise = Reprise.join()) {
                IO.println(reprise.world().allreduce(++joins, Op.SUM) + " in "
                        + ProcessHandle.current().pid());
            }
        }
    }

    /** Describes how it was started, and exits as soon as it can. */
    static final class Mpj {
        public static void main(String[] args) throws Exception {
            String[] own = CompletableFuture.supplyAsync(() -> MPI.Init(args)).get();
            String line = String.join(" ", "" + MPI.COMM_WORLD.Rank(), args[0], args[1], String.join("+", own));
            MPI.Finalize();
            IO.println(line + " " + System.getProperty("given") + " " + Files.exists(Path.of("machines")) + " "
                    + Thread.currentThread().getName());
            System.exit(0);
        }
    }

    /** Ends in one of the untidy ways of programs for MPJ Express. */
    static final class Untidy {
        public static void main(String[] args) throws Exception {
            String deed = MPI.Init(args)[0];
            switch (deed) {
                case "finalizeInHook" ->
                    Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                        MPI.Finalize();
                        IO.println("done");
                    }));
                case "barrierInHook" -> Runtime.getRuntime().addShutdownHook(new Thread(MPI.COMM_WORLD::barrier));
                case "freeAndReturn" -> {
                    MPI.COMM_WORLD.Irecv(new int[1], 0, 1, MPI.INT, MPI.ANY_SOURCE, 0)
                            .Free();
                    MPI.COMM_WORLD.Barrier();
                    IO.println("done");
                }
                default -> {
                    MPI.Finalize();
                    if (MPI.COMM_WORLD.Rank() == 1) {
                        System.exit(0);
                    }
                    // This outlasts the time that a failure would leave it.
                    IO.println(new CountDownLatch(1).await(6, TimeUnit.SECONDS) ? "early" : "done");
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "multicore, finalizeInHook, 2",
        "hybdev, finalizeInHook, 2",
        "multicore, freeAndReturn, 2",
        "multicore, outliveAnExit, 1"
    })
    void anUntidyEndLosesNothing(String device, String deed, int lines) throws Exception {
        try (Started job = ide(Starter.class, "-np", "2", "-dev", device, Untidy.class.getName(), deed)) {
            assertThat(job.result()).hasSize(lines).containsOnly("done");
            assertThat(job.err()).isEmpty();
        }
    }

    @Test
    void aFatalErrorInAShutdownHookEndsTheJvm() throws Exception {
        try (Started job = ide(Starter.class, "-np", "2", Untidy.class.getName(), "barrierInHook")) {
            assertThat(job.status()).isNotZero();
        }
    }

    @Test
    void inAnIdeEachRankHasItsOwnStaticsAndLivesAsLongAsItsThreads() throws Exception {
        try (Started job = ide(RankThreads.class, "-n", "3", Rank.class.getName(), "count")) {
            String first = "3 in " + job.process().pid();
            String second = "6 in " + job.process().pid();
            assertThat(job.result()).containsExactlyInAnyOrder(first, first, first, second, second, second);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            throw    | 1  | reprise: rank 1 threw java.lang.IllegalStateException: no luck
            mpiExit  | 88 | reprise: rank 1 called System.exit\\(88\\) at .*ThreadsTest.java:\\d+\\)
            mpiAbort | 77 | reprise: rank 1 aborted the job with status 77
            quit     | 0  | reprise: rank 1 called System.exit\\(0\\) .*
            return   | 1  | reprise: rank 0 threw dev.reprise.api.*Exception: .*rank 1.*
            sleep    | 4  | reprise: rank 1 called System.exit\\(4\\) .*; ended ranks \\[0], which still ran 5 s later
            """)
    void aRankEndsTheJobWithItsCause(String deed, int status, String lastLine) throws Exception {
        try (Started job = ide(RankThreads.class, "-n", "2", Rank.class.getName(), deed)) {
            assertThat(job.status()).isEqualTo(status);
            assertThat(job.err().getLast()).matches(lastLine);
        }
    }

    @Test
    void aRankThatEndsBeforeItJoinsIsNamedAndASourceFileGetsJvmOptions() throws Exception {
        Path source = Files.writeString(folder.resolve("Half.java"), """
            void main() {
                if (Thread.currentThread().getName().equals(System.getProperty("joiner"))) {
                    dev.reprise.Reprise.join();
                }
            }
            """);
        try (Started job = new Started(
                folder, Started.REPRISE, "run", "--threads", "-n", "2", "-Djoiner=rank-0", source.toString())) {
            assertThat(job.status()).isOne();
            assertThat(job.err().getLast()).endsWith("rank 1 ended before all ranks had joined");
        }
    }

    @Test
    void aCollectorThatTheEnvironmentNamesClashesWithNoneOfOurs() throws Exception {
        List<String> command =
                List.of("bin/mpjrun.sh", "-dev", "multicore", "-cp", Started.TEST_CLASSES, Mpj.class.getName(), "a");
        try (Started job = new Started(folder, Map.of("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC"), command)) {
            assertThat(job.result()).containsExactly("0 0 1 a null false rank-0");
        }
    }

    @Test
    void theStarterTakesMpjsOptionsAnywhere() throws Exception {
        try (Started job = ide(Starter.class, Mpj.class.getName(), "a", "-np", "2", "-b")) {
            assertThat(job.result())
                    .containsExactlyInAnyOrder("0 0 2 a+-b null false rank-0", "1 1 2 a+-b null false rank-1");
            assertThat(job.err()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"multicore, rank-0", "hybdev, main"})
    void mpjrunsDeviceChoosesThreadsOrProcesses(String device, String thread) throws Exception {
        Path machines = Files.writeString(folder.resolve("machines"), "# this host\nlocalhost\n\n127.0.0.1\n");
        List<String> command = new ArrayList<>(List.of("bin/mpjrun.sh", "-dev", device, "-Dgiven=yes"));
        command.addAll(List.of("-wdir", folder.toString(), "-machinesfile", machines.toString()));
        command.addAll(List.of("-cp", Started.TEST_CLASSES, Mpj.class.getName(), "a"));
        try (Started job = new Started(folder, Map.of(), command)) {
            assertThat(job.result()).containsExactly("0 0 1 a yes true " + thread);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -np 2                                     | usage: mpjrun.sh
            App -np                                   | -np needs a value
            -dev warp App                             | there is no device warp
            -dev niodev -machinesfile FOLDER/none App | none: no such file
            -dev niodev -machinesfile FOLDER/bad App  | bad:2: '-x' is not a host
            -np 2000 App                              | the number of threads is 2000, not 1 to 1024
            """)
    void aMistakeGetsOneLine(String arguments, String message) throws Exception {
        Files.writeString(folder.resolve("bad"), "localhost\n-x\n");
        try (Started job = ide(
                Starter.class, arguments.replace("FOLDER", folder.toString()).split(" "))) {
            assertThat(job.status()).isNotZero();
            assertThat(job.err()).singleElement().asString().contains(message);
        }
    }

    /** Like an IDE, this puts the program on the same class path as Reprise. */
    private Started ide(Class<?> main, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(RankJvm.java(), "-XX:TieredStopAtLevel=1"));
        command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-cp", Program.ownClassPath(), main.getName()));
        command.addAll(List.of(arguments));
        return new Started(folder, Map.of(), command);
    }
}

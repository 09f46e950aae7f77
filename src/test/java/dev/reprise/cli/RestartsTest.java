package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.reprise.Reprise;
import dev.reprise.api.Checkpoint;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the launcher makes of lost ranks and their replacements. */
@Tag("slow")
class RestartsTest {
    private static final int KILLED = 137;

    @TempDir
    Path folder;

    @Test
    void aRankThatIsLostWhileItWritesTheResultsFailsTheJob() throws Exception {
        try (Started job = run("lost-after")) {
            assertThat(job.status()).isEqualTo(KILLED);
            assertThat(job.err()).containsExactly("reprise: rank 0 was killed by signal 9");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void itFailsTheJobEvenIfNoOtherRankHasExitedYet(int restarts) throws Exception {
        try (Started job = run("lost-first", restarts)) {
            assertThat(job.status()).isEqualTo(KILLED);
            assertThat(job.err().getLast()).startsWith("reprise: rank 0 was killed by signal 9 after the job's last");
        }
    }

    @Test
    void aReplacementThatFailsLeavesTheJobGoing() throws Exception {
        try (Started job = run("bad-replacement")) {
            await().atMost(Duration.ofSeconds(100))
                    .until(() -> job.err().stream().anyMatch(line -> line.contains("status 3")));
            job.process().getOutputStream().close();

            assertThat(job.status()).isZero();
            assertThat(job.err()).contains("reprise: rank 1 exited with status 3; the job goes on without it");
        }
    }

    @Test
    void aJobThatIsNotElasticGetsNoReplacementAndKeepsItsCause() throws Exception {
        try (Started job = run("not-elastic")) {
            assertThat(job.status()).isEqualTo(KILLED);
            assertThat(job.err().getLast()).startsWith("reprise: rank 0 was killed by signal 9");
        }
    }

    private Started run(String story) throws IOException {
        return run(story, 1);
    }

    private Started run(String story, int restarts) throws IOException {
        return new Started(
                folder,
                Map.of(),
                List.of(
                        Started.REPRISE,
                        "run",
                        "-n",
                        "2",
                        "--restarts",
                        Integer.toString(restarts),
                        "-cp",
                        Started.TEST_CLASSES,
                        Rank.class.getName(),
                        story,
                        folder.resolve("died").toString()));
    }

    static final class Rank {
        public static void main(String[] args) throws Exception {
            boolean first = "0".equals(System.getenv("REPRISE_RANK"));
            Path died = Path.of(args[1]);
            if (Files.exists(died)) {
                System.exit(3);
            }
            if (args[0].equals("not-elastic")) {
                try (Reprise reprise = Reprise.join()) {
                    if (first) {
                        Runtime.getRuntime().halt(KILLED);
                    }
                    reprise.world().barrier();
                }
            }
            Checkpoint state = Checkpoint.create().shared(MemorySegment.ofArray(new long[1]));
            Reprise.runElastic(state, _ -> {
                state.commit();
                if (args[0].equals("bad-replacement") && !first) {
                    Files.createFile(died);
                    Runtime.getRuntime().halt(KILLED);
                }
                state.commit();
            });
            if (args[0].equals("lost-first")) {
                if (first) {
                    Files.writeString(
                            died.resolveSibling("pid"),
                            Long.toString(ProcessHandle.current().pid()));
                    Files.move(died.resolveSibling("pid"), died);
                    Runtime.getRuntime().halt(KILLED);
                }
                while (!Files.exists(died)
                        || ProcessHandle.of(Long.parseLong(Files.readString(died)))
                                .isPresent()) {
                    Thread.sleep(10);
                }
            } else if (first) {
                if (args[0].equals("lost-after")) {
                    // The launcher takes an exit off the reaper's list, beside the token, as it deals with it.
                    Path peer = Path.of(System.getenv("REPRISE_TOKEN_FILE")).resolveSibling("1.pid");
                    while (Files.exists(peer)) {
                        Thread.sleep(10);
                    }
                    Runtime.getRuntime().halt(KILLED);
                }
                var _ = System.in.read();
            }
        }
    }
}

package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ways in which {@code java} starts a program, under {@code bin/reprise}. */
@Tag("slow")
class JavaFormsTest {
    @TempDir
    Path folder;

    @Test
    void aJarRunsWithJavasOwnOptions() throws Exception {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, Started.PROBE);
        manifest.getMainAttributes()
                .put(
                        Attributes.Name.CLASS_PATH,
                        Path.of(Started.TEST_CLASSES).toUri().toString());
        Path jar = folder.resolve("app.jar");
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
        try (Started job = new Started(
                folder,
                Started.REPRISE,
                "run",
                "-n",
                "2",
                "-ea",
                "-XX:+UseParallelGC",
                "--add-opens",
                "java.base/java.lang=ALL-UNNAMED",
                "-jar",
                jar.toString(),
                "describe")) {
            job.process().getOutputStream().close();
            assertThat(job.result()).contains("0 collector PS MarkSweep", "1 collector PS MarkSweep");
        }
    }

    @Test
    void theLastLineNamesTheRankThatThrewAndNotThoseThatExitedBeforeIt() throws Exception {
        try (Started job = new Started(
                folder,
                Started.REPRISE,
                "run",
                "-n",
                "3",
                "-cp",
                Started.TEST_CLASSES,
                Started.PROBE,
                "sum",
                "throw",
                "sum")) {
            assertThat(job.status()).isOne();
            assertThat(job.err().getLast()).startsWith("reprise: rank 1 ").contains("IllegalStateException: no luck");
        }
    }

    @Test
    void aRankThatALauncherHasBoundGetsACollectorForItsOwnCpus() throws Exception {
        assumeTrue(Runtime.getRuntime().availableProcessors() > 1);
        try (Started job = new Started(
                folder,
                Map.of("PMI_RANK", "0"),
                List.of(
                        "bash",
                        "-c",
                        "taskset -c \"$(awk -F'[\\t,-]' '/Cpus_allowed_list/ {print $2}' /proc/self/status)\" \"$@\""
                                + " </dev/null; true",
                        "job",
                        Started.REPRISE,
                        "java",
                        "-cp",
                        Started.TEST_CLASSES,
                        Started.PROBE,
                        "describe"))) {
            assertThat(job.result()).contains("0 collector Copy").doesNotContain("0 processors 1");
        }
    }

    @Test
    void aLimitOnFileSizeIsNamed() throws Exception {
        try (Started job = new Started(
                folder,
                "bash",
                "-c",
                "ulimit -f 32; exec \"$@\"",
                "job",
                Started.REPRISE,
                "java",
                "-cp",
                Started.TEST_CLASSES,
                Started.PROBE,
                "sum")) {
            assertThat(job.status()).isOne();
            assertThat(job.err()).anyMatch(line -> line.contains("ulimit -f"));
        }
    }
}

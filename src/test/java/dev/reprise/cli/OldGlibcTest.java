package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The C libraries of RHEL 7, which has no {@code memfd_create}, and of RHEL 8. {@code .ci/run} installs them. */
@Tag("heavy")
@Timeout(180)
@EnabledOnOs(value = OS.LINUX, architectures = "amd64")
class OldGlibcTest {
    @ParameterizedTest
    @CsvSource({"2.17, tcp", "2.28, shm"})
    void everyKindOfCallWorks(String version, String transport) throws IOException {
        Path libraries =
                ClusterLaunchersTest.TOOLS.resolve("glibc-" + version + "/x86_64-conda-linux-gnu/sysroot/lib64");
        Path loader = libraries.resolve("ld-linux-x86-64.so.2");
        ClusterLaunchersTest.require(Files.isExecutable(loader), loader + " is not installed");

        Process process = new ProcessBuilder(
                        loader.toString(),
                        "--library-path",
                        libraries + ":" + Path.of(System.getProperty("java.home"), "lib"),
                        RankJvm.java(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        LaptopTest.Work.class.getName(),
                        "local")
                .redirectErrorStream(true)
                .start();

        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.onExit().join().exitValue()).as(output).isZero();
        assertThat(output).containsOnlyOnce("right, over " + transport);
    }
}

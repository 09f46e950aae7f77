package dev.reprise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.cli.Started;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs each {@link NativeMemoryProgram} in a JVM with a small heap, where {@code System.gc()} does nothing. */
@Timeout(180)
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class NativeMemoryTest {
    @ParameterizedTest
    @EnumSource(NativeMemoryProgram.class)
    void nothingPilesUp(NativeMemoryProgram program, @TempDir Path folder) throws Exception {
        try (Started job = new Started(
                folder,
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Xmx64m",
                // With a large young generation and a high limit, the JVM has no reason of its own to collect.
                "-Xms64m",
                "-Xmn48m",
                "-XX:MaxDirectMemorySize=" + (program == NativeMemoryProgram.MESSAGES_AT_A_LOW_LIMIT ? "8m" : "1g"),
                "-XX:+DisableExplicitGC",
                "-cp",
                System.getProperty("java.class.path"),
                NativeMemoryProgram.class.getName(),
                program.name())) {
            assertThat(job.result()).containsExactly("checked");
        }
    }
}

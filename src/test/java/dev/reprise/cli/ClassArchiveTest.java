package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
@Timeout(120)
class ClassArchiveTest {
    @TempDir
    Path folder;

    @Test
    void itIsUsedWhileItIsWholeAndIgnoredOnceItIsDamaged() throws IOException {
        String classPath = jars();
        List<String> options = ClassArchive.options(folder, classPath);
        assertThat(rehearse(options, classPath)).contains("dev.reprise.Reprise source: shared objects file");
        try (Stream<Path> files = Files.list(folder)) {
            Path archive = files.findFirst().orElseThrow();
            byte[] bytes = Files.readAllBytes(archive);
            Arrays.fill(bytes, bytes.length / 4, bytes.length / 2, (byte) 1);
            Files.delete(archive);
            Files.write(archive, bytes);
        }
        assertThat(ClassArchive.options(folder, classPath)).isEqualTo(options);
        assertThat(rehearse(options, classPath))
                .contains("dev.reprise.Reprise source: file:")
                .doesNotContain("[error]", "[warning]");
    }

    @Test
    void aCacheThatCannotBeWrittenIsDoneWithout() throws IOException {
        assertThat(ClassArchive.options(Files.createFile(folder.resolve("file")).resolve("below"), jars()))
                .isEmpty();
    }

    private static String jars() throws IOException {
        try (Stream<Path> built = Files.list(Path.of("target"))) {
            Path jar = built.filter(file -> file.getFileName().toString().matches("reprise-[\\d.]+\\.jar"))
                    .findFirst()
                    .orElseThrow();
            return String.join(
                    File.pathSeparator, jar.toString(), "target/lib/guava.jar", "target/lib/failureaccess.jar");
        }
    }

    private static String rehearse(List<String> options, String classPath) throws IOException {
        List<String> command = new ArrayList<>(RankJvm.basicCommand());
        command.addAll(options);
        command.addAll(
                List.of("-XX:TieredStopAtLevel=1", "-Xlog:class+load", "-cp", classPath, Rehearsal.class.getName()));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.onExit().join().exitValue()).isZero();
        return output;
    }
}

package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.Reprise;
import dev.reprise.api.Op;
import dev.reprise.internal.kernel.Kernels;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
@Timeout(240)
class ClassArchiveTest {
    private static final String ARCHIVED = "dev.reprise.Reprise source: shared objects file";
    private static final String LINKED = "Using AOT-linked classes: true";

    @TempDir
    Path folder;

    @Test
    void launcherAndRanksUseItOnlyWhileItIsWholeAndFresh() throws Exception {
        Path jar = install();
        assertThat(run()).contains(ARCHIVED, LINKED, "launcher has it: false", "kernels: " + Kernels.describe());
        assertThat(run()).contains(ARCHIVED, LINKED, "launcher has it: true");
        Path root = folder.resolve("reprise/classes");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(root)))
                .isEqualTo("rwx------");

        // An archive tool may put an older jar in a newer one's place.
        FileTime time = Files.getLastModifiedTime(jar);
        Files.setLastModifiedTime(jar, FileTime.fromMillis(time.toMillis() - 60_000));
        assertThat(run("-Xshare:auto")).contains("launcher has it: false").doesNotContain(ARCHIVED);
        Files.setLastModifiedTime(jar, time);

        try (Stream<Path> files = Files.walk(root)) {
            Path archive = files.filter(file -> file.endsWith("classes.aot"))
                    .findFirst()
                    .orElseThrow();
            byte[] bytes = Files.readAllBytes(archive);
            Arrays.fill(bytes, bytes.length / 4, bytes.length / 2, (byte) 1);
            Files.delete(archive);
            Files.write(archive, bytes);
        }
        assertThat(run()).contains(ARCHIVED, LINKED, "launcher has it: false");
    }

    @Test
    void ranksWithOtherModulesAndALargeHeapHaveOneToo() throws Exception {
        install();
        assertThat(run("--add-opens=java.base/java.lang=ALL-UNNAMED", "-Xmx40g"))
                .contains(ARCHIVED, "kernels: " + Kernels.describe())
                .doesNotContain(LINKED);
    }

    @ParameterizedTest
    @CsvSource({
        "-ea -Dname=value -Xmx31g -cp app-p App, true, false",
        "-Xmx1g -Xmx32G, true, true",
        "-XX:MaxHeapSize=40000000000, true, true",
        "-Xmx40g -Xmx4096m, true, false",
        "-Xmx1g -XX:+UseZGC, false, true",
        "-Xmx1g -javaagent:a.jar, false, false",
        "-Xmx1g -p mods, false, false",
        "-XX:MaxRAMPercentage=0.001, true, false"
    })
    void theKindFollowsTheOptions(String options, boolean linked, boolean widePointers) {
        assertThat(RankJvm.archiveKind(options)).isEqualTo(new ClassArchive.Kind(linked, widePointers));
    }

    @Test
    void aCacheThatCannotBeWrittenIsDoneWithout() throws IOException {
        Path file = Files.createFile(folder.resolve("file"));
        assertThat(new ClassArchive(file.resolve("below"), file.toString(), ClassArchive.Kind.USUAL).options())
                .isEmpty();
    }

    @Test
    void aRehearsalThatFailsIsNotRepeatedAtOnce() throws IOException {
        String noJar = Files.createFile(folder.resolve("empty.jar")).toString();
        ClassArchive archive = new ClassArchive(folder.resolve("cache"), noJar, ClassArchive.Kind.USUAL);
        assertThat(archive.options()).isEmpty();
        FileTime tried = Files.getLastModifiedTime(folder.resolve("cache"));
        assertThat(archive.options()).isEmpty();
        assertThat(Files.getLastModifiedTime(folder.resolve("cache"))).isEqualTo(tried);
    }

    /** Copies the script and the jars as a release has them, and returns Reprise's own jar. */
    private Path install() throws Exception {
        Path lib = Files.createDirectory(folder.resolve("lib"));
        Path script = Files.createDirectory(folder.resolve("bin")).resolve("reprise");
        Files.copy(Path.of(Started.REPRISE), script);
        List<Path> copies = new ArrayList<>();
        try (Started started =
                new Started(folder, Started.REPRISE, "java", "-cp", Started.TEST_CLASSES, ClassPath.class.getName())) {
            for (String entry : started.result()) {
                if (entry.endsWith(".jar")) {
                    copies.add(Files.copy(
                            Path.of(entry), lib.resolve(Path.of(entry).getFileName())));
                }
            }
        }
        return copies.getFirst();
    }

    private String run(String... options) throws Exception {
        List<String> command =
                new ArrayList<>(List.of(folder.resolve("bin/reprise").toString(), "run", "-n", "2"));
        command.addAll(List.of(options));
        command.addAll(List.of("-Xlog:class+load,aot", "-cp", Started.TEST_CLASSES, Rank.class.getName()));
        try (Started started = new Started(folder, Map.of("XDG_CACHE_HOME", folder.toString()), command)) {
            List<String> lines = started.result();
            assertThat(lines).contains("sum: 3");
            return String.join("\n", lines);
        }
    }

    static final class ClassPath {
        private ClassPath() {}

        public static void main(String[] args) {
            System.out.println(System.getProperty("java.class.path").replace(File.pathSeparatorChar, '\n'));
        }
    }

    static final class Rank {
        private Rank() {}

        public static void main(String[] args) {
            try (Reprise reprise = Reprise.join()) {
                long sum = reprise.world().allreduce(reprise.world().rank() + 1L, Op.SUM);
                String launcher = ProcessHandle.current()
                        .parent()
                        .flatMap(parent -> parent.info().commandLine())
                        .orElseThrow();
                System.out.print("\nsum: " + sum + "\nlauncher has it: " + launcher.contains("-XX:AOTCache=")
                        + "\nkernels: " + Kernels.describe() + "\n");
            }
        }
    }
}

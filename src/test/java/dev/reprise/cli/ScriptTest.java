package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code bin/reprise}, in a checkout whose only source is a stand-in for the command. */
@Tag("slow")
class ScriptTest {
    @TempDir
    Path folder;

    @Test
    void itBuildsOnceForManyCallersAndAgainAfterAChangeAndAlsoRunsFromAnArchive() throws Exception {
        Path home = folder.resolve("a checkout");
        Files.createDirectories(home.resolve("target/lib"));
        write(home.resolve("pom.xml"), "<version>1.0</version>");
        write(home.resolve("target/quick/pom.xml"), "<version>1.0</version>");
        writeMain(home, "first");
        Files.createSymbolicLink(folder.resolve("near"), folder.relativize(install(home)));
        String link = Files.createSymbolicLink(folder.resolve("far"), folder.resolve("near"))
                .toString();

        try (Started one = new Started(folder, link, "a b");
                Started two = new Started(folder, link, "c")) {
            assertThat(one.result()).containsExactly("first [a b]");
            assertThat(two.result()).containsExactly("first [c]");
            assertThat(Stream.concat(one.err().stream(), two.err().stream()))
                    .singleElement()
                    .asString()
                    .contains("building");
        }

        Path jar = home.resolve("target/quick/reprise.jar");
        Files.setLastModifiedTime(jar, FileTime.fromMillis(0));
        writeMain(home, "second");
        try (Started again = new Started(folder, link)) {
            assertThat(again.result()).containsExactly("second []");
        }

        Path archive = folder.resolve("an archive");
        Files.copy(jar, Files.createDirectories(archive.resolve("lib")).resolve("reprise.jar"));
        try (Started unpacked = new Started(
                folder,
                Map.of("JAVA_HOME", System.getProperty("java.home")),
                List.of(install(archive).toString()))) {
            assertThat(unpacked.result()).containsExactly("second []");
            assertThat(unpacked.err()).isEmpty();
        }
    }

    @Test
    void javaBecomesOneJvmWithTheUsersClassPathAdded() throws Exception {
        try (Started jvm = new Started(
                folder,
                Started.REPRISE,
                "java",
                "--add-opens",
                "java.base/java.lang=ALL-UNNAMED",
                "-cp",
                Started.TEST_CLASSES,
                Started.PROBE,
                "hang",
                "-cp")) {
            assertThat(jvm.descendantsAfter(1)).isEmpty();
            assertThat(jvm.out())
                    .containsExactly("0 is process " + jvm.process().pid());
        }
    }

    private static Path install(Path home) throws IOException {
        Path script = Files.createDirectories(home.resolve("bin")).resolve("reprise");
        return Files.copy(Path.of(Started.REPRISE), script, StandardCopyOption.COPY_ATTRIBUTES);
    }

    private static void writeMain(Path home, String word) throws IOException {
        write(home.resolve("src/main/java/dev/reprise/cli/Main.java"), """
            package dev.reprise.cli;
            class Main { void main(String[] args) { IO.println("%s " + java.util.List.of(args)); } }
            """.formatted(word));
    }

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }
}

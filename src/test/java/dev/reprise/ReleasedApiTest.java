package dev.reprise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.cli.Started;
import dev.reprise.testing.Changelog;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.AccessModifier;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A program that was built on the last release still links, unless the changelog names the class or member. */
class ReleasedApiTest {
    private static final JApiCmpArchive RELEASED = new JApiCmpArchive(new File("config/released/api.jar"), "released");

    /** Programs implement these, so a new abstract method is a break too. */
    private static final String IMPLEMENTED =
            "dev.reprise.(spi.*|api.RankProgram|api.Op.Combiner|spark.PartitionProgram)";

    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    @TempDir
    Path folder;

    @Test
    void theChangelogNamesEveryBreak() throws Exception {
        assertThat(breaksIn(classesWithout("")))
                .as("breaks with no upgrade step in CHANGELOG.md")
                .allMatch(Changelog.read()::names);
    }

    @Test
    void aBreakPassesOnlyByAnUpgradeStepOfTheNextRelease() throws Exception {
        assertThat(breaksIn(classesWithout("LockMode.class"))).contains("LockMode");
        assertThat(new Changelog("# C\n## Unreleased\n### Upgrading\n- `LockMode` is gone").names("LockMode"))
                .isTrue();
        assertThat(new Changelog("# C\n## Unreleased\n- `LockMode`\n## 1\n### Upgrading\n- `LockMode`")
                        .names("LockMode"))
                .isFalse();
    }

    /** Names such as {@code Plan} and {@code Plan.await}. */
    private static List<String> breaksIn(JApiCmpArchive current) {
        JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
        options.setAccessModifier(AccessModifier.PROTECTED);
        options.getIgnoreMissingClasses().setIgnoreAllMissingClasses(true);
        List<String> breaks = new ArrayList<>();
        for (JApiClass type : new JarArchiveComparator(options).compare(RELEASED, current)) {
            String name = type.getFullyQualifiedName().replaceAll(".*\\.", "").replace('$', '.');
            boolean implemented = type.getFullyQualifiedName().matches(IMPLEMENTED);
            Predicate<JApiCompatibility> broken = element -> element.getCompatibilityChanges().stream()
                    .anyMatch(change -> !change.isBinaryCompatible() || (implemented && !change.isSourceCompatible()));
            if (Stream.concat(Stream.of(type, type.getSuperclass()), type.getInterfaces().stream())
                    .anyMatch(broken)) {
                breaks.add(name);
            }
            if (type.getChangeStatus() != JApiChangeStatus.REMOVED) {
                type.getConstructors().stream().filter(broken).forEach(_ -> breaks.add(name));
                type.getMethods().stream().filter(broken).forEach(method -> breaks.add(name + "." + method.getName()));
                type.getFields().stream().filter(broken).forEach(field -> breaks.add(name + "." + field.getName()));
            }
        }
        return breaks;
    }

    private JApiCmpArchive classesWithout(String leftOut) throws Exception {
        Path root = Path.of(Reprise.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Path current = folder.resolve("current.jar");
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(current));
                Stream<Path> files = Files.walk(root)) {
            for (Path file : files.toList()) {
                String name = root.relativize(file).toString().replace(File.separatorChar, '/');
                if (name.matches("(mpi|dev/reprise(/api|/spi|/spark|/djl)?)/[^/]*\\.class")
                        && !file.getFileName().toString().equals(leftOut)) {
                    jar.putNextEntry(new JarEntry(name));
                    Files.copy(file, jar);
                }
            }
        }
        try (Started renaming = new Started(folder, JAVA, "src/build/MpiJavaNames.java", current.toString())) {
            renaming.result();
        }
        return new JApiCmpArchive(current.toFile(), "current");
    }
}

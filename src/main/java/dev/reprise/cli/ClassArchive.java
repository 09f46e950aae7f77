package dev.reprise.cli;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import dev.reprise.internal.wire.Log;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Reprise's classes as the JVM keeps them once it has loaded and linked them, which shortens the time to a first
 * result. It is made at the first launch, and lies in the user's cache. A JVM ignores one that does not fit it.
 */
final class ClassArchive {
    private static final int MOST_KEPT = 4;
    private static final Duration RETRY_AFTER = Duration.ofHours(1);
    private static final Duration REHEARSAL_LIMIT = Duration.ofSeconds(60);

    private ClassArchive() {}

    /**
     * The options with which a JVM uses the archive; none if there can be no archive. Its class path must begin with
     * this JVM's.
     */
    static List<String> options() {
        Path cache = Optional.ofNullable(System.getenv("XDG_CACHE_HOME"))
                .map(Path::of)
                .filter(Path::isAbsolute)
                .orElse(Path.of(System.getProperty("user.home"), ".cache"));
        return options(cache.resolve("reprise").resolve("classes"), System.getProperty("java.class.path", ""));
    }

    static List<String> options(Path folder, String classPath) {
        List<File> jars = Splitter.on(File.pathSeparator)
                .splitToStream(classPath)
                .map(File::new)
                .toList();
        if (!jars.stream().allMatch(File::isFile)) {
            return List.of(); // The JVM archives nothing from a folder.
        }
        String identity = RankJvm.java()
                + Runtime.version()
                + jars.stream()
                        .map(jar -> jar.getAbsolutePath() + jar.lastModified() + jar.length())
                        .toList();
        Path archive = folder.resolve(Integer.toHexString(identity.hashCode()) + ".jsa");
        try {
            if (isDue(archive.toFile())) {
                make(archive, classPath);
            }
            return Files.size(archive) == 0
                    ? List.of()
                    : List.of("-XX:SharedArchiveFile=" + archive, "-XX:+VerifySharedSpaces", "-Xlog:cds*=off,aot*=off");
        } catch (IOException unwritable) {
            Log.get().log(System.Logger.Level.DEBUG, "the ranks start without a class archive", unwritable);
            return List.of();
        }
    }

    /** A rehearsal that fails leaves an empty file, so that it is tried again after a while, and not at each launch. */
    private static boolean isDue(File archive) {
        return archive.length() == 0 && System.currentTimeMillis() - archive.lastModified() > RETRY_AFTER.toMillis();
    }

    private static void make(Path archive, String classPath) throws IOException {
        Path folder = Files.createDirectories(archive.resolveSibling(""));
        prune(folder);
        Path draft = Files.createTempFile(folder, "draft", ".jsa");
        List<String> command = new ArrayList<>(RankJvm.basicCommand());
        command.addAll(List.of(
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:ArchiveClassesAtExit=" + draft,
                "-cp",
                classPath,
                Rehearsal.class.getName()));
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.DISCARD);
        builder.environment()
                .keySet()
                .removeIf(name -> name.startsWith("REPRISE_") || RankJvm.OPTION_VARIABLES.contains(name));
        Process rehearsal = builder.start();
        rehearsal
                .onExit()
                .completeOnTimeout(rehearsal, REHEARSAL_LIMIT.toSeconds(), TimeUnit.SECONDS)
                .join();
        if (rehearsal.destroyForcibly().onExit().join().exitValue() == 0) {
            Files.move(draft, archive, StandardCopyOption.ATOMIC_MOVE);
        } else {
            Files.deleteIfExists(draft);
            MoreFiles.touch(archive);
        }
    }

    private static void prune(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            for (Path old : files.sorted(
                            Comparator.comparingLong(file -> -file.toFile().lastModified()))
                    .skip(MOST_KEPT - 1)
                    .toList()) {
                Files.deleteIfExists(old);
            }
        }
    }
}

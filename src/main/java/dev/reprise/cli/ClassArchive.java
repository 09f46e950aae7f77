package dev.reprise.cli;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.reprise.internal.wire.Log;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The JVM's ahead-of-time cache of the classes that a {@link Rehearsal} has loaded and linked. It is made at the first
 * launch, in a folder of the user's cache whose name is a hash of the JDK and the jars.
 *
 * <p>A JVM would run the old code of an archive that is stale, and could crash on one that is damaged. So the folder
 * has a <i>stamp</i> for the archive and for each file that it was made from: a file that holds the other's path and
 * has its time. {@code bin/reprise} finds the launcher's archive by these, with no process of its own.
 */
final class ClassArchive {
    private static final String FILE = "classes.aot";
    private static final String LOCK = "lock";
    private static final int MOST_KEPT = 6;
    private static final Duration RETRY_AFTER = Duration.ofHours(1);
    private static final Duration STEP_LIMIT = Duration.ofSeconds(60);

    /** What an archive and its JVM must agree on. Classes that are only loaded fit more JVMs, and save less. */
    record Kind(boolean linked, boolean widePointers) {
        /** That of most ranks, and of the launcher. */
        static final Kind USUAL = new Kind(true, false);

        private String label() {
            return (widePointers ? "wide-" : "") + (linked ? "linked-" : "loaded-");
        }
    }

    private final Path root;
    private final String classPath;
    private final Kind kind;
    private final List<Path> sources = new ArrayList<>();
    private final Path folder;

    ClassArchive(Path root, String classPath, Kind kind) {
        this.root = root;
        this.classPath = classPath;
        this.kind = kind;
        sources.add(Path.of(System.getProperty("java.home", ""), "lib", "modules"));
        for (String jar : Splitter.on(File.pathSeparator).split(classPath)) {
            sources.add(Path.of(jar).toAbsolutePath());
        }
        StringBuilder identity = new StringBuilder(System.getProperty("java.vm.version", ""));
        for (Path source : sources) {
            File file = source.toFile();
            identity.append(List.of(source, file.lastModified(), file.length()));
        }
        folder = root.resolve(kind.label() + Hashing.murmur3_128().hashUnencodedChars(identity));
    }

    /** The archive for a JVM whose class path begins with this one's. */
    static ClassArchive of(Kind kind) {
        // The scripts look under HOME, which need not be the folder that Java finds in the user's account.
        Path home = folderIn("HOME").orElse(Path.of(System.getProperty("user.home")));
        Path cache = folderIn("XDG_CACHE_HOME").orElse(home.resolve(".cache"));
        return new ClassArchive(
                cache.resolve("reprise").resolve("classes"), System.getProperty("java.class.path", ""), kind);
    }

    private static Optional<Path> folderIn(String variable) {
        return Optional.ofNullable(System.getenv(variable)).map(Path::of).filter(Path::isAbsolute);
    }

    /** The options with which a JVM uses the archive, which is made if need be; none if there can be no archive. */
    List<String> options() {
        if (!sources.stream().allMatch(Files::isRegularFile)) {
            return List.of(); // The JVM archives nothing from a folder.
        }
        try {
            requireOwn(Files.createDirectories(root));
            if (isDue()) {
                make();
            }
            requireOwn(folder);
            return isWhole() ? List.of("-XX:AOTCache=" + folder.resolve(FILE), "-Xlog:cds*=off,aot*=off") : List.of();
        } catch (IOException unusable) {
            Log.get().log(System.Logger.Level.DEBUG, "the ranks start without a class archive", unusable);
            return List.of();
        }
    }

    boolean isWhole() throws IOException {
        Path archive = folder.resolve(FILE);
        Path stamp = stampIn(folder, archive);
        return Files.exists(archive)
                && Files.exists(stamp)
                && Files.getLastModifiedTime(archive).equals(Files.getLastModifiedTime(stamp));
    }

    /** A rehearsal that fails leaves a mark, so that it is tried again after a while, and not at each launch. */
    private boolean isDue() throws IOException {
        long failed = folder.resolve("failed").toFile().lastModified();
        return !isWhole() && System.currentTimeMillis() - failed > RETRY_AFTER.toMillis();
    }

    /** Whoever can write an archive can run code in the ranks. Only a new file tells portably who this user is. */
    private static void requireOwn(Path path) throws IOException {
        Path probe = Files.createTempFile("reprise-", null);
        try {
            if (!Files.getOwner(path).equals(Files.getOwner(probe))) {
                throw new IOException(path + " belongs to another user");
            }
        } finally {
            Files.delete(probe);
        }
    }

    /** Launchers that start together wait for the first one's archive. A file's lock does not keep threads apart. */
    private void make() throws IOException {
        if (Files.getFileAttributeView(root, PosixFileAttributeView.class) != null) {
            Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwx------"));
        }
        synchronized (ClassArchive.class) {
            try (FileChannel lock =
                            FileChannel.open(root.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                    FileLock _ = lock.lock()) {
                if (isDue()) {
                    prune();
                    Path draft = Files.createTempDirectory(root, "draft-");
                    fill(draft);
                    Files.move(draft, folder, StandardCopyOption.ATOMIC_MOVE);
                }
            }
        }
    }

    private void fill(Path draft) throws IOException {
        for (Path source : sources) {
            stamp(draft, source, Files.getLastModifiedTime(source));
        }
        Path record = draft.resolve("record");
        Path archive = draft.resolve(FILE);
        String configuration = "-XX:AOTConfiguration=" + record;
        if (succeeds("-XX:AOTMode=record", configuration, Rehearsal.class.getName())
                && succeeds("-XX:AOTMode=create", configuration, "-XX:AOTCache=" + archive)) {
            try (FileChannel written = FileChannel.open(archive)) {
                written.force(true); // A power cut must not leave a stamp on half an archive.
            }
            stamp(draft, folder.resolve(FILE), Files.getLastModifiedTime(archive));
        } else {
            Files.deleteIfExists(archive);
            Files.createFile(draft.resolve("failed"));
        }
        Files.deleteIfExists(record);
    }

    private static void stamp(Path folder, Path file, FileTime time) throws IOException {
        Files.setLastModifiedTime(Files.writeString(stampIn(folder, file), file + "\n"), time);
    }

    private static Path stampIn(Path folder, Path file) {
        return folder.resolve(file.getFileName() + ".stamp");
    }

    private boolean succeeds(String... arguments) throws IOException {
        List<String> command = RankJvm.basicCommand(true);
        command.add(kind.linked() ? "-XX:+AOTClassLinking" : "-XX:-AOTClassLinking");
        command.add(kind.widePointers() ? "-XX:-UseCompressedOops" : "-XX:+UseCompressedOops");
        // With the rehearsal's profiles, C2 would begin on our code at once, and hold up the program's.
        command.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:-AOTRecordTraining"));
        // Cached adapters are machine code for this processor alone, and hosts with others may share the folder.
        command.add("-XX:-AOTAdapterCaching");
        command.addAll(List.of("-XX:+UseSerialGC", "-cp", classPath));
        command.addAll(List.of(arguments));
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.DISCARD);
        builder.environment()
                .keySet()
                .removeIf(name -> name.startsWith("REPRISE_") || RankJvm.OPTION_VARIABLES.contains(name));
        Process step = builder.start();
        step.onExit()
                .completeOnTimeout(step, STEP_LIMIT.toSeconds(), TimeUnit.SECONDS)
                .join();
        return step.destroyForcibly().onExit().join().exitValue() == 0;
    }

    /** Removes this archive's remains, and the oldest of the others. */
    private void prune() throws IOException {
        if (Files.exists(folder)) {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        try (Stream<Path> entries = Files.list(root)) {
            for (Path old : entries.filter(entry -> !entry.endsWith(LOCK))
                    .sorted(Comparator.comparingLong(entry -> -entry.toFile().lastModified()))
                    .skip(MOST_KEPT - 1)
                    .toList()) {
                MoreFiles.deleteRecursively(old, RecursiveDeleteOption.ALLOW_INSECURE);
            }
        }
    }
}

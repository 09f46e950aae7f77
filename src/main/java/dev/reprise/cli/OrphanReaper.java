package dev.reprise.cli;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.primitives.Longs;
import dev.reprise.internal.memory.Platform;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A shell that kills the ranks and removes the job's folder as soon as the launcher is gone, however it went. It waits
 * for the end of a pipe that only the launcher holds. It needs no help from the ranks, so it also gets those that are
 * stopped or never join.
 *
 * <p>Before it becomes a JVM, a rank writes its process id into the folder and then checks that the folder is still
 * there. The shell renames the folder and then reads the ids. So a rank is either on the list or never starts.
 *
 * <p>On systems other than Linux, a small JVM takes the shell's place, and the launcher writes each id once the rank
 * has started.
 *
 * <p>The ssh processes of a job on several hosts are listed in the same way, under negative numbers.
 */
final class OrphanReaper implements AutoCloseable {
    private static final String WATCH = """
        trap '' INT TERM HUP QUIT TSTP
        read -r _
        mv "$1" "$1.over" || exit
        for file in "$1".over/*.pid; do read -r pid <"$file" && kill -KILL "$pid"; done
        rm -rf "$1.over"
        """;
    private static final String ENROL = "echo $$ >\"$1\" && test -e \"$1\" && exec \"${@:2}\"";

    private final Path folder;
    private final Process shell;

    private OrphanReaper(Path folder, Process shell) {
        this.folder = folder;
        this.shell = shell;
    }

    static OrphanReaper start() throws IOException {
        Path folder = Files.createTempDirectory("reprise-run-");
        ProcessBuilder builder =
                new ProcessBuilder(Platform.LINUX ? bash(WATCH, "reprise-reaper", folder) : java(folder));
        builder.environment().keySet().removeAll(RankJvm.OPTION_VARIABLES);
        Process shell = builder.redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        return new OrphanReaper(folder, shell);
    }

    /** A private folder that lasts as long as the job. */
    Path scratch() throws IOException {
        return Files.createDirectories(folder.resolve("scratch"));
    }

    /** A place for a file that only this user can reach, and that lasts as long as the job. */
    Path file(String name) {
        return folder.resolve(name);
    }

    /** The words to put before a rank's command. */
    List<String> guard(int rank) {
        return Platform.LINUX ? bash(ENROL, "reprise-rank", entry(rank)) : List.of();
    }

    /** Lists a rank that has no {@link #guard} to do that. */
    void enrol(int rank, Process process) throws IOException {
        if (!Platform.LINUX) {
            Files.writeString(entry(rank), Long.toString(process.pid()));
        }
    }

    /** Takes a rank that has ended off the list, since its process id may be given to another. */
    void release(int rank) throws IOException {
        Files.deleteIfExists(entry(rank));
    }

    @Override
    public void close() throws IOException {
        shell.getOutputStream().close();
        shell.onExit().join();
    }

    private Path entry(int rank) {
        return folder.resolve(rank + ".pid");
    }

    /** With these options, bash runs nothing that the environment names, nor {@code .bashrc} as it would under sshd. */
    static List<String> bash(String script, String name, Object argument) {
        return List.of("bash", "--norc", "-p", "-c", script, name, argument.toString());
    }

    private static List<String> java(Path folder) {
        return List.of(
                RankJvm.java(),
                "-Xmx16m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                OrphanReaper.class.getName(),
                folder.toString());
    }

    /** That JVM. Its work is a shutdown hook, so that an interrupt from the terminal does not cut it short. */
    public static void main(String[] args) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> reap(Path.of(args[0]))));
    }

    private static void reap(Path folder) {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
            try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, "*.pid")) {
                for (Path entry : entries) {
                    Optional.ofNullable(Longs.tryParse(Files.readString(entry)))
                            .flatMap(ProcessHandle::of)
                            .ifPresent(ProcessHandle::destroyForcibly);
                }
            }
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

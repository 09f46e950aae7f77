package dev.reprise.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A shell that kills the ranks and removes the job's folder as soon as the launcher is gone, however it went. It waits
 * for the end of a pipe that only the launcher holds. It needs no help from the ranks, so it also gets those that are
 * stopped or never join.
 *
 * <p>Before it becomes a JVM, a rank writes its process id into the folder and then checks that the folder is still
 * there. The warden renames the folder and then reads the ids. So a rank is either on the list or never starts.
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
        Process shell = new ProcessBuilder(bash(WATCH, "reprise-warden", folder))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        return new OrphanReaper(folder, shell);
    }

    /** A private folder that lasts as long as the job. */
    Path scratch() throws IOException {
        return Files.createDirectories(folder.resolve("scratch"));
    }

    /** The words to put before a rank's command. */
    List<String> guard(int rank) {
        return bash(ENROL, "reprise-rank", entry(rank));
    }

    /** Takes a rank that has ended off the list, since its process id may be given to another. */
    void release(int rank) {
        try {
            Files.deleteIfExists(entry(rank));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        shell.getOutputStream().close();
        shell.onExit().join();
    }

    private Path entry(int rank) {
        return folder.resolve(rank + ".pid");
    }

    /** With {@code -p}, bash runs nothing that the environment names. */
    private static List<String> bash(String script, String name, Path argument) {
        return List.of("bash", "-p", "-c", script, name, argument.toString());
    }
}

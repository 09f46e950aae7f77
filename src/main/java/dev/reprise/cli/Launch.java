package dev.reprise.cli;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.bootstrap.RendezvousServer;
import dev.reprise.internal.config.Setting;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs a job as processes on this host. Each has this JVM's class path and environment, and finds the others with
 * {@code Reprise.join()}.
 *
 * {@snippet :
 * int status = Launch.of(4).environment("REPRISE_SYNC", "pscw").run(Ranks.class.getName(), List.of("--csv"));
 * }
 */
public final class Launch {
    private static final int MOST_RANKS = 4096;

    private final int ranks;
    private final List<String> classPath = new ArrayList<>(List.of(System.getProperty("java.class.path", "")));
    private final List<String> jvmOptions = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private OutputStream out = System.out;
    private OutputStream err = System.err;
    private boolean bind = true;
    private boolean keepGoing;

    private Launch(int ranks) {
        this.ranks = ranks;
    }

    public static Launch of(int ranks) {
        checkArgument(ranks >= 1 && ranks <= MOST_RANKS, "the number of ranks is %s, not 1 to %s", ranks, MOST_RANKS);
        return new Launch(ranks);
    }

    /** Adds to the end of the class path. */
    @CanIgnoreReturnValue
    public Launch classPath(String path) {
        classPath.add(path);
        return this;
    }

    /** Puts these modules, and Reprise's own, on the module path. An empty path means none. */
    @CanIgnoreReturnValue
    public Launch modulePath(String path) throws IOException {
        return path.isEmpty() ? this : jvmOptions(Program.moduleOptions(path));
    }

    /** Adds options, which win over the launcher's own. */
    @CanIgnoreReturnValue
    public Launch jvmOptions(List<String> options) {
        jvmOptions.addAll(options);
        return this;
    }

    @CanIgnoreReturnValue
    public Launch environment(String name, String value) {
        environment.put(name, value);
        return this;
    }

    /** Where the ranks' lines go, instead of this process's own streams. */
    @CanIgnoreReturnValue
    public Launch output(OutputStream out, OutputStream err) {
        this.out = out;
        this.err = err;
        return this;
    }

    /** Whether each rank gets cores of its own, if there are enough. By default it does. */
    @CanIgnoreReturnValue
    public Launch bind(boolean bind) {
        this.bind = bind;
        return this;
    }

    /** Whether the other ranks live on when one fails. By default they are ended, and after an abort always. */
    @CanIgnoreReturnValue
    public Launch keepGoing(boolean keepGoing) {
        this.keepGoing = keepGoing;
        return this;
    }

    /**
     * Returns the job's exit status, once every rank has ended and its output has been passed on.
     *
     * @param program the name of a main class, or the path of a {@code .java} file
     */
    public int run(String program, List<String> arguments) throws IOException {
        return run((path, scratch) -> Program.prepare(program, path, scratch), arguments);
    }

    /** As {@link #run}, for the main class of a jar. */
    public int runJar(Path jar, List<String> arguments) throws IOException {
        return run((path, _) -> Program.ofJar(jar, path), arguments);
    }

    /** As {@link #run}, for {@code module} or {@code module/class}. */
    public int runModule(String module, List<String> arguments) throws IOException {
        return run((path, _) -> Program.ofModule(module, path), arguments);
    }

    private interface Preparation {
        Program prepare(String classPath, Path scratch) throws IOException;
    }

    private int run(Preparation program, List<String> arguments) throws IOException {
        try (OrphanReaper reaper = OrphanReaper.start();
                RendezvousServer server = RendezvousServer.onLoopback(ranks)) {
            Program main = program.prepare(String.join(File.pathSeparator, classPath), reaper.scratch());
            List<List<String>> bindings = bind ? Cores.bindings(ranks) : List.of();
            List<String> java = RankJvm.command(ranks, !bindings.isEmpty(), jvmOptions, main, environment);
            Path token = Files.writeString(reaper.file("token"), server.token());
            Path aborts = Files.createFile(reaper.file("aborts"));
            try (Supervisor supervisor = new Supervisor(new Console(out, err), keepGoing, aborts)) {
                for (int rank = 0; rank < ranks; rank++) {
                    List<String> command = new ArrayList<>(reaper.guard(rank));
                    command.addAll(bindings.isEmpty() ? List.of() : bindings.get(rank));
                    command.addAll(java);
                    command.addAll(arguments);
                    Map<String, String> identity = new HashMap<>(server.environment(rank));
                    identity.put(
                            Setting.TOKEN_FILE.variable(),
                            token.toAbsolutePath().toString());
                    identity.put(
                            Setting.ABORT_FILE.variable(),
                            aborts.toAbsolutePath().toString());
                    Process process = start(command, rank, identity);
                    supervisor.add(process);
                    reaper.enrol(rank, process);
                }
                return supervisor.await(exit -> {
                    reaper.release(exit.rank());
                    server.ended(exit.rank(), exit.how());
                });
            }
        }
    }

    private Process start(List<String> command, int rank, Map<String, String> identity) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(environment);
        builder.environment().remove(Setting.TOKEN.variable()); // It is another job's.
        builder.environment().putAll(identity);
        Process process = builder.redirectInput(
                        rank == 0 ? ProcessBuilder.Redirect.INHERIT : ProcessBuilder.Redirect.PIPE)
                .start();
        process.getOutputStream().close();
        return process;
    }
}

package dev.reprise.cli;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.bootstrap.RendezvousServer;
import dev.reprise.internal.config.Setting;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Runs a job as processes, by default on this host. Each has this JVM's class path and environment, and finds the
 * others with {@code Reprise.join()}.
 *
 * {@snippet :
 * int status = Launch.of(4).environment("REPRISE_SYNC", "pscw").run(Ranks.class.getName(), List.of("--csv"));
 * }
 */
public final class Launch {
    private static final int MOST_RANKS = 4096;
    private static final String A_WEEK = "10080m";

    private final int ranks;
    private final List<String> classPath = new ArrayList<>(List.of(System.getProperty("java.class.path", "")));
    private final List<String> jvmOptions = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private OutputStream out = System.out;
    private OutputStream err = System.err;
    private boolean bind = true;
    private boolean keepGoing;
    private boolean tagOutput;
    private int restarts;
    private Debugger debugger = Debugger.NONE;
    private List<Machine> placement = List.of();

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

    /** How many ranks that are killed, or lost with their host, are started again. By default none is. */
    @CanIgnoreReturnValue
    public Launch restarts(int restarts) {
        checkArgument(restarts >= 0, "the number of restarts is %s, not 0 or more", restarts);
        this.restarts = restarts;
        return this;
    }

    /** Whether each line of output begins with its rank. */
    @CanIgnoreReturnValue
    Launch tagOutput(boolean tagOutput) {
        this.tagOutput = tagOutput;
        return this;
    }

    /** Makes one rank wait for a debugger, and the others for that rank. */
    void debug(Debugger debugger) {
        this.debugger = debugger;
        String timeout = Setting.JOIN_TIMEOUT.variable();
        if (System.getenv().getOrDefault(timeout, "").isBlank()) {
            environment.putIfAbsent(timeout, A_WEEK);
        }
    }

    void spread(HostList hosts) {
        placement = hosts.place(ranks);
    }

    /**
     * Returns the job's exit status, once every rank has ended and its output has been passed on.
     *
     * @param program the name of a main class, or the path of a {@code .java} file
     */
    public int run(String program, List<String> arguments) throws IOException {
        return run((path, scratch) -> Program.prepare(program, path, scratch), Path.of(program), arguments);
    }

    /** As {@link #run}, for the main class of a jar. */
    public int runJar(Path jar, List<String> arguments) throws IOException {
        return run((path, _) -> Program.ofJar(jar, path), jar, arguments);
    }

    /** As {@link #run}, for {@code module} or {@code module/class}. */
    public int runModule(String module, List<String> arguments) throws IOException {
        return run((path, _) -> Program.ofModule(module, path), Path.of(""), arguments);
    }

    private interface Preparation {
        Program prepare(String classPath, Path scratch) throws IOException;
    }

    private int run(Preparation program, Path origin, List<String> arguments) throws IOException {
        checkDebugging();
        try (OrphanReaper reaper = OrphanReaper.start();
                RendezvousServer server = RendezvousServer.onLoopback(ranks);
                Hosts hosts = new Hosts()) {
            Program main = program.prepare(String.join(File.pathSeparator, classPath), reaper.scratch());
            JobSpec job = new JobSpec(ranks, bind, jvmOptions, main, arguments, environment, debugger, server.token());
            hosts.open(placement, job, origin, server.port(), reaper);
            try (Supervisor supervisor =
                    new Supervisor(hosts, server, new Console(out, err, tagOutput), keepGoing, restarts)) {
                return supervisor.run(ranks);
            }
        }
    }

    private void checkDebugging() {
        boolean crowded =
                placement.isEmpty() ? ranks > 1 : Set.copyOf(placement).size() < ranks;
        for (String option : jvmOptions) {
            checkArgument(
                    !crowded || !Debugger.takesFixedPort(option),
                    "%s would go to every rank, but only one can listen at that port: use --debug RANK[:PORT]",
                    option);
        }
    }
}

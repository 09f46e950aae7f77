package dev.reprise.cli;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Ints;
import dev.reprise.internal.config.Setting;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code reprise run}. */
@Command(
        name = "run",
        description = "Run a program as N ranks, on this host or on several.",
        sortOptions = false,
        preprocessor = JavaOptions.class,
        footer = "Options of java, such as -Xmx2g, -ea and --add-opens, go to every rank's JVM.",
        modelTransformer = RunCommand.OptionsEndAtTheProgram.class)
final class RunCommand implements Callable<Integer> {
    private static final int MOST_THREADS = 1024;
    private static final int ABSENT = Integer.MIN_VALUE;

    @Option(
            names = {"-n", "-np", "--ranks"},
            paramLabel = "N",
            description = "The number of ranks. Default, with hosts: their number of slots.")
    private int ranks = ABSENT;

    @Option(
            names = {"--hosts", "--host", "-hosts", "-H"},
            paramLabel = "HOST[:SLOTS],...",
            description = "The hosts to run on, which are reached by ssh.")
    private List<String> hosts = new ArrayList<>();

    @Option(
            names = {"--hostfile", "-hostfile", "--machinefile", "-machinefile"},
            paramLabel = "FILE",
            description = "A file of hosts, as for Open MPI, MPICH or MPJ Express.")
    private @Nullable Path hostFile;

    @Option(
            names = {"-cp", "-classpath", "--class-path"},
            paramLabel = "PATH",
            description = "The program's class path. Default: CLASSPATH, or else the current folder.")
    private String classPath = Program.defaultClassPath();

    @Option(
            names = {"-p", "--module-path"},
            paramLabel = "PATH",
            description = "The program's module path. Reprise's own modules follow it.")
    private String modulePath = "";

    @Option(names = "-jar", description = "PROGRAM is a jar with a main class.")
    private boolean jar;

    @Option(
            names = {"-m", "--module"},
            description = "PROGRAM is MODULE or MODULE/CLASS.")
    private boolean module;

    @Option(names = "-D", paramLabel = "NAME=VALUE", description = "A system property for every rank.")
    private List<String> properties = new ArrayList<>();

    @Option(names = "-J", paramLabel = "OPTION", description = "An option for every rank's JVM, as in -J-Xmx2g.")
    private List<String> jvmOptions = new ArrayList<>();

    @Option(
            names = {"-x", "--env"},
            paramLabel = "NAME[=VALUE]",
            description = "An environment variable for every rank, on whichever host.")
    private List<String> variables = new ArrayList<>();

    @Option(names = "--threads", description = "Run the ranks as threads of one JVM, each with statics of its own.")
    private boolean threads;

    @Option(names = "--keep-going", description = "Let the other ranks live on when one fails, unless it aborts.")
    private boolean keepGoing;

    @Option(names = "--no-bind", description = "Do not give each rank cores of its own.")
    private boolean noBind;

    @Option(names = "--restarts", paramLabel = "N", description = "Replace up to N lost ranks of an elastic job.")
    private int restarts;

    @Option(names = "--tag-output", description = "Begin each line of output with its rank.")
    private boolean tagOutput;

    @Option(
            names = "--debug",
            paramLabel = "RANK[:PORT]",
            description = "Make that rank wait for a debugger, on loopback. Default port: 5005.")
    private @Nullable String debug;

    @Option(names = "--profile", description = "End with a table of where the ranks' time went.")
    private boolean profile;

    @Parameters(index = "0", paramLabel = "PROGRAM", description = "A main class, or a .java file.")
    private String program = "";

    @Parameters(index = "1..*", paramLabel = "ARGUMENT", description = "Passed to every rank.")
    private List<String> arguments = new ArrayList<>();

    /**
     * Reads the usual command, which has no options but {@code -n}, {@code -cp} and {@code --threads}. Any other, and
     * any mistake, is left to picocli, whose start takes as long as a short job.
     */
    static Optional<RunCommand> ofUsual(List<String> words) {
        RunCommand command = new RunCommand();
        for (int i = 0; i < words.size(); i++) {
            String word = words.get(i);
            String value = i + 1 < words.size() ? words.get(i + 1) : "-";
            if (!word.startsWith("-")) {
                command.program = word;
                command.arguments = words.subList(i + 1, words.size());
                return command.ranks > 0 ? Optional.of(command) : Optional.empty();
            } else if (word.equals("--threads")) {
                command.threads = true;
            } else if ((word.equals("-n") || word.equals("-np"))
                    && command.ranks == ABSENT
                    && Ints.tryParse(value) != null) {
                command.ranks = Integer.parseInt(words.get(++i));
            } else if ((word.equals("-cp") || word.equals("-classpath")) && !value.startsWith("-")) {
                command.classPath = words.get(++i);
            } else {
                break;
            }
        }
        return Optional.empty();
    }

    /** As {@link #call}, for a usual command in a JVM that is fit to hold ranks itself. */
    int callHere() throws IOException {
        if (!threads || program.endsWith(".java")) {
            return call();
        }
        checkRanks();
        return ThreadJob.run(ranks, wholeClassPath(), program, arguments);
    }

    @Override
    public Integer call() throws IOException {
        checkArgument(!(jar && module), "-jar and -m exclude each other");
        List<String> options = new ArrayList<>();
        properties.forEach(property -> options.add("-D" + property));
        options.addAll(jvmOptions);
        checkArgument(hosts.isEmpty() || hostFile == null, "--hosts and --hostfile exclude each other");
        Optional<HostList> hostList = hosts.isEmpty()
                ? Optional.ofNullable(hostFile).map(HostList::read)
                : Optional.of(HostList.parse(String.join(",", hosts)));
        if (ranks == ABSENT) {
            checkArgument(hostList.isPresent(), "Missing required option: '--ranks=N' (see 'reprise run --help')");
            ranks = hostList.get().slots();
        }
        checkArgument(
                !threads || (hostList.isEmpty() && restarts == 0 && !tagOutput),
                "--hosts, --hostfile, --restarts and --tag-output need processes, not --threads");
        return threads ? runThreads(options) : runProcesses(options, hostList);
    }

    private Map<String, String> environment() {
        Map<String, String> environment = new HashMap<>();
        for (String variable : variables) {
            int equals = variable.indexOf('=');
            String value = equals > 0 ? variable.substring(equals + 1) : System.getenv(variable);
            checkArgument(value != null, "-x %s: there is no such variable; give it as NAME=VALUE", variable);
            environment.put(equals > 0 ? variable.substring(0, equals) : variable, value);
        }
        if (profile) {
            environment.put(Setting.PROFILE.variable(), "on");
        }
        return environment;
    }

    private int runThreads(List<String> options) throws IOException {
        checkRanks();
        if (debug != null) {
            options.addAll(0, Debugger.parse(debug, ranks).jvmOptions());
        }
        Map<String, String> environment = environment();
        checkArgument(!module && modulePath.isEmpty(), "--threads takes the program from the class path, not from -p");
        checkArgument(!keepGoing, "--keep-going needs processes: with --threads, a rank that fails ends the job");
        try (OrphanReaper reaper = OrphanReaper.start()) {
            Program main = jar
                    ? Program.ofJar(Path.of(program), wholeClassPath())
                    : Program.prepare(program, wholeClassPath(), reaper.scratch());
            List<String> command =
                    new ArrayList<>(RankJvm.command(1, false, options, main.asThreads(ranks), environment));
            command.addAll(arguments);
            return ChildJvm.run(command, environment, Path.of(""), reaper);
        }
    }

    private void checkRanks() {
        checkArgument(
                ranks >= 1 && ranks <= MOST_THREADS, "the number of threads is %s, not 1 to %s", ranks, MOST_THREADS);
    }

    private String wholeClassPath() {
        return Program.ownClassPath() + (classPath.isEmpty() ? "" : File.pathSeparator + classPath);
    }

    private int runProcesses(List<String> options, Optional<HostList> hostList) throws IOException {
        Launch launch = Launch.of(ranks)
                .modulePath(modulePath)
                .classPath(classPath)
                .jvmOptions(options)
                .keepGoing(keepGoing)
                .restarts(restarts)
                .tagOutput(tagOutput)
                .bind(!noBind);
        environment().forEach(launch::environment);
        hostList.ifPresent(launch::spread);
        if (debug != null) {
            launch.debug(Debugger.parse(debug, ranks));
        }
        if (jar) {
            return launch.runJar(Path.of(program), arguments);
        }
        return module ? launch.runModule(program, arguments) : launch.run(program, arguments);
    }

    /** What follows the program is the program's, even if it looks like an option of ours. */
    static final class OptionsEndAtTheProgram implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec command) {
            command.parser().stopAtPositional(true);
            return command;
        }
    }
}

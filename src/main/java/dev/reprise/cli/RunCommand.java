package dev.reprise.cli;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Ints;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code reprise run}. */
@Command(
        name = "run",
        description = "Run a program as N ranks on this host.",
        sortOptions = false,
        preprocessor = JavaOptions.class,
        footer = "Options of java, such as -Xmx2g, -ea and --add-opens, go to every rank's JVM.",
        modelTransformer = RunCommand.OptionsEndAtTheProgram.class)
final class RunCommand implements Callable<Integer> {
    private static final int MOST_THREADS = 1024;

    @Option(
            names = {"-n", "-np", "--ranks"},
            paramLabel = "N",
            required = true,
            description = "The number of ranks.")
    private int ranks;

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

    @Option(names = "--threads", description = "Run the ranks as threads of one JVM, each with statics of its own.")
    private boolean threads;

    @Option(names = "--keep-going", description = "Let the other ranks live on when one fails, unless it aborts.")
    private boolean keepGoing;

    @Option(names = "--no-bind", description = "Do not give each rank cores of its own.")
    private boolean noBind;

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
                    && command.ranks == 0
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
        return threads ? runThreads(options) : runProcesses(options);
    }

    private int runThreads(List<String> options) throws IOException {
        checkRanks();
        checkArgument(!module && modulePath.isEmpty(), "--threads takes the program from the class path, not from -p");
        checkArgument(!keepGoing, "--keep-going needs processes: with --threads, a rank that fails ends the job");
        try (OrphanReaper reaper = OrphanReaper.start()) {
            Program main = jar
                    ? Program.ofJar(Path.of(program), wholeClassPath())
                    : Program.prepare(program, wholeClassPath(), reaper.scratch());
            List<String> command = new ArrayList<>(RankJvm.command(1, false, options, main.asThreads(ranks), Map.of()));
            command.addAll(arguments);
            return ChildJvm.run(command, Path.of(""), reaper);
        }
    }

    private void checkRanks() {
        checkArgument(
                ranks >= 1 && ranks <= MOST_THREADS, "the number of threads is %s, not 1 to %s", ranks, MOST_THREADS);
    }

    private String wholeClassPath() {
        return Program.ownClassPath() + (classPath.isEmpty() ? "" : File.pathSeparator + classPath);
    }

    private int runProcesses(List<String> options) throws IOException {
        Launch launch = Launch.of(ranks)
                .modulePath(modulePath)
                .classPath(classPath)
                .jvmOptions(options)
                .keepGoing(keepGoing)
                .bind(!noBind);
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

package dev.reprise.cli;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code reprise run}. */
@Command(
        name = "run",
        description = "Run a program as N processes on this host.",
        sortOptions = false,
        preprocessor = JavaOptions.class,
        footer = "Options of java, such as -Xmx2g, -ea and --add-opens, go to every rank's JVM.",
        modelTransformer = RunCommand.OptionsEndAtTheProgram.class)
final class RunCommand implements Callable<Integer> {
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
    private String classPath = System.getenv().getOrDefault("CLASSPATH", ".");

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

    @Option(names = "--keep-going", description = "Let the other ranks live on when one fails, unless it aborts.")
    private boolean keepGoing;

    @Option(names = "--no-bind", description = "Do not give each rank cores of its own.")
    private boolean noBind;

    @Parameters(index = "0", paramLabel = "PROGRAM", description = "A main class, or a .java file.")
    private String program = "";

    @Parameters(index = "1..*", paramLabel = "ARGUMENT", description = "Passed to every rank.")
    private List<String> arguments = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        checkArgument(!(jar && module), "-jar and -m exclude each other");
        Launch launch = Launch.of(ranks)
                .modulePath(modulePath)
                .classPath(classPath)
                .jvmOptions(properties.stream().map(property -> "-D" + property).toList())
                .jvmOptions(jvmOptions)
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

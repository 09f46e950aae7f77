package dev.reprise.cli;

import dev.reprise.api.RepriseException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * The {@code reprise} command. A subcommand reports a user's mistake by throwing {@link IllegalArgumentException}
 * (status 2), and a failure by throwing {@link RepriseException} or {@link IOException} (status 1). Each becomes one
 * line; anything else is a bug, and keeps its stack trace.
 */
@Command(
        name = "reprise",
        description = "Persistent collectives for the JVM.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        subcommands = {
            RunCommand.class,
            JavaCommand.class,
            AlgorithmsCommand.class,
            ExplainCommand.class,
            VerifyCommand.class,
            BenchCommand.class,
            TuneCommand.class,
            InfoCommand.class,
            CommandLine.HelpCommand.class,
        })
public final class Main {
    private Main() {}

    /** Runs the command and exits with its status. */
    public static void main(String[] args) throws Exception {
        List<String> words = List.of(args);
        // So the runnable jar can stand where MPJ Express's starter.jar stood.
        boolean mpj = !words.isEmpty() && MpjCommand.isOption(words.getFirst());
        System.exit(mpj ? MpjCommand.execute(words, false) : execute(words, false));
    }

    /** Returns the exit status. With {@code here}, ranks may be threads of this JVM. */
    static int execute(List<String> words, boolean here) throws Exception {
        Optional<RunCommand> usual = !words.isEmpty() && words.getFirst().equals("run")
                ? RunCommand.ofUsual(words.subList(1, words.size()))
                : Optional.empty();
        if (usual.isEmpty()) {
            return commandLine().execute(words.toArray(String[]::new));
        }
        try {
            return here ? usual.get().callHere() : usual.get().call();
        } catch (IOException | RuntimeException e) {
            return report(e, "reprise run", System.err::println);
        }
    }

    /** The whole command, ready to {@code execute}; tests redirect it with {@code setOut} and {@code setErr}. */
    public static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((mistake, _) -> reportUsage(mistake))
                .setExecutionExceptionHandler((failure, command, _) ->
                        report(failure, command.getCommandSpec().qualifiedName(), command.getErr()::println));
    }

    private static int reportUsage(ParameterException mistake) {
        CommandLine command = mistake.getCommandLine();
        String name = command.getCommandSpec().qualifiedName();
        String message = mistake.getMessage();
        if (command.getParent() == null && mistake instanceof UnmatchedArgumentException e && !e.isUnknownOption()) {
            message = "there is no command '" + e.getUnmatched().getFirst() + "'; the commands are "
                    + String.join(", ", command.getSubcommands().keySet());
        } else if (command.getParent() == null
                && command.getParseResult().originalArgs().isEmpty()) {
            command.usage(command.getErr());
            return CommandLine.ExitCode.USAGE;
        }
        command.getErr().println(name + ": " + message + " (see '" + name + " --help')");
        return CommandLine.ExitCode.USAGE;
    }

    static int report(Exception failure, String command, Consumer<String> err) throws Exception {
        Exception cause = failure instanceof UncheckedIOException e && e.getCause() != null ? e.getCause() : failure;
        String message = switch (cause) {
            case NoSuchFileException e -> e.getFile() + ": no such file";
            case AccessDeniedException e -> e.getFile() + ": permission denied";
            case IllegalArgumentException _, RepriseException _, IOException _ -> cause.getMessage();
            default -> throw failure;
        };
        err.accept(command + ": " + message);
        return cause instanceof IllegalArgumentException ? CommandLine.ExitCode.USAGE : CommandLine.ExitCode.SOFTWARE;
    }

    /** Reads the version from the jar's manifest. */
    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"reprise " + number()};
        }

        static String number() {
            return Objects.requireNonNullElse(
                    Main.class.getPackage().getImplementationVersion(), "(development build)");
        }
    }
}

package dev.reprise.cli;

import static com.google.common.base.Preconditions.checkState;

import dev.reprise.Reprise;
import dev.reprise.api.Op;
import dev.reprise.api.Settings;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.config.Values;
import dev.reprise.internal.kernel.Kernels;
import dev.reprise.internal.memory.Platform;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code reprise info}. It asks a JVM that is started as ranks are, since that is what a program would get. */
@Command(name = "info", description = "Show what this machine offers, and why not more.")
final class InfoCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Override
    public Integer call() throws IOException {
        Config.of(Settings.defaults()); // Reports a wrong setting in one line.
        ByteArrayOutputStream report = new ByteArrayOutputStream();
        int status = Launch.of(1).output(report, System.err).run(Report.class.getName(), List.of());
        spec.commandLine().getOut().print(report.toString(StandardCharsets.UTF_8));
        spec.commandLine().getOut().flush();
        return status;
    }

    /** The program of that JVM. */
    static final class Report {
        private Report() {}

        public static void main(String[] args) {
            row("reprise", Main.Version.number());
            row(
                    "jdk",
                    Runtime.version() + " (" + System.getProperty("java.vendor") + ") in "
                            + System.getProperty("java.home"));
            row(
                    "machine",
                    System.getProperty("os.name") + " " + System.getProperty("os.arch") + ", "
                            + Runtime.getRuntime().availableProcessors() + " processors");
            row("kernels", Kernels.describe());
            row("binding", Platform.LINUX ? "by taskset, if each rank can have a core" : "missing: it needs Linux");
            List<String> enabled =
                    Values.transports(Config.of(Settings.defaults()).text(Setting.TRANSPORTS));
            for (String transport : Values.TRANSPORTS) {
                String use = enabled.contains(transport)
                        ? "enabled"
                        : "not enabled: add it to " + Setting.TRANSPORTS.variable();
                row(transport, obstacle(transport).map(why -> "missing: " + why).orElse("works, " + use));
            }
        }

        /** Tries the transport, rather than guessing: two ranks that have no other must get a sum right. */
        private static Optional<String> obstacle(String transport) {
            try {
                Reprise.runLocal(2, Settings.defaults().with(Setting.TRANSPORTS.key(), transport), world -> {
                    long sum = world.allreduce(world.rank() + 1L, Op.SUM);
                    checkState(sum == 3, "1 + 2 came to %s", sum);
                });
                return Optional.empty();
            } catch (RuntimeException e) {
                return Optional.of(Objects.requireNonNullElse(e.getMessage(), e.toString()));
            }
        }

        private static void row(String name, String text) {
            System.out.printf("%-8s %s%n", name, text);
        }
    }
}

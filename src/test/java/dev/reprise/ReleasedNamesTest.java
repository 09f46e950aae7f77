package dev.reprise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Window;
import dev.reprise.cli.Main;
import dev.reprise.internal.algorithm.ScheduleFile;
import dev.reprise.internal.config.Setting;
import dev.reprise.testing.Changelog;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.Model.CommandSpec;

/**
 * What scripts and programs name in text. Each line of the release's list must still hold, unless an upgrade step in
 * the changelog names its flag, variable or counter.
 */
class ReleasedNamesTest {
    @Test
    void commandsKeepTheirFlags() throws IOException {
        List<String> commands = commands();
        // A flag that was required may become optional, since every old command gives it.
        assertThat(released("command "))
                .filteredOn(line -> !commands.contains(line))
                .allMatch(line -> line.endsWith(", required")
                        && commands.stream().anyMatch(now -> now.startsWith(line.replace("required", "default"))));
    }

    @Test
    void settingsKeepTheirNamesAndDefaults() throws IOException {
        assertThat(settings()).containsAll(released("setting "));
    }

    @ParameterizedTest
    @ValueSource(strings = {"SHM", "TCP", "UCX"})
    void countersKeepTheirNames(Link link) throws IOException {
        assertThat(counters(link)).containsAll(released("counter " + link + " "));
    }

    @Test
    void schedulesKeepTheirMeaning() throws IOException {
        assertThat(schedules()).containsAll(released("schedule "));
    }

    /** Prints the list, for a new release. */
    public static void main(String[] args) throws IOException {
        Stream.of(commands(), settings(), counters(Link.SHM), counters(Link.TCP), counters(Link.UCX), schedules())
                .flatMap(List::stream)
                .forEach(System.out::println);
    }

    private static List<String> released(String prefix) throws IOException {
        List<String> lines = Files.readAllLines(Path.of("config/released/names.txt")).stream()
                .filter(line -> line.startsWith(prefix))
                .toList();
        assertThat(lines).isNotEmpty();
        Changelog changelog = Changelog.read();
        return lines.stream().filter(line -> !changelog.names(subjectOf(line))).toList();
    }

    /** A schedule has none, since stored files must always open. */
    private static String subjectOf(String line) {
        String[] words = line.split(" ");
        return switch (words[0]) {
            case "command", "setting" -> words[2];
            case "counter" -> words[words.length - 1];
            default -> line;
        };
    }

    private static List<String> commands() {
        List<String> lines = new ArrayList<>();
        Main.commandLine().getSubcommands().forEach((name, command) -> {
            CommandSpec spec = command.getCommandSpec();
            spec.positionalParameters()
                    .forEach(parameter -> lines.add(
                            "command " + name + " argument " + parameter.index() + " takes " + parameter.arity()));
            spec.optionsMap()
                    .forEach((flag, option) -> lines.add("command " + name + " " + flag + " takes " + option.arity()
                            + " " + option.type().getSimpleName()
                            + (option.required()
                                    ? ", required"
                                    : flag.matches("-cp|--?class-?path") ? "" : ", default " + option.initialValue())));
        });
        return lines;
    }

    private static List<String> settings() {
        return Stream.of(Setting.values())
                .map(setting ->
                        "setting %s %s default '%s'".formatted(setting.key(), setting.variable(), setting.fallback()))
                .toList();
    }

    private static List<String> counters(Link link) {
        Set<String> lines = new java.util.concurrent.ConcurrentSkipListSet<>();
        Job.of(2).over(link).run(world -> {
            try (Window window = world.icreateWindow().await()) {
                window.counters().keySet().forEach(name -> lines.add("counter " + link + " window " + name));
                world.counters().keySet().forEach(name -> lines.add("counter " + link + " " + name));
            }
        });
        return List.copyOf(lines);
    }

    /** A schedule's name is a hash of what it says, and its summary tells what the verifier found. */
    private static List<String> schedules() throws IOException {
        try (Stream<Path> shipped = Files.list(Path.of("schedules"))) {
            return Stream.concat(shipped, Stream.of(Path.of("src/test/resources/formats/1/every-form.sched")))
                    .filter(file -> file.toString().endsWith(".sched"))
                    .sorted()
                    .map(ScheduleFile::load)
                    .map(file -> "schedule " + file.name() + " " + file.summary())
                    .toList();
        }
    }
}

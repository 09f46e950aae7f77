package dev.reprise.cli.tune;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Collective;
import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Plan;
import dev.reprise.api.Sync;
import dev.reprise.cli.Main;
import dev.reprise.cli.bench.Measurement;
import dev.reprise.spi.Topology;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class TuneTest {
    private final StringWriter out = new StringWriter();

    @Test
    void winnersHoldHalfwayToTheNextSizeAndAreNotOustedByNoise() {
        TunedRules rules = new TunedRules(Topology.of(new int[4], "shm", true), true);

        add(
                rules,
                Kind.ALLREDUCE,
                List.of(timed(1 << 10, "ring", Sync.PSCW, 2), timed(1 << 10, "direct", Sync.PASSIVE, 1)));
        add(
                rules,
                Kind.ALLREDUCE,
                List.of(timed(4 << 10, "ring", Sync.PSCW, 2), timed(4 << 10, "direct", Sync.PASSIVE, 2.08)));
        add(
                rules,
                Kind.ALLREDUCE,
                List.of(timed(16 << 10, "ring", Sync.PSCW, 4), timed(16 << 10, "direct", Sync.PASSIVE, 4.3)));
        add(rules, Kind.BARRIER, List.of(timed(0, "direct", Sync.PSCW, 3), timed(0, "direct", Sync.PASSIVE, 2)));

        String setting = "ranks=4 hosts=1 transport=shm allocated=yes";
        assertThat(rules.text().lines().filter(line -> line.contains("->")))
                .containsExactly(
                        "allreduce " + setting + " in-place=no bytes>512 bytes<=8KiB -> direct passive",
                        "allreduce " + setting + " in-place=no bytes>8KiB bytes<=32KiB -> ring pscw",
                        "barrier " + setting + " -> direct passive");
    }

    @ParameterizedTest
    @CsvSource({"SHM, 2, hosts=1 transport=shm", "MIXED, 3, hosts=2 transport=tcp"})
    void theRulesThatItWritesChooseForTheSameJob(Link link, int ranks, String setting, @TempDir Path folder)
            throws IOException {
        Path file = folder.resolve("tuned.rules");
        TuneOptions options = CommandLine.populateCommand(
                new TuneOptions(), "scan", "barrier", "-m", "16:64", "--time", "1ms", "-o", file.toString());

        Job.of(ranks).over(link).run(world -> Tuner.run(world, options, new PrintWriter(out)));

        assertThat(out.toString())
                .containsPattern("1/3 +scan +16 +recursive-doubling")
                .contains("3/3", "REPRISE_RULES=" + file);
        // Which sizes get a rule depends on the machine, but the file must load, and any rule must be for this job.
        assertThat(Files.readString(file).lines().filter(line -> line.contains("->")))
                .allMatch(rule -> rule.contains("ranks=" + ranks + " " + setting));
        boolean barrierTuned = Files.readString(file).contains("barrier ranks=");
        Job.of(ranks).over(link).with("rules", file.toString()).run(world -> {
            try (Plan plan = world.init(Collective.barrier())) {
                plan.run();
                assertThat(plan.explain().contains("(" + file + ":")).isEqualTo(barrierTuned);
            }
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    sum                | collective 'sum' is not one of
                    -n 1               | 2 ranks or more, not 1
                    -m 4k:1k           | begins above its end
                    -m 8:2G            | does not end between 8 and 1GiB
                    --time soon        | 'soon' is not a time
                    -o src             | src is a folder
                    -o absent/my.rules | there is no folder
                    """)
    void aMistakeIsRefusedBeforeAnyRankStarts(String arguments, String cause) {
        assertThat(Main.commandLine().setErr(new PrintWriter(out)).execute(("tune " + arguments).split(" ")))
                .isEqualTo(2);

        assertThat(out.toString()).hasLineCount(1).contains(cause);
    }

    private static Measurement timed(long bytes, String algorithm, Sync sync, double micros) {
        return new Measurement(bytes, algorithm, sync, 1, micros, micros, micros, 0, 0, 0);
    }

    @Test
    void aDefaultIsReplacedOnlyByALeadThatRepeats() {
        Random noise = new Random(3);
        java.util.function.DoubleSupplier equal = () -> 1 + noise.nextDouble();
        assertThat(IntStream.range(0, 50).filter(_ -> Tuner.leadsBeyondNoise(equal, equal)))
                .isEmpty();
        assertThat(Tuner.leadsBeyondNoise(() -> 0.9, equal)).isTrue();
    }

    private static void add(TunedRules rules, Kind kind, List<Measurement> results) {
        rules.add(kind, rules.favourite(kind, results));
    }
}

package dev.reprise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Collective;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.cli.Started;
import dev.reprise.internal.algorithm.Catalog;
import dev.reprise.internal.algorithm.ScheduleFile;
import dev.reprise.testing.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A schedule file's way from the editor into a job. */
@Tag("slow")
class ScheduleChoiceTest {
    private static final String HEADER = "reprise schedule 1\ncollective allreduce\nranks 4\n";
    private static final String MENDED = HEADER + """
        round
          0,2: out = in + in@r^1
          1,3: out = in@r^1 + in
        round
          0,1: out = out + out@r^2
          2,3: out = out@r^2 + out
        """;

    @TempDir
    Path folder;

    @Test
    void swappedOperandsAreToldFromAWrongResult() throws IOException {
        Path file = Files.writeString(
                folder.resolve("b.sched"), HEADER + "round\nall: out = in + in@r^1\nround\nall: out = out + out@r^2\n");
        assertThatThrownBy(() -> ScheduleFile.load(file))
                .hasMessageContainingAll("Only the order of operands", "1,3: out = in@r^1 + in")
                .hasMessageNotContaining("wrong result");
    }

    @ParameterizedTest
    @ValueSource(strings = {"My Butterfly.sched PSCW", "\"My Butterfly.sched\" pscw # mine"})
    void aRuleNamesAFileBesideIt(String choice) throws IOException {
        Path schedule = Files.writeString(folder.resolve("My Butterfly.sched"), MENDED);
        Path rules = Files.writeString(folder.resolve("my.rules"), "reprise rules 1\nallreduce bytes>=8 -> " + choice);
        Job.of(4).with("rules", rules.toString()).run(world -> {
            long[] values = {world.rank()};
            Plan plan = world.init(Collective.allreduce(values, Op.SUM));
            plan.run();
            assertThat(values).containsExactly(6);
            assertThat(plan.explain())
                    .contains(ScheduleFile.load(schedule).name(), rules + ":2")
                    .containsIgnoringCase("sync: pscw");
        });
    }

    @Test
    void aRuleThatNamesNoFileIsRefusedWithItsLine() throws IOException {
        Path rules = Files.writeString(folder.resolve("my.rules"), "reprise rules 1\nallreduce -> absent.sched");
        assertThatThrownBy(() -> Catalog.load(Optional.of(rules)))
                .hasMessageContainingAll("my.rules:2", "absent.sched: no such file");
    }

    @Test
    void benchTimesAFile() throws Exception {
        Path schedule = Files.writeString(folder.resolve("b.sched"), MENDED);
        try (Started bench = new Started(
                folder,
                Started.REPRISE,
                "bench",
                "--schedule",
                schedule.toString(),
                "-m",
                "64",
                "-i",
                "3",
                "-x",
                "1")) {
            assertThat(bench.result())
                    .anyMatch(line -> line.contains("4 ranks"))
                    .anyMatch(line -> line.contains(ScheduleFile.load(schedule).name()));
        }
    }
}

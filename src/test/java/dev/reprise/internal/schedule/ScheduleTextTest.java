package dev.reprise.internal.schedule;

import static dev.reprise.api.Collective.Kind.ALLREDUCE;
import static dev.reprise.api.Collective.Kind.BROADCAST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Collective;
import dev.reprise.api.Sync;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScheduleTextTest {
    @Test
    void aLogicalScheduleHasALineForEachOperation() {
        Draft draft = new Trial(ALLREDUCE, 2, 16).draft(0, Samples::throughScratch);

        assertThat(ScheduleText.of(draft.logical())).isEqualTo("""
                logical schedule of rank 0: 2 rounds, sends 16 bytes, receives 16 bytes, 16 bytes of scratch
                round 1
                  send input[0..16) to rank 1
                  receive from rank 1 -> scratch[0..16)
                round 2
                  reduce input[0..16), scratch[0..16) -> output[0..16)
                """);
    }

    @Test
    void pscwReadsAsPostStartCompleteAndWait() {
        List<RmaSchedule> schedules =
                new Trial(BROADCAST, 2, 4096).with(Sync.PSCW).compile(Samples::oneWay);

        assertThat(ScheduleText.of(schedules.getFirst())).endsWith("round 1\n  post to rank 1\n  wait for rank 1\n");
        assertThat(ScheduleText.of(schedules.getLast()))
                .contains("1 round, puts 0 bytes, gets 4096 bytes, 128 bytes of staging memory")
                .contains("4096 bytes: start on rank 0; get rank 0's output[0] -> output[0]; complete on rank 0");
    }

    @Test
    void passiveTargetNamesItsLockSlicesAndFragments() {
        Trial trial = new Trial(ALLREDUCE, 2, 512).allocated(_ -> false).with(Limits.TINY);

        assertThat(ScheduleText.of(trial.compile(Samples::throughScratch).getFirst()))
                .contains("4 rounds, puts 512 bytes, gets 0 bytes", "256 bytes of scratch")
                .contains("a shared lock on all peers is held from setup to close")
                .contains("2 slices of 256 bytes")
                .contains("256 bytes in 8 fragments of 32: await hazard 0 (1 behind); put input[0] -> ")
                .contains("await data from rank 1; copy slot (1 of 2) shared with rank 1 -> scratch[0]");
        assertThat(ScheduleText.of(trial.compile(Samples::throughScratch).getLast()))
                .contains("4 rounds, puts 512 bytes, gets 0 bytes")
                .contains("await data from rank 0; copy slot (1 of 2) shared with rank 0 -> scratch[0]");
        assertThat(ScheduleText.of(
                        trial.overNetwork().compile(Samples::throughScratch).getFirst()))
                .contains("await hazard 0 (1 behind); put private[64] -> rank 1's slot (1 of 2)")
                .doesNotContain("credit");
        Trial oneWay = new Trial(Collective.Kind.BROADCAST, 2, 8).overNetwork();
        assertThat(ScheduleText.of(oneWay.compile(Samples::oneWay).getFirst()))
                .contains("await credit from rank 1 (16 behind)");
    }
}

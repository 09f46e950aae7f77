package dev.reprise.internal.schedule;

import static dev.reprise.api.Collective.Kind.ALLREDUCE;
import static dev.reprise.api.Collective.Kind.ALLTOALL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.reprise.api.Sync;
import dev.reprise.spi.ScheduleBuilder;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class LimitsTest {
    @Test
    void aRingOfOneAndAHalfBillionLongsHasChunksThreeBillionBytesApart() {
        RmaSchedule schedule =
                new Trial(ALLREDUCE, 4, 12_000_000_000L).prove(Samples::circle).getFirst();

        assertThat(Trial.lanes(schedule).stream()
                        .flatMap(lane -> lane.steps().stream())
                        .filter(Step.Copy.class::isInstance)
                        .map(step -> ((Step.Copy) step).to().offset()))
                .containsExactly(0L, 9_000_000_000L, 6_000_000_000L);
        assertThat(ScheduleText.of(schedule)).contains("3000000000 bytes: ", "output[3000000000]");
    }

    @ParameterizedTest
    @CsvSource({"2, PASSIVE", "3, PSCW", "16, PASSIVE", "64, PSCW"})
    void stagingFitsItsBudgetAndTheProgramDoesNotGrowWithTheBuffer(int size, Sync sync) {
        for (Consumer<ScheduleBuilder> sample :
                List.<Consumer<ScheduleBuilder>>of(Samples::circle, Samples::allToEach)) {
            RmaSchedule large =
                    staged(size, 1L << 30).with(sync).compile(sample).getLast();
            RmaSchedule huge = staged(size, 1L << 40).with(sync).compile(sample).getLast();

            assertThat(Trial.ownBytes(huge)).isLessThanOrEqualTo(Limits.PLAN_BYTES);
            assertThat(Trial.outline(huge)).isEqualTo(Trial.outline(large));
        }
    }

    @Test
    void aSmallPlanCostsLessThanAKilobyteForEachPeer() {
        assertThat(staged(8, 8).prove(Samples::allToEach))
                .allSatisfy(schedule -> assertThat(Trial.ownBytes(schedule)).isLessThan(7 << 10));
    }

    /** Slots for them all would not fit, and pulls need none. */
    @Test
    void thousandsOfSmallTransfersStillFit() {
        List<RmaSchedule> schedules = new Trial(ALLREDUCE, 2, 4096).compile(s -> {
            for (int repeat = 0; repeat < 4000; repeat++) {
                Samples.allToEach(s);
            }
        });

        assertThat(schedules)
                .allSatisfy(schedule -> assertThat(Trial.ownBytes(schedule)).isLessThan(1 << 20));
    }

    @Test
    void aScheduleWithMuchScratchRunsSliceBySlice() {
        RmaSchedule schedule =
                staged(2, (30 << 20) + 8).prove(Samples::throughScratch).getFirst();

        assertThat(schedule.phases())
                .extracting(Phase::slices, Phase::strideBytes)
                .containsExactly(tuple(8L, 30L << 17), tuple(1L, 8L));
        assertThat(Trial.ownBytes(schedule)).isLessThanOrEqualTo(Limits.PLAN_BYTES);
    }

    @ParameterizedTest
    @EnumSource(names = {"PSCW", "PASSIVE"})
    void slicesAndFragmentsHoldWholeValues(Sync sync) {
        for (int values = 1; values <= 60; values++) {
            Trial trial = new Trial(ALLREDUCE, 2, 24L * values).unit(24).with(sync);
            trial.onHosts(0, values % 2).allocated(rank -> rank == 0).with(Limits.TINY);
            RmaSchedule schedule = trial.prove(Samples::throughScratch).getFirst();

            assertThat(Trial.scratchBytes(schedule)).isLessThanOrEqualTo(Limits.TINY.sliceScratchBytes());
            assertThat(schedule.phases()).allMatch(phase -> phase.strideBytes() % 24 == 0);
            assertThat(Trial.lanes(schedule)).allMatch(lane -> lane.fragmentBytes() % 24 == 0);
        }
    }

    @Test
    void valuesLargerThanAFragmentGetFewerSlots() {
        assertThat(staged(2, 16 << 20).unit(1 << 20).prove(Samples::circle))
                .allSatisfy(schedule -> assertThat(Trial.ownBytes(schedule)).isLessThanOrEqualTo(Limits.PLAN_BYTES));
    }

    @Test
    void tooMuchScratchIsRefusedWhereThereAreNoSlices() {
        Trial trial = new Trial(ALLTOALL, 5, 4 << 20).inPlace(_ -> true);

        assertThatThrownBy(() -> trial.compile(Samples::shifts))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessage("algorithm 'trial' needs 8388608 bytes of scratch for this alltoall, but the limit is "
                        + "6291456: choose another algorithm, or do not work in place");
    }

    @Test
    void scratchThatDoesNotShrinkWithTheSliceIsRefused() {
        assertThatThrownBy(() -> new Trial(ALLREDUCE, 2, 1024).compile(s -> s.scratch(16 << 20)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("needs 16777216 bytes");
    }

    @Test
    void slotsMustBeAPowerOfTwo() {
        assertThatThrownBy(() -> new Limits(16, 64, 32, 32, 3, 256)).hasMessageContaining("3 slots");
    }

    private static Trial staged(int size, long bytes) {
        return new Trial(ALLREDUCE, size, bytes).overNetwork().allocated(_ -> false);
    }
}

package dev.reprise.internal.schedule;

import static com.google.common.collect.Iterables.filter;
import static com.google.common.collect.Iterables.getOnlyElement;
import static dev.reprise.api.Collective.Kind.ALLREDUCE;
import static dev.reprise.api.Collective.Kind.ALLTOALL;
import static dev.reprise.api.Collective.Kind.BARRIER;
import static dev.reprise.api.Collective.Kind.BROADCAST;
import static dev.reprise.internal.schedule.Trial.outline;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Collective;
import dev.reprise.api.Sync;
import dev.reprise.internal.schedule.verify.Verifier;
import dev.reprise.spi.Round;
import dev.reprise.spi.ScheduleBuilder;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class LoweringTest {
    private static final long LARGE = 32 << 20;

    @ParameterizedTest(name = "{0} bytes, {1}, mapped {2}, allocated {3}, in place {4}")
    @CsvSource(delimiter = '/', textBlock = """
        8       / PASSIVE / true  / true  / false / put; await DATA, reduce
        8       / PASSIVE / true  / false / false / put; await DATA, reduce
        8       / PASSIVE / true  / true  / true  / put, await DATA, reduce
        8       / PASSIVE / false / false / true  / copy, put, await DATA, reduce
        8       / PSCW    / true  / true  / false / signal POST; await POST, put; await COMPLETE, reduce
        8       / PSCW    / true  / true  / true  / signal POST; await POST, put, await COMPLETE, reduce
        1048576 / PASSIVE / true  / true  / false / signal READY; await READY, reduce, signal DONE; await DONE
        1048576 / PSCW    / true  / true  / false / signal POST; await POST, reduce, signal COMPLETE; await COMPLETE
        16384   / PASSIVE / true  / true  / false / put; await DATA, reduce
        16392   / PASSIVE / true  / true  / false / signal READY; await READY, reduce, signal DONE; await DONE
        1048576 / PASSIVE / true  / false / false / await HAZARD, put; await DATA, reduce, signal HAZARD
        1048576 / PASSIVE / false / false / false / copy, await HAZARD, put; await DATA, reduce, signal HAZARD
        """)
    void aTwoRankAllreduceHasNoStepToSpare(
            long bytes, Sync sync, boolean mapped, boolean allocated, boolean inPlace, String steps) {
        Trial trial = new Trial(ALLREDUCE, 2, bytes).onHosts(0, mapped ? 0 : 1).with(sync);

        assertThat(trial.allocated(_ -> allocated).inPlace(_ -> inPlace).prove(Samples::allToEach))
                .extracting(Trial::outline)
                .containsOnly(steps);
    }

    @Test
    void ranksThatExchangeOverANetworkSendNothingButData() {
        long most = Limits.DEFAULT.networkFragmentBytes() * Limits.DEFAULT.slots() / 2;

        assertThat(new Trial(ALLREDUCE, 2, most).overNetwork().prove(Samples::allToEach))
                .extracting(Trial::outline)
                .containsOnly("put; await DATA, reduce");
        assertThat(new Trial(ALLREDUCE, 2, most + 8).overNetwork().prove(Samples::allToEach))
                .extracting(Trial::outline)
                .containsOnly("await HAZARD, put; await DATA, reduce, signal HAZARD");
    }

    @Test
    void oppositeTransfersNeedNoReadySignalUntilTheyArePushed() {
        long most = Limits.DEFAULT.pushBytes();

        assertThat(new Trial(ALLTOALL, 2, most).overNetwork().prove(Samples::shifts))
                .extracting(Trial::outline)
                .allSatisfy(
                        steps -> assertThat(steps).contains("await DATA, copy").doesNotContain("READY"));
        assertThat(new Trial(ALLTOALL, 2, most + 8).overNetwork().prove(Samples::shifts))
                .extracting(Trial::outline)
                .allSatisfy(steps -> assertThat(steps).contains("await READY, put"));
    }

    @Test
    void anExchangeThatOverwritesWhatItSendsKeepsItsCredits() {
        assertThat(new Trial(ALLREDUCE, 2, 1 << 20)
                        .overNetwork()
                        .inPlace(_ -> true)
                        .prove(Samples::allToEach))
                .extracting(Trial::outline)
                .allSatisfy(steps -> assertThat(steps).contains("await CREDIT, put", "signal CREDIT"));
    }

    @ParameterizedTest
    @ValueSource(longs = {8, 16 << 10, 256 << 10, 1 << 20})
    void mappedRanksThatExchangePutWhereTheyHaveRead(long bytes) {
        for (RmaSchedule schedule :
                new Trial(ALLREDUCE, 2, bytes).allocated(_ -> false).prove(Samples::allToEach)) {
            List<Step> steps = Trial.lanes(schedule).stream()
                    .flatMap(lane -> lane.steps().stream())
                    .toList();
            Place written = getOnlyElement(filter(steps, Step.Put.class)).to();
            Step.Reduce reduce = getOnlyElement(filter(steps, Step.Reduce.class));

            assertThat(written.area()).isEqualTo(Area.sharedBy(0, 1));
            assertThat(List.of(reduce.left(), reduce.right())).contains(written.opposite());
            assertThat(written.opposite().lead()).isNotEqualTo(written.lead());
        }
    }

    /** A receive that also waits for a third rank, or for a send, could close a cycle. */
    @Test
    void aSendNeverWaitsForAReceiveThatDependsOnMoreThanItsPeer() {
        for (Trial trial :
                List.of(new Trial(ALLREDUCE, 3, 1 << 20), new Trial(ALLREDUCE, 2, 1 << 20).inPlace(_ -> true))) {
            assertThat(trial.allocated(_ -> false).prove(Samples::allToEach))
                    .allSatisfy(
                            schedule -> assertThat(schedule.areas().keySet()).noneMatch(Area::isShared));
        }
    }

    @Test
    void slotsAreSharedOnlyByRanksThatMapEachOther() {
        Trial trial = new Trial(ALLREDUCE, 2, 8);
        List<RmaSchedule> forMappedRanks = trial.prove(Samples::allToEach);

        assertThatThrownBy(() -> Verifier.verify(trial.overNetwork().facts(), trial.shapes(), forMappedRanks))
                .hasMessageContaining("slots shared with rank 1");
    }

    @Test
    void aPullTakesOneSignalEachWayWhateverItsSize() {
        RmaSchedule schedule =
                new Trial(ALLREDUCE, 2, LARGE).prove(Samples::allToEach).getFirst();

        assertThat(Trial.lanes(schedule)).extracting(Lane::fragments).containsOnly(1L);
        assertThat(Trial.ownBytes(schedule)).isEqualTo(128);
    }

    @Test
    void aMappedPeerPullsAboveTheInlineLimit() {
        long limit = Limits.DEFAULT.inlineBytes();

        assertThat(new Trial(BROADCAST, 2, limit).prove(Samples::oneWay))
                .extracting(Trial::outline)
                .containsExactly("await CREDIT, put", "await DATA, copy, signal CREDIT");
        assertThat(new Trial(BROADCAST, 2, limit + 8).prove(Samples::oneWay))
                .extracting(Trial::outline)
                .containsExactly("signal READY; await DONE", "await READY, copy, signal DONE");
    }

    @Test
    void aNetworkPeerIsPushedToAboveThePushLimit() {
        long limit = Limits.DEFAULT.pushBytes();

        assertThat(new Trial(BROADCAST, 2, limit).overNetwork().prove(Samples::oneWay))
                .extracting(Trial::outline)
                .containsExactly("await CREDIT, put", "await DATA, copy, signal CREDIT");
        assertThat(new Trial(BROADCAST, 2, limit + 8).overNetwork().prove(Samples::oneWay))
                .extracting(Trial::outline)
                .containsExactly("await READY, put", "signal READY; await DATA");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aPushNeedsAllocatedMemoryAtBothEnds(int heapRank) {
        Trial trial = new Trial(BROADCAST, 2, 1 << 20).overNetwork().allocated(rank -> rank != heapRank);

        assertThat(outline(trial.prove(Samples::oneWay).getLast())).isEqualTo("await DATA, copy, signal CREDIT");
    }

    @Test
    void theWaitForAPullComesOnlyBeforeItsSourceIsOverwritten() {
        String pull = "signal READY; await READY, reduce, signal DONE";
        String gather = "signal READY; await READY, copy, signal DONE";
        Trial trial = new Trial(ALLREDUCE, 2, LARGE);

        assertThat(outline(trial.prove(Samples::circle).getFirst()))
                .isEqualTo(pull + " | " + gather + "; await DONE; await DONE");
        assertThat(outline(trial.inPlace(_ -> true).prove(Samples::circle).getFirst()))
                .isEqualTo(pull + "; await DONE | " + gather + "; await DONE");
    }

    @Test
    void aLargeExchangeInPlaceIsPipelinedWithoutScratch() {
        RmaSchedule schedule = new Trial(ALLREDUCE, 2, 1 << 20)
                .inPlace(_ -> true)
                .prove(Samples::allToEach)
                .getFirst();

        assertThat(outline(schedule))
                .isEqualTo("await CREDIT, put, signal HAZARD; await DATA, await HAZARD, reduce, signal CREDIT");
        assertThat(Trial.scratchBytes(schedule)).isZero();
    }

    @ParameterizedTest
    @EnumSource(names = {"PSCW", "PASSIVE"})
    void aReductionOfManyIsRightForEveryMixOfBuffers(Sync sync) {
        for (int mix = 0; mix < 256; mix++) {
            BitSet bits = BitSet.valueOf(new long[] {mix});
            new Trial(ALLREDUCE, 4, mix % 3 == 0 ? 24 : 168)
                    .onHosts(0, 0, 0, mix % 5 == 0 ? 1 : 0)
                    .inPlace(bits::get)
                    .allocated(rank -> bits.get(4 + rank))
                    .with(sync)
                    .with(Limits.TINY)
                    .prove(Samples::allToEach);
        }
    }

    @Test
    void inputThatIsOverwrittenBeforeItIsSentComesFromASnapshot() {
        Trial trial = new Trial(ALLTOALL, 5, 64);

        assertThat(trial.prove(Samples::shifts)).extracting(Trial::scratchBytes).containsOnly(0L);
        assertThat(trial.inPlace(rank -> rank < 2).prove(Samples::shifts))
                .extracting(Trial::scratchBytes)
                .containsExactly(128L, 128L, 0L, 0L, 0L);
    }

    @Test
    void anExchangeInPlaceWithAPeerThatReceivesLateIsRefused() {
        Trial trial = new Trial(ALLTOALL, 2, LARGE).inPlace(rank -> rank == 0);

        assertThatThrownBy(() -> trial.compile(s -> {
                    int peer = s.ahead(1);
                    Round first = s.round().send(peer, s.sent(peer));
                    (s.rank() == 0 ? first : s.round()).receive(peer, s.received(peer));
                }))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("rank 1 receives only in a later round than it sends");
    }

    @Test
    void signalsPairApartFromData() {
        List<RmaSchedule> schedules = new Trial(BROADCAST, 2, 8).prove(s -> {
            if (s.rank() == 0) {
                s.round().signal(1).send(1, s.input());
            } else {
                s.round().receive(0, s.output()).awaitSignal(0);
            }
        });

        assertThat(outline(schedules.getLast())).isEqualTo("await DATA, copy, signal CREDIT; await READY");
    }

    @Test
    void aBarrierOfTwoIsOneSignalAndOneWait() {
        assertThat(new Trial(BARRIER, 2, 0)
                        .prove(s -> s.round().signal(s.ahead(1)).awaitSignal(s.ahead(1))))
                .extracting(Trial::outline)
                .containsOnly("signal READY; await READY");
    }

    @Test
    void aPairWithNothingToExchangeCostsNothing() {
        Trial trial = new Trial(ALLTOALL, 4, 0);
        Draft draft = trial.draft(0, Samples::shifts);

        assertThat(draft.cut(draft.demand()).peers()).isEmpty();
        assertThat(trial.prove(Samples::shifts)).allSatisfy(schedule -> {
            assertThat(Trial.lanes(schedule)).isEmpty();
            assertThat(schedule.areas()).isEmpty();
        });
    }

    @ParameterizedTest
    @EnumSource
    void aRankAloneNeedsNoAlgorithm(Collective.Kind kind) {
        Consumer<ScheduleBuilder> never = _ -> {
            throw new AssertionError("the algorithm was called");
        };
        Trial trial = new Trial(kind, 1, kind == BARRIER ? 0 : 80);
        boolean copies = kind != BARRIER && kind != BROADCAST && kind != Collective.Kind.EXCLUSIVE_SCAN;

        assertThat(outline(trial.prove(never).getFirst())).isEqualTo(copies ? "copy" : "");
        assertThat(outline(trial.inPlace(_ -> true).prove(never).getFirst())).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"8, 8", "120, 8", "128, 64", "2048, 64"})
    void aSlotsFlagLiesRightBeforeItsData(long bytes, long dataOffsetInLinePair) {
        RmaSchedule schedule =
                new Trial(ALLREDUCE, 2, bytes).prove(Samples::allToEach).getFirst();
        Step.Put put = (Step.Put) Trial.lanes(schedule).getFirst().steps().getFirst();

        assertThat(put.counter().offset()).isEqualTo(put.to().offset() - Long.BYTES);
        assertThat(put.to().offset() % 128).isEqualTo(dataOffsetInLinePair);
        assertThat(put.to().slotBytes() % 128).isZero();
    }
}

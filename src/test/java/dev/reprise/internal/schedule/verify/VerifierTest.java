package dev.reprise.internal.schedule.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Sync;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.Lane;
import dev.reprise.internal.schedule.Phase;
import dev.reprise.internal.schedule.Place;
import dev.reprise.internal.schedule.RmaSchedule;
import dev.reprise.internal.schedule.Shape;
import dev.reprise.internal.schedule.Step;
import dev.reprise.internal.schedule.Step.Await;
import dev.reprise.internal.schedule.Step.Copy;
import dev.reprise.internal.schedule.Step.Put;
import dev.reprise.internal.schedule.Step.Reduce;
import dev.reprise.internal.schedule.Step.Role;
import dev.reprise.internal.schedule.Step.Signal;
import dev.reprise.internal.schedule.verify.VerificationException.Flaw;
import dev.reprise.spi.Topology;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Schedules of two ranks, written out: a right one for each way to move data, and one flaw at a time. */
@Timeout(60)
class VerifierTest {
    private static final long BYTES = 64;
    private static final long SLOT = 128;

    private Kind kind = Kind.ALLREDUCE;
    private Sync sync = Sync.PASSIVE;
    private boolean commutative = true;
    private boolean mapped = true;
    private boolean allocated = true;
    private boolean inPlace;
    private int unitBytes = 8;

    @Test
    void acceptsAStagedExchangeWithCredits() {
        assertThatCode(() -> verify(me -> List.of(List.of(sender(me, 2, 2), receiver(me, 2)))))
                .doesNotThrowAnyException();
    }

    @Test
    void acceptsAPullBetweenReadyAndDone() {
        assertThatCode(() -> verify(me -> pull(me, Role.READY, Role.DONE))).doesNotThrowAnyException();
    }

    @Test
    void acceptsAPullBetweenPostAndComplete() {
        sync = Sync.PSCW;
        assertThatCode(() -> verify(me -> pull(me, Role.POST, Role.COMPLETE))).doesNotThrowAnyException();
    }

    @Test
    void findsASlotThatIsReusedOnlyAfterSeveralReplays() {
        kind = Kind.BROADCAST;
        Lane taker = lane(
                new Await(full(1, 8), 0, Role.DATA),
                new Copy(slots(1, 8), output(1)),
                new Signal(credit(0), Role.CREDIT));
        assertThatCode(() -> verify(me -> List.of(List.of(me == 0 ? sender(0, 8, 8) : taker))))
                .doesNotThrowAnyException();
        assertFlaw(Flaw.RACE, me -> List.of(List.of(me == 0 ? sender(0, 8, 9) : taker)))
                .hasMessageContainingAll(
                        "rank 0 round 0 lane 0 step 1 (put DATA) at tick 9 of replay 9",
                        "bytes [1152, 1216) of rank 1's port for rank 0",
                        "at tick 1 of replay 1");
    }

    @Test
    void refusesPutsWhoseSignalsMayOvertakeEachOther() {
        Function<Place, Place> oneCounter = place -> Place.fixed(place.area(), place.offset());
        assertFlaw(
                        Flaw.BAD_COUNTER,
                        me -> List.of(List.of(
                                lane(
                                        new Await(credit(me), 2, Role.CREDIT),
                                        new Put(
                                                input(me),
                                                slots(1 - me, 2),
                                                oneCounter.apply(full(1 - me, 2)),
                                                Role.DATA)),
                                lane(
                                        new Await(oneCounter.apply(full(me, 2)), 0, Role.DATA),
                                        inRankOrder(me, slots(me, 2)),
                                        new Signal(credit(1 - me), Role.CREDIT)))))
                .hasMessageContaining("may overtake");
    }

    @Test
    void aPlainSignalDoesNotTellThatAPutHasLanded() {
        assertFlaw(
                        Flaw.RACE,
                        me -> List.of(List.of(
                                lane(
                                        new Put(input(me), slots(1 - me, 2), full(1 - me, 2), Role.DATA),
                                        new Signal(credit(1 - me), Role.DATA)),
                                lane(new Await(credit(me), 0, Role.DATA), inRankOrder(me, slots(me, 2))))))
                .hasMessageContaining("the landing of");
    }

    @Test
    void findsAReaderThatOutlastsTheOwnersReplay() {
        assertFlaw(
                        Flaw.RACE,
                        me -> List.of(List.of(
                                lane(new Signal(full(1 - me, 1), Role.READY)),
                                lane(new Await(full(me, 1), 0, Role.READY), inRankOrder(me, input(1 - me))))))
                .hasMessageContaining("user before replay 2");
    }

    @Test
    void seesThatInputAndOutputAreOneMemoryInPlace() {
        inPlace = true;
        assertFlaw(Flaw.RACE, me -> pull(me, Role.READY, Role.DONE));
        assertFlaw(Flaw.RACE, me -> List.of(List.of(sender(me, 2, 2), receiver(me, 2))));
        assertThatCode(() -> verify(me -> List.of(List.of(sender(me, 2, 2)), List.of(receiver(me, 2)))))
                .doesNotThrowAnyException();
    }

    @Test
    void namesTheWaitsOfADeadlock() {
        assertFlaw(Flaw.DEADLOCK, me -> List.of(List.of(receiver(me, 2)), List.of(sender(me, 2, 2))))
                .hasMessageContainingAll("rank 0 round 0 lane 0 step 0 (await DATA)", "rank 1 round 0", "needs 1");
    }

    @Test
    void refusesAnAllreduceWhoseRanksCombineDifferently() {
        assertFlaw(Flaw.OPERAND_ORDER, me -> staged(me, new Reduce(input(me), slots(me, 2), output(me))))
                .hasMessageContainingAll("(in1 in0)", "(in0 in1)");
    }

    @Test
    void wantsRankOrderOnlyIfTheOperationIsNotCommutative() {
        IntFunction<List<List<Lane>>> swapped = me -> {
            Reduce ordered = inRankOrder(me, slots(me, 2));
            return staged(me, new Reduce(ordered.right(), ordered.left(), ordered.out()));
        };
        assertThatCode(() -> verify(swapped)).doesNotThrowAnyException();
        commutative = false;
        assertFlaw(Flaw.WRONG_RESULT, swapped).hasMessageContaining("in rank order");
    }

    @Test
    void findsMissingDoubledShiftedAndUnwrittenContributions() {
        assertFlaw(Flaw.WRONG_RESULT, me -> staged(me, new Copy(slots(me, 2), output(me))))
                .hasMessageContaining("need in0 to in1");
        assertFlaw(Flaw.WRONG_RESULT, me -> staged(me, new Reduce(input(me), input(me), output(me))))
                .hasMessageContaining("counts a rank twice");
        assertFlaw(Flaw.WRONG_RESULT, me -> staged(me, inRankOrder(me, Place.slots(port(me), 1024 + 8, 2, SLOT))))
                .hasMessageContaining("from input offset 8");
        assertFlaw(Flaw.WRONG_RESULT, _ -> List.of()).hasMessageContaining("undefined data");
    }

    @Test
    void findsDataThatIsLeftFromAnEarlierReplay() {
        kind = Kind.BROADCAST;
        Lane filler = lane(new Await(credit(0), 1, Role.CREDIT), new Put(input(0), slots(1, 2), full(1, 1), Role.DATA));
        Lane stuckOnOneSlot = lane(
                new Await(full(1, 1), 0, Role.DATA),
                new Copy(Place.fixed(port(1), 1024 + SLOT), output(1)),
                new Signal(credit(0), Role.CREDIT));
        assertFlaw(Flaw.WRONG_RESULT, me -> List.of(List.of(me == 0 ? filler : stuckOnOneSlot)))
                .hasMessageContainingAll("after replay 2", "in0 of replay 1");
    }

    @Test
    void refusesAFragmentThatCutsAValue() {
        unitBytes = 16;
        assertFlaw(
                        Flaw.WRONG_RESULT,
                        me -> List.of(List.of(
                                new Lane(BYTES, 24, sender(me, 2, 2).steps()),
                                new Lane(BYTES, 24, receiver(me, 2).steps()))))
                .hasMessageContaining("cuts a value of 16 bytes");
    }

    @Test
    void refusesLanesThatShareACounterButNotItsRate() {
        assertFlaw(
                        Flaw.BAD_COUNTER,
                        me -> List.of(
                                List.of(new Lane(BYTES, 32, sender(me, 2, 2).steps()), receiver(me, 2))))
                .hasMessageContaining("times a replay");
    }

    @Test
    void refusesACounterInsideData() {
        assertFlaw(
                        Flaw.BAD_COUNTER,
                        me -> List.of(
                                List.of(sender(me, 2, 2), receiver(me, 2)),
                                List.of(lane(new Signal(Place.fixed(port(1 - me), 1024 + 8), Role.DONE)))))
                .hasMessageContaining("and data to");
    }

    @Test
    void refusesAWriteToTheInputAndAnAccessOutOfBounds() {
        assertFlaw(Flaw.FORBIDDEN_ACCESS, me -> staged(me, new Copy(slots(me, 2), input(me))))
                .hasMessageContaining("not all part of the result");
        assertFlaw(
                        Flaw.OUT_OF_BOUNDS,
                        me -> staged(
                                me,
                                new Copy(slots(me, 2), Place.stream(output(me).area(), 8))))
                .hasMessageContainingAll("bytes [8, 72) of", "which has 64 bytes");
    }

    @Test
    void refusesToReadAPeerThatIsNotMappedOrNotAllocated() {
        mapped = false;
        assertFlaw(Flaw.FORBIDDEN_ACCESS, me -> pull(me, Role.READY, Role.DONE)).hasMessageContaining("does not map");
        allocated = false;
        assertFlaw(Flaw.FORBIDDEN_ACCESS, me -> List.of(List.of(sender(me, 2, 2), receiver(me, 2))))
                .hasMessageContaining("hands a transport");
        mapped = true;
        assertFlaw(Flaw.FORBIDDEN_ACCESS, me -> pull(me, Role.READY, Role.DONE)).hasMessageContaining("not exposed");
    }

    @Test
    void allowsAPushIntoUserMemoryOnlyIfItIsNotMapped() {
        kind = Kind.BROADCAST;
        Lane pusher = lane(new Await(credit(0), 0, Role.READY), new Put(input(0), output(1), full(1, 1), Role.DATA));
        Lane owner = lane(new Signal(credit(0), Role.READY), new Await(full(1, 1), 0, Role.DATA));
        IntFunction<List<List<Lane>>> push = me -> List.of(List.of(me == 0 ? pusher : owner));
        assertFlaw(Flaw.FORBIDDEN_ACCESS, push).hasMessageContaining("never written");
        mapped = false;
        assertThatCode(() -> verify(push)).doesNotThrowAnyException();
    }

    @Test
    void wantsTheEpochsOfTheSyncMode() {
        assertFlaw(Flaw.OUTSIDE_EPOCH, me -> pull(me, Role.POST, Role.DONE)).hasMessageContaining("READY");
        sync = Sync.PSCW;
        assertFlaw(Flaw.OUTSIDE_EPOCH, me -> pull(me, Role.READY, Role.COMPLETE))
                .hasMessageContaining("POST");
        assertFlaw(Flaw.OUTSIDE_EPOCH, me -> pull(me, Role.POST, Role.DONE)).hasMessageContaining("COMPLETE");
    }

    @Test
    void aBarrierMustHearOfEveryRankInEveryReplay() {
        kind = Kind.BARRIER;
        LongFunction<IntFunction<List<List<Lane>>>> lagging = lag -> me -> List.of(List.of(new Lane(
                0, 0, List.of(new Signal(credit(1 - me), Role.DATA), new Await(credit(me), lag, Role.DATA)))));
        assertThatCode(() -> verify(lagging.apply(0))).doesNotThrowAnyException();
        assertFlaw(Flaw.WRONG_RESULT, lagging.apply(1)).hasMessageContaining("rank 0 may leave the barrier");
    }

    private AbstractThrowableAssert<?, ?> assertFlaw(Flaw flaw, IntFunction<List<List<Lane>>> rounds) {
        return assertThatThrownBy(() -> verify(rounds))
                .isInstanceOfSatisfying(
                        VerificationException.class,
                        thrown -> assertThat(thrown.flaw())
                                .as(thrown.getMessage())
                                .isEqualTo(flaw));
    }

    private void verify(IntFunction<List<List<Lane>>> rounds) {
        long bytes = kind == Kind.BARRIER ? 0 : BYTES;
        Topology topology = Topology.of(mapped ? new int[] {0, 0} : new int[] {0, 1}, "test", mapped);
        Shape.Side side = new Shape.Side(bytes, null, allocated);
        OptionalLong shift = inPlace ? OptionalLong.of(0) : OptionalLong.empty();
        Verifier.verify(
                new AgreedFacts(kind, bytes, unitBytes, commutative, 0, inPlace, allocated, topology),
                List.of(new Shape(0, 8, side, side, shift), new Shape(1, 8, side, side, shift)),
                IntStream.range(0, 2)
                        .mapToObj(me -> new RmaSchedule(
                                me, sync, List.of(new Phase(1, 0, rounds.apply(me))), Map.of(port(me), 4096L)))
                        .toList());
    }

    private static List<List<Lane>> pull(int me, Role open, Role close) {
        return List.of(List.of(
                lane(new Signal(full(1 - me, 1), open), new Await(credit(me), 0, close)),
                lane(
                        new Await(full(me, 1), 0, open),
                        inRankOrder(me, input(1 - me)),
                        new Signal(credit(1 - me), close))));
    }

    private static List<List<Lane>> staged(int me, Step use) {
        return List.of(
                List.of(sender(me, 2, 2)),
                List.of(lane(new Await(full(me, 2), 0, Role.DATA), use, new Signal(credit(1 - me), Role.CREDIT))));
    }

    private static Lane sender(int me, int slots, long lag) {
        return lane(
                new Await(credit(me), lag, Role.CREDIT),
                new Put(input(me), slots(1 - me, slots), full(1 - me, slots), Role.DATA));
    }

    private static Lane receiver(int me, int slots) {
        return lane(
                new Await(full(me, slots), 0, Role.DATA),
                inRankOrder(me, slots(me, slots)),
                new Signal(credit(1 - me), Role.CREDIT));
    }

    private static Reduce inRankOrder(int me, Place theirs) {
        return me == 0 ? new Reduce(input(me), theirs, output(me)) : new Reduce(theirs, input(me), output(me));
    }

    private static Lane lane(Step... steps) {
        return new Lane(BYTES, BYTES, List.of(steps));
    }

    private static Place input(int rank) {
        return Place.stream(Area.of(Area.Kind.INPUT, rank), 0);
    }

    private static Place output(int rank) {
        return Place.stream(Area.of(Area.Kind.OUTPUT, rank), 0);
    }

    private static Place credit(int rank) {
        return Place.fixed(port(rank), 0);
    }

    private static Place full(int rank, int slots) {
        return Place.slots(port(rank), 64, slots, 64);
    }

    private static Place slots(int rank, int slots) {
        return Place.slots(port(rank), 1024, slots, SLOT);
    }

    private static Area port(int rank) {
        return Area.port(rank, 1 - rank);
    }
}

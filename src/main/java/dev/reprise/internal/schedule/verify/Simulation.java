package dev.reprise.internal.schedule.verify;

import dev.reprise.api.Collective;
import dev.reprise.api.Sync;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.internal.schedule.Lane;
import dev.reprise.internal.schedule.RmaSchedule;
import dev.reprise.internal.schedule.Shape;
import dev.reprise.internal.schedule.verify.VerificationException.Flaw;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Collectors;

/**
 * One run of all ranks, with their users. It takes a replay to its end everywhere before it begins the next, so a
 * replay that depends on a peer's next one is a deadlock. That order is not part of what happens before what.
 */
final class Simulation {
    private static final int WAITS_SHOWN = 6;

    private final AgreedFacts facts;
    private final Sync sync;
    private final Contract contract;
    private final Memory memory;
    private final Machine machine;
    private final List<RankRun> ranks;
    private final Deque<LaneRun> runnable = new ArrayDeque<>();
    private int replay;

    Simulation(AgreedFacts facts, List<Shape> shapes, List<RmaSchedule> schedules) {
        this.facts = facts;
        this.sync = schedules.getFirst().sync();
        this.contract = new Contract(facts, shapes);
        this.memory = new Memory(contract, shapes, schedules);
        this.machine = new Machine(facts, memory);
        Clock nothing = Clock.empty(facts.size());
        this.ranks = schedules.stream()
                .map(schedule -> new RankRun(schedule, nothing))
                .toList();
    }

    /** Runs the next replay, and checks its results. */
    void replay(int number) {
        replay = number;
        List<Event> starts = ranks.stream().map(rank -> rank.usersTurn(number)).toList();
        starts.forEach(this::fillBuffers);
        ranks.forEach(RankRun::start);
        Epochs epochs = new Epochs(sync, ranks.size(), replay);
        while (!runnable.isEmpty()) {
            runnable.poll().advance(epochs);
        }
        checkAllEnded();
        List<Event> ends =
                ranks.stream().map(rank -> rank.usersTurn(number + 1)).toList();
        checkResults(ends);
        if (facts.kind() == Collective.Kind.BARRIER) {
            checkBarrier(starts, ends);
        }
        epochs.checkAllClosed();
    }

    /** Lets the users have their buffers back after the last replay. */
    void finish() {
        ranks.forEach(rank -> fillBuffers(rank.usersTurn(replay + 1)));
        machine.checkCountersLieApartFromData();
    }

    private void fillBuffers(Event user) {
        for (Contract.Result result : contract.results(user.rank())) {
            AreaRange place = result.place();
            memory.write(place, List.of(new Piece(place.bytes(), Term.UNDEFINED, 0)), user, user);
        }
        Term input = Term.input(user.rank(), replay);
        for (AreaRange place : contract.inputs(user.rank())) {
            memory.write(place, List.of(new Piece(place.bytes(), input, place.offset())), user, user);
        }
    }

    private void checkAllEnded() {
        List<LaneRun> stuck = ranks.stream()
                .flatMap(rank -> rank.lanes.stream())
                .filter(lane -> !lane.hasEnded())
                .toList();
        if (!stuck.isEmpty()) {
            String waits = stuck.stream()
                    .limit(WAITS_SHOWN)
                    .map(lane -> machine.describeWait(lane.pass, lane.ordinal))
                    .collect(Collectors.joining("; "));
            String more = stuck.size() > WAITS_SHOWN ? "; and " + (stuck.size() - WAITS_SHOWN) + " more lanes" : "";
            throw new VerificationException(Flaw.DEADLOCK, "%s%s", waits, more);
        }
    }

    private void checkResults(List<Event> ends) {
        List<Piece> ofRankZero = List.of();
        for (Event user : ends) {
            for (Contract.Result result : contract.results(user.rank())) {
                List<Piece> pieces = memory.read(result.place(), user);
                contract.check(result, pieces, replay);
                if (user.rank() == 0) {
                    ofRankZero = pieces;
                } else if (facts.kind() == Collective.Kind.ALLREDUCE) {
                    Contract.checkSameTree(ofRankZero, pieces, user.rank());
                }
            }
        }
    }

    private void checkBarrier(List<Event> starts, List<Event> ends) {
        for (Event end : ends) {
            for (Event start : starts) {
                if (!start.precedes(end)) {
                    throw new VerificationException(
                            Flaw.WRONG_RESULT,
                            "rank %d may leave the barrier of replay %d before rank %d has entered it",
                            end.rank(),
                            replay,
                            start.rank());
                }
            }
        }
    }

    /** A rank, going from round to round. */
    private final class RankRun {
        private final int rank;
        private final List<Stage> stages;
        private final List<LaneRun> lanes = new ArrayList<>();
        private Clock past;
        private int turn;
        private int nextStage;
        private int runningLanes;

        RankRun(RmaSchedule schedule, Clock past) {
            this.rank = schedule.rank();
            this.stages = Stage.allOf(schedule);
            this.past = past;
        }

        Event usersTurn(int nextReplay) {
            past = past.entering(rank, ++turn);
            return new Event(new EventChain.User(rank, turn, nextReplay), 0, past);
        }

        void start() {
            nextStage = 0;
            beginRound();
        }

        void laneEnded() {
            if (--runningLanes == 0) {
                past = past.plus(lanes.stream()
                        .map(lane -> lane.past)
                        .filter(end -> !end.equals(past))
                        .toList());
                beginRound();
            }
        }

        private void beginRound() {
            lanes.clear();
            while (lanes.isEmpty() && nextStage < stages.size()) {
                Stage stage = stages.get(nextStage++);
                past = past.entering(rank, ++turn);
                for (Lane lane : stage.lanes()) {
                    lanes.add(new LaneRun(this, new EventChain.Pass(rank, turn, lanes.size(), lane, stage, replay)));
                }
            }
            runningLanes = lanes.size();
            runnable.addAll(lanes);
        }
    }

    /** A lane, going from step to step. */
    private final class LaneRun {
        private final RankRun rank;
        private final EventChain.Pass pass;
        private final long length;
        private Clock past;
        private long ordinal;

        LaneRun(RankRun rank, EventChain.Pass pass) {
            this.rank = rank;
            this.pass = pass;
            this.length = pass.length();
            this.past = rank.past;
        }

        boolean hasEnded() {
            return ordinal == length;
        }

        void advance(Epochs epochs) {
            for (; !hasEnded(); ordinal++) {
                Clock next = machine.step(pass, ordinal, past, epochs, () -> runnable.add(this));
                if (next == null) {
                    return;
                }
                past = next;
            }
            rank.laneEnded();
        }
    }
}

package dev.reprise.internal.schedule.verify;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Collective;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.Place;
import dev.reprise.internal.schedule.Step;
import dev.reprise.internal.schedule.verify.VerificationException.Flaw;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Carries out single steps on the symbolic memory and the counters. */
final class Machine {
    private final AgreedFacts facts;
    private final Memory memory;
    private final PerArea<NavigableMap<Long, Counter>> counters;
    private final List<Counter> allCounters = new ArrayList<>();

    Machine(AgreedFacts facts, Memory memory) {
        this.facts = facts;
        this.memory = memory;
        this.counters = new PerArea<>(facts.size());
    }

    /**
     * Tries one step of a pass.
     *
     * @param wake run when a step that could not be taken is worth trying again
     * @return the past of the next step, or null if this one has to wait
     */
    @Nullable
    Clock step(EventChain.Pass pass, long ordinal, Clock past, Epochs epochs, Runnable wake) {
        Event event = new Event(pass, ordinal, past);
        Action action = new Action(pass, event, epochs);
        switch (pass.step(ordinal)) {
            case Step.Await await -> {
                return action.await(await, wake);
            }
            case Step.Signal signal -> {
                if (pass.tick(ordinal) % signal.period() == 0) {
                    action.raise(signal.counter(), signal.role(), null);
                }
            }
            case Step.Put put -> action.put(put);
            case Step.Copy copy -> action.copy(copy);
            case Step.Reduce reduce -> action.reduce(reduce);
        }
        return past;
    }

    /** Says why a step has to wait. */
    String describeWait(EventChain.Pass pass, long ordinal) {
        Step.Await await = (Step.Await) pass.step(ordinal);
        AreaRange place = pass.counter(await.counter(), ordinal);
        return pass.describe(ordinal) + " needs " + (pass.tick(ordinal) - await.lag()) + " in " + place
                + ", which stay at "
                + requireNonNull(countersIn(place.area()).get(place.offset())).value();
    }

    void checkCountersLieApartFromData() {
        allCounters.forEach(counter -> memory.checkCounter(counter.place(), counter.firstUse()));
    }

    private NavigableMap<Long, Counter> countersIn(Area area) {
        NavigableMap<Long, Counter> byOffset = counters.get(area);
        if (byOffset == null) {
            byOffset = new TreeMap<>();
            counters.put(area, byOffset);
        }
        return byOffset;
    }

    /** One step, at one fragment. */
    private final class Action {
        private final EventChain.Pass pass;
        private final Event event;
        private final Epochs epochs;

        Action(EventChain.Pass pass, Event event, Epochs epochs) {
            this.pass = pass;
            this.event = event;
            this.epochs = epochs;
        }

        @Nullable
        Clock await(Step.Await await, Runnable wake) {
            Counter counter = counter(await.counter());
            long needed = pass.tick(event.ordinal()) - await.lag();
            if (needed <= 0) {
                return event.past();
            }
            if (counter.value() < needed) {
                counter.onNextRaise(wake);
                return null;
            }
            Counter.Raise raise = counter.firstReaching(needed);
            if (raise.landing() != null) {
                raise.landing().witnessedBy(event);
            }
            epochs.observed(event, raise);
            return event.past().after(raise.event());
        }

        void raise(Place place, Step.Role role, @Nullable RemoteWrite landing) {
            counter(place).raise(new Counter.Raise(pass.tick(event.ordinal()), event, role, pass.replay(), landing));
        }

        void put(Step.Put put) {
            RemoteWrite landing = null;
            if (hasData()) {
                landing = new RemoteWrite(event);
                AreaRange target = extent(put.to());
                memory.write(target, memory.read(extent(put.from()), event), event, landing);
                epochs.accessed(target, event);
            }
            raise(put.counter(), put.role(), landing);
        }

        void copy(Step.Copy copy) {
            if (hasData()) {
                AreaRange target = extent(copy.to());
                memory.write(target, operand(copy.from(), target), event, event);
            }
        }

        void reduce(Step.Reduce reduce) {
            if (hasData()) {
                AreaRange target = extent(reduce.out());
                List<Piece> result = Piece.combine(operand(reduce.left(), target), operand(reduce.right(), target));
                checkWholeValues(target, result.getFirst());
                memory.write(target, result, event, event);
            }
        }

        /** Only the blocks of a reduce-scatterv may begin in the midst of what would be a value. */
        private void checkWholeValues(AreaRange target, Piece first) {
            boolean anywhere = first.term().isGarbage() || facts.kind() == Collective.Kind.REDUCE_SCATTERV;
            if (target.bytes() % facts.unitBytes() != 0 || (!anywhere && first.origin() % facts.unitBytes() != 0)) {
                throw new VerificationException(
                        Flaw.WRONG_RESULT,
                        "%s cuts a value of %d bytes, as it combines %s into %s",
                        event,
                        facts.unitBytes(),
                        first,
                        target);
            }
        }

        private List<Piece> operand(Place place, AreaRange target) {
            AreaRange source = extent(place);
            if (source.area().owner() == pass.rank()) {
                memory.checkSameOrApart(source, target, event);
            }
            List<Piece> pieces = memory.read(source, event);
            epochs.accessed(source, event);
            return pieces;
        }

        private boolean hasData() {
            return pass.lane().bytes() > 0;
        }

        private AreaRange extent(Place place) {
            return pass.data(place, event.ordinal());
        }

        private Counter counter(Place place) {
            AreaRange extent = pass.counter(place, event.ordinal());
            NavigableMap<Long, Counter> byOffset = countersIn(place.area());
            Counter counter = byOffset.get(extent.offset());
            if (counter == null) {
                memory.checkCounter(extent, event);
                counter = new Counter(extent, event, pass.ticksPerReplay());
                byOffset.put(extent.offset(), counter);
                allCounters.add(counter);
            }
            counter.checkRate(event, pass.ticksPerReplay());
            return counter;
        }
    }
}

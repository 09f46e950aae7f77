package dev.reprise.internal.schedule.verify;

import dev.reprise.api.Sync;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.Lane;
import dev.reprise.internal.schedule.Phase;
import dev.reprise.internal.schedule.Place;
import dev.reprise.internal.schedule.RmaSchedule;
import dev.reprise.internal.schedule.Shape;
import dev.reprise.internal.schedule.Step;
import dev.reprise.internal.schedule.verify.VerificationException.Flaw;
import dev.reprise.spi.Topology;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rules that can be read off a single step: who may touch whose memory, and how. */
final class StepRules {
    private final Topology topology;
    private final List<Shape> shapes;
    private final int rank;

    private StepRules(Topology topology, List<Shape> shapes, int rank) {
        this.topology = topology;
        this.shapes = shapes;
        this.rank = rank;
    }

    static void check(AgreedFacts facts, List<Shape> shapes, List<RmaSchedule> schedules) {
        if (shapes.size() != facts.size() || schedules.size() != facts.size()) {
            throw new VerificationException(
                    Flaw.MALFORMED,
                    "%d ranks have %d shapes and %d schedules",
                    facts.size(),
                    shapes.size(),
                    schedules.size());
        }
        for (int rank = 0; rank < facts.size(); rank++) {
            new StepRules(facts.topology(), shapes, rank)
                    .check(schedules.get(rank), schedules.getFirst().sync());
        }
    }

    static List<Place> placesOf(Step step) {
        return switch (step) {
            case Step.Await await -> List.of(await.counter());
            case Step.Signal signal -> List.of(signal.counter());
            case Step.Put put -> List.of(put.from(), put.to(), put.counter());
            case Step.Copy copy -> List.of(copy.from(), copy.to());
            case Step.Reduce reduce -> List.of(reduce.left(), reduce.right(), reduce.out());
        };
    }

    private void check(RmaSchedule schedule, Sync sync) {
        wellFormed(schedule.rank() == rank && shapes.get(rank).rank() == rank, "has another's schedule or shape");
        wellFormed(schedule.sync() == sync && sync != Sync.AUTO, "needs the one sync mode of all ranks");
        for (Area area : schedule.areas().keySet()) {
            boolean own = exists(area) && area.owner() == rank && !area.isUsers();
            wellFormed(own, "gives a size to an area that it does not own");
        }
        int roundNumber = 0;
        for (Phase phase : schedule.phases()) {
            wellFormed(phase.slices() > 0, "has a phase without slices");
            for (List<Lane> round : phase.rounds()) {
                for (int lane = 0; lane < round.size(); lane++) {
                    check(round.get(lane), roundNumber, lane);
                }
                roundNumber++;
            }
        }
    }

    private void check(Lane lane, int roundNumber, int laneNumber) {
        wellFormed(lane.bytes() == 0 || (lane.bytes() > 0 && lane.fragmentBytes() > 0), "has a lane without fragments");
        for (int index = 0; index < lane.steps().size(); index++) {
            Step step = lane.steps().get(index);
            for (Place place : placesOf(step)) {
                wellFormed(place.slots() > 0 && Integer.bitCount(place.slots()) == 1, "has slots that are not 2^n");
                wellFormed(exists(place.area()), "addresses an area that cannot exist");
            }
            String breach = breach(step);
            if (breach != null) {
                throw new VerificationException(
                        Flaw.FORBIDDEN_ACCESS, "%s %s", Names.step(rank, roundNumber, laneNumber, index, step), breach);
            }
        }
    }

    private boolean exists(Area area) {
        return Math.min(area.owner(), area.partner()) >= 0
                && Math.max(area.owner(), area.partner()) < shapes.size()
                && (area.kind() == Area.Kind.PORT || area.isShared()) == (area.owner() != area.partner());
    }

    private void wellFormed(boolean holds, String otherwise) {
        if (!holds) {
            throw new VerificationException(Flaw.MALFORMED, "rank %d %s", rank, otherwise);
        }
    }

    private @Nullable String breach(Step step) {
        return switch (step) {
            case Step.Await await -> awaiting(await.counter().area());
            case Step.Signal signal -> raising(signal.counter().area());
            case Step.Put put ->
                putting(put.from().area(), put.to().area(), put.counter().area());
            case Step.Copy copy ->
                either(reading(copy.from().area()), writing(copy.to().area()));
            case Step.Reduce reduce ->
                either(
                        either(
                                reading(reduce.left().area()),
                                reading(reduce.right().area())),
                        writing(reduce.out().area()));
        };
    }

    private @Nullable String awaiting(Area area) {
        boolean holdsCounters = area.kind() == Area.Kind.PORT || area.kind() == Area.Kind.PRIVATE;
        return (area.owner() == rank && holdsCounters) || shares(area)
                ? null
                : "waits on " + Names.area(area) + ", which holds no counter of this rank";
    }

    private @Nullable String raising(Area area) {
        boolean holdsCounters = area.kind() == Area.Kind.PORT || area.kind() == Area.Kind.PRIVATE;
        return area.partner() == rank && holdsCounters
                ? null
                : "signals in " + Names.area(area) + ", which holds no counter that this rank writes";
    }

    private @Nullable String putting(Area from, Area to, Area counter) {
        if (from.owner() == rank && shares(to) && counter.equals(to)) {
            return null;
        }
        int target = to.owner();
        if (from.owner() != rank || target == rank) {
            return "puts from " + Names.area(from) + " to " + Names.area(to) + ", not from this rank to a peer";
        }
        if (!counter.equals(Area.port(target, rank))) {
            return "signals in " + Names.area(counter) + ", not in its port at rank " + target;
        }
        if (maps(target) && to.isUsers()) {
            return "puts into " + Names.area(to) + ", but a mapped peer's user memory is never written";
        }
        if (!maps(target) && !isAllocated(from)) {
            return "hands a transport " + Names.area(from) + ", which is not allocated";
        }
        return reaching(to);
    }

    private @Nullable String reading(Area area) {
        if (area.owner() == rank || shares(area)) {
            return null;
        }
        return maps(area.owner()) ? reaching(area) : "reads " + Names.area(area) + ", which this rank does not map";
    }

    private @Nullable String writing(Area area) {
        return area.owner() == rank ? null : "writes " + Names.area(area) + " without a put";
    }

    private @Nullable String reaching(Area remote) {
        boolean known = switch (remote.kind()) {
            case INPUT, OUTPUT, SCRATCH -> isAllocated(remote);
            case PORT -> remote.partner() == rank;
            case PRIVATE, SHARED -> false;
        };
        return known ? null : "reaches into " + Names.area(remote) + ", which is not exposed to this rank";
    }

    private boolean isAllocated(Area area) {
        Shape shape = shapes.get(area.owner());
        return !area.isUsers() || (area.kind() == Area.Kind.INPUT ? shape.input() : shape.output()).allocated();
    }

    private boolean shares(Area area) {
        return area.isShared() && (area.owner() == rank || area.partner() == rank) && maps(area.peerOf(rank));
    }

    private boolean maps(int peer) {
        return topology.hostOf(peer) == topology.hostOf(rank) && (topology.isMapped() || topology.hosts() > 1);
    }

    private static @Nullable String either(@Nullable String first, @Nullable String second) {
        return first != null ? first : second;
    }
}

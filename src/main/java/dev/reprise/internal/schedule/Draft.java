package dev.reprise.internal.schedule;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Collective;
import dev.reprise.spi.Algorithm;
import dev.reprise.spi.Facts;
import dev.reprise.spi.ScheduleBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** One rank's logical schedule, before the ranks have agreed on how to cut it. */
public final class Draft {
    private final Algorithm algorithm;
    private final AgreedFacts facts;
    private final Shape shape;
    private final Map<Integer, Shape> hostShapes;
    private final Limits limits;
    private final Traffic whole;

    private Draft(Algorithm algorithm, AgreedFacts facts, Shape shape, Map<Integer, Shape> hostShapes, Limits limits) {
        this.algorithm = algorithm;
        this.facts = facts;
        this.shape = shape;
        this.hostShapes = hostShapes;
        this.limits = shape.input().edges() == null ? limits : limits.forExchange(facts);
        this.whole = record(facts, shape, 0);
    }

    /**
     * Has an algorithm write this rank's schedule. A rank that is alone does without it.
     *
     * @param hostShapes by rank; empty unless the algorithm {@linkplain Algorithm#readsHostBlocks reads them}
     * @throws IllegalArgumentException if the algorithm misuses the builder
     */
    public static Draft write(Algorithm algorithm, AgreedFacts facts, Shape shape, Map<Integer, Shape> hostShapes) {
        return write(algorithm, facts, shape, hostShapes, Limits.DEFAULT);
    }

    /** The same, with other limits. */
    public static Draft write(
            Algorithm algorithm, AgreedFacts facts, Shape shape, Map<Integer, Shape> hostShapes, Limits limits) {
        return new Draft(algorithm, facts, shape, hostShapes, limits);
    }

    /** The schedule for the whole buffer, with the snapshots that its overlaps need. */
    public LogicalSchedule logical() {
        return whole.schedule();
    }

    /** The schedules of the slices into which a plan with this merged demand would cut the buffer. */
    public List<LogicalSchedule> slices(ResourceNeeds all) {
        Slicing slicing = slicing(all);
        if (slicing == null) {
            return List.of(logical());
        }
        List<LogicalSchedule> slices = new ArrayList<>();
        for (long at = 0; at < facts.bytes(); at += slicing.strideBytes()) {
            slices.add(part(at, 1, Math.min(slicing.strideBytes(), facts.bytes() - at))
                    .traffic()
                    .schedule());
        }
        return slices;
    }

    private @Nullable Slicing slicing(ResourceNeeds all) {
        return all.scratchBytes() > limits.sliceScratchBytes() && Slicing.appliesTo(facts.kind()) && facts.bytes() > 0
                ? Slicing.of(facts.bytes(), facts.unitBytes(), all.scratchBytes(), limits.sliceScratchBytes())
                : null;
    }

    /**
     * Where slices begin can change the order of a sum. A one-shot call must get a plan's bits, and does not know which
     * ranks work in place. So a reduction that may be sliced asks for the scratch that it would need either way.
     */
    public ResourceNeeds demand() {
        ResourceNeeds own = whole.demand();
        if (!maySlice(facts, limits)
                || facts.kind() == Collective.Kind.BROADCAST
                || shape.output().bytes() == 0) {
            return own;
        }
        OptionalLong otherWay = shape.inPlaceShift().isPresent() ? OptionalLong.empty() : OptionalLong.of(0);
        Shape other = new Shape(shape.rank(), shape.elementBytes(), shape.input(), shape.output(), otherWay);
        return own.merge(new ResourceNeeds(0, record(facts, other, 0).schedule().scratchBytes(), 0, 0));
    }

    /** No built-in algorithm needs more scratch than eight times the buffer. */
    public static boolean maySlice(Facts facts, Limits limits) {
        return Slicing.appliesTo(facts.kind()) && facts.bytes() > limits.sliceScratchBytes() / 8;
    }

    /**
     * Fixes slices and fragments.
     *
     * @param all the merged demand of all ranks
     * @throws IllegalArgumentException on every rank alike, if sends and receives differ or the scratch is too large
     */
    public Matching cut(ResourceNeeds all) {
        if (all.balance() != 0) {
            throw new IllegalArgumentException(
                    "the sends of algorithm '" + algorithm.name() + "' do not match its receives in number or size");
        }
        List<Matching.Part> parts = new ArrayList<>(2);
        long scratchBytes = all.scratchBytes();
        Slicing slicing = slicing(all);
        if (slicing != null) {

            parts.add(part(0, slicing.slices(), slicing.strideBytes()));
            if (slicing.tailBytes() > 0) {
                parts.add(part(facts.bytes() - slicing.tailBytes(), 1, slicing.tailBytes()));
            }
            scratchBytes = limits.sliceScratchBytes();
        } else if (scratchBytes <= Limits.SCRATCH_BYTES) {
            parts.add(new Matching.Part(whole, 1, 0));
        } else {
            throw new IllegalArgumentException("algorithm '" + algorithm.name() + "' needs " + scratchBytes
                    + " bytes of scratch for this " + facts.kind() + ", but the limit is " + Limits.SCRATCH_BYTES
                    + ": choose another algorithm" + (facts.inPlace() ? ", or do not work in place" : ""));
        }
        long receives = (long) all.receives() * parts.size();
        Staging staging = Staging.within(Limits.PLAN_BYTES - scratchBytes, receives, all.rooms(), facts, limits);
        return new Matching(
                shape.rank(),
                facts.size(),
                parts,
                staging,
                limits,
                shape.input().edges() == null);
    }

    Traffic traffic() {
        return whole;
    }

    private Matching.Part part(long offset, long slices, long bytes) {
        AgreedFacts slice = new AgreedFacts(
                facts.kind(),
                bytes,
                facts.unitBytes(),
                facts.commutative(),
                facts.root(),
                facts.inPlace(),
                facts.allocated(),
                facts.topology());
        return new Matching.Part(record(slice, shape, offset), slices, bytes);
    }

    private Traffic record(Facts slice, Shape shape, long offset) {
        if (shape.input().edges() != null) {
            return new Traffic(EdgeSchedule.write(
                    shape.rank(),
                    shape.input().edges(),
                    requireNonNull(shape.output().edges())));
        }
        Recorder recorder = new Recorder(slice, shape, hostShapes, offset);
        if (facts.size() == 1) {
            writeAlone(recorder);
        } else {
            try {
                algorithm.write(recorder);
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(
                        "algorithm '" + algorithm.name() + "' on rank " + shape.rank() + ": " + e.getMessage(), e);
            }
        }
        LogicalSchedule schedule = recorder.schedule();
        if (shape.inPlaceShift().isPresent()) {
            schedule = InPlace.resolve(schedule, recorder.output());
        }
        return new Traffic(Hazards.resolve(schedule));
    }

    /** With one rank, every collective gives it its own data back, except the exclusive scan, which gives nothing. */
    private static void writeAlone(ScheduleBuilder s) {
        if (s.facts().kind() != Collective.Kind.EXCLUSIVE_SCAN) {
            s.round().copy(s.sent(0), s.received(0));
        }
    }
}

package dev.reprise.internal.schedule;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.internal.schedule.LogicalRound.Combine;
import dev.reprise.internal.schedule.LogicalRound.Send;
import dev.reprise.spi.Facts;
import dev.reprise.spi.Operand;
import dev.reprise.spi.Range;
import dev.reprise.spi.Round;
import dev.reprise.spi.ScheduleBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The builder that algorithms write to. It refuses whatever one rank can tell is wrong. */
final class Recorder implements ScheduleBuilder {
    private final Facts facts;
    private final Shape shape;
    private final Map<Integer, Shape> hostShapes;
    private final Extent input;
    private final Extent output;
    private final Extent nothing;
    private final Scratch scratch;
    private final List<LogicalRound> rounds = new ArrayList<>();

    /** Records the schedule for the slice of {@code facts.bytes()} at an offset, or for all if there are no slices. */
    Recorder(Facts facts, Shape shape, Map<Integer, Shape> hostShapes, long sliceOffset) {
        this.facts = facts;
        this.shape = shape;
        this.hostShapes = hostShapes;
        int unit = facts.unitBytes();
        long outputBase = 2 * Buffer.SPACING;
        long inputBase = outputBase + shape.inPlaceShift().orElse(2 * Buffer.SPACING);
        Buffer in = new Buffer(
                Area.Kind.INPUT,
                inputBase,
                unit,
                shape.input().allocated(),
                shape.input().form());
        Buffer out = new Buffer(
                Area.Kind.OUTPUT,
                outputBase,
                unit,
                shape.output().allocated(),
                shape.output().form());
        this.output = new Extent(out, sliceOffset, visibleBytes(shape.output()));
        this.input = facts.kind() == Collective.Kind.BROADCAST
                ? output
                : new Extent(in, sliceOffset, visibleBytes(shape.input()));
        this.nothing = new Extent(new Buffer(Area.Kind.SCRATCH, 0, unit, true), 0, 0);
        this.scratch = new Scratch(nothing.buffer());
    }

    LogicalSchedule schedule() {
        return new LogicalSchedule(rank(), rounds, scratch);
    }

    @Override
    public int rank() {
        return shape.rank();
    }

    @Override
    public Facts facts() {
        return facts;
    }

    @Override
    public Extent input() {
        return input;
    }

    @Override
    public Extent output() {
        return output;
    }

    @Override
    public Extent sent(int destination) {
        return block(input, shape.input(), destination);
    }

    @Override
    public Extent received(int source) {
        return block(output, shape.output(), source);
    }

    @Override
    public long bytesSentBy(int neighbour, int destination) {
        return blockBytes(shapeOf(neighbour).input(), destination);
    }

    @Override
    public long bytesReceivedBy(int neighbour, int source) {
        return blockBytes(shapeOf(neighbour).output(), source);
    }

    @Override
    public Extent scratch(long bytes) {
        return scratch.take(bytes);
    }

    @Override
    public Source.From from(int peer) {
        checkPeer(peer);
        return new Source.From(peer);
    }

    @Override
    public Round round() {
        LogicalRound round = new LogicalRound();
        rounds.add(round);
        return new OpenRound(round);
    }

    private long visibleBytes(Shape.Side side) {
        return Slicing.appliesTo(facts.kind()) ? Math.min(side.bytes(), facts.bytes()) : side.bytes();
    }

    private Extent block(Extent whole, Shape.Side side, int rank) {
        long bytes = blockBytes(side, rank);
        Blocks blocks = side.blocks();
        if (blocks == null) {
            return whole;
        }
        return new Extent(whole.buffer(), bytes == 0 ? 0 : blocks.displacement(rank) * shape.elementBytes(), bytes);
    }

    private long blockBytes(Shape.Side side, int rank) {
        checkRank(rank);
        Blocks blocks = side.blocks();
        return blocks == null ? visibleBytes(side) : blocks.count(rank) * shape.elementBytes();
    }

    private Shape shapeOf(int neighbour) {
        Shape found = neighbour == rank() ? shape : hostShapes.get(neighbour);
        if (found == null) {
            throw new IllegalArgumentException("the blocks of rank " + neighbour
                    + " are known only to the first rank of its host, and only if the algorithm readsHostBlocks()");
        }
        return found;
    }

    private void checkRank(int rank) {
        checkArgument(rank >= 0 && rank < size(), "rank %s is not one of the %s ranks", rank, size());
    }

    private void checkPeer(int peer) {
        checkRank(peer);
        checkArgument(peer != rank(), "rank %s cannot be its own peer: use a copy", peer);
    }

    private Extent own(Operand operand) {
        if (operand instanceof Extent extent
                && (extent.buffer() == input.buffer()
                        || extent.buffer() == output.buffer()
                        || extent.buffer() == nothing.buffer())) {
            return extent;
        }
        throw new IllegalArgumentException(operand + " does not come from this builder");
    }

    private Source operand(Operand operand, Extent result) {
        if (operand instanceof Source.From from) {
            checkPeer(from.peer());
            return from;
        }
        Extent extent = own(operand);
        if (extent.bytes() != result.bytes()) {
            throw new IllegalArgumentException(extent + " has " + extent.bytes() + " bytes, but goes into " + result
                    + ", which has " + result.bytes());
        }
        return extent;
    }

    private final class OpenRound implements Round {
        private final LogicalRound round;

        OpenRound(LogicalRound round) {
            this.round = round;
        }

        @Override
        public Round send(int peer, Range source) {
            checkPeer(peer);
            Extent extent = own(source);
            if (!extent.isEmpty()) {
                round.add(new Send(peer, extent));
            }
            return this;
        }

        @Override
        public Round receive(int peer, Range destination) {
            return reduce(List.of(from(peer)), destination);
        }

        @Override
        public Round copy(Range source, Range destination) {
            return reduce(List.of(source), destination);
        }

        @Override
        public Round reduce(List<? extends Operand> operands, Range destination) {
            Extent result = own(destination);
            checkArgument(!operands.isEmpty(), "the reduction into %s has no operands", result);
            checkArgument(
                    operands.size() == 1 || reduces(facts.kind()), "%s has no operation to reduce with", facts.kind());
            List<Source> sources = new ArrayList<>(operands.size());
            for (Operand operand : operands) {
                sources.add(operand(operand, result));
            }
            if (!result.isEmpty()) {
                checkArgument(result.kind() != Area.Kind.INPUT, "%s is written, but the input is read-only", result);
                round.add(new Combine(sources, result));
            }
            return this;
        }

        @Override
        public Round signal(int peer) {
            checkPeer(peer);
            round.add(new Send(peer, nothing));
            return this;
        }

        @Override
        public Round awaitSignal(int peer) {
            round.add(new Combine(List.of(from(peer)), nothing));
            return this;
        }
    }

    private static boolean reduces(Collective.Kind kind) {
        return switch (kind) {
            case ALLREDUCE, REDUCE, SCAN, EXCLUSIVE_SCAN, REDUCE_SCATTER, REDUCE_SCATTERV -> true;
            default -> false;
        };
    }
}

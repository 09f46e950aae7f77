package dev.reprise.internal.schedule.verify;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.PackedEdge;
import dev.reprise.internal.schedule.Shape;
import dev.reprise.internal.schedule.verify.VerificationException.Flaw;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a collective takes from each rank, and what it promises each. Empty blocks are left out. */
final class Contract {
    private static final String SWAPPED =
            ". Only the order of operands differs, but that can change bits, as of two NaNs or zeros. Put the lower"
                    + " rank's operand first on both ranks: '0,2: out = in + in@r^1' and '1,3: out = in@r^1 + in'";

    private final AgreedFacts facts;
    private final List<Shape> shapes;
    private final List<List<AreaRange>> inputs;
    private final List<List<Result>> results;

    /** Bytes of an output that must hold some ranks' inputs, from offset {@code origin} on, combined. */
    record Result(AreaRange place, int firstRank, int lastRank, long origin) {
        @Override
        public String toString() {
            String ranks = firstRank == lastRank ? "in" + firstRank : "in" + firstRank + " to in" + lastRank;
            return ranks + " from input offset " + origin;
        }
    }

    Contract(AgreedFacts facts, List<Shape> shapes) {
        this.facts = facts;
        this.shapes = shapes;
        this.inputs = shapes.stream().map(this::inputsOf).toList();
        this.results = IntStream.range(0, shapes.size())
                .mapToObj(rank -> resultsOf(rank)
                        .filter(result -> result.place.bytes() > 0)
                        .toList())
                .toList();
    }

    List<AreaRange> inputs(int rank) {
        return inputs.get(rank);
    }

    List<Result> results(int rank) {
        return results.get(rank);
    }

    OptionalLong inPlaceShift(int rank) {
        return facts.kind() == Collective.Kind.BROADCAST
                ? OptionalLong.of(0)
                : shapes.get(rank).inPlaceShift();
    }

    /** Checks what a result's place holds after a replay. */
    void check(Result result, List<Piece> pieces, int replay) {
        long done = 0;
        for (Piece piece : pieces) {
            Term term = piece.term();
            boolean rightParts =
                    term.isMadeOf(result.firstRank, result.lastRank, replay) && piece.origin() == result.origin + done;
            if (!rightParts || !(facts.commutative() || term.isInRankOrder())) {
                AreaRange place = new AreaRange(result.place.area(), result.place.offset() + done, piece.bytes());
                throw new VerificationException(
                        Flaw.WRONG_RESULT,
                        "after replay %d, %s hold %s, but need %s%s",
                        replay,
                        place,
                        piece,
                        new Result(place, result.firstRank, result.lastRank, result.origin + done),
                        rightParts ? " in rank order" : "");
            }
            done += piece.bytes();
        }
    }

    /** Checks that an allreduce gives a rank the very bits that it gives rank 0. */
    static void checkSameTree(List<Piece> ofRankZero, List<Piece> pieces, int rank) {
        Piece.zip(ofRankZero, pieces, (expected, piece) -> {
            if (!piece.term().equals(expected.term())) {
                boolean swapped = piece.term().isBracketedAs(expected.term());
                throw new VerificationException(
                        swapped ? Flaw.OPERAND_ORDER : Flaw.WRONG_RESULT,
                        "%s are combined as %s, but rank 0's as %s%s",
                        new AreaRange(Area.of(Area.Kind.OUTPUT, rank), piece.origin(), piece.bytes()),
                        piece.term(),
                        expected.term(),
                        swapped ? SWAPPED : "");
            }
        });
    }

    private List<AreaRange> inputsOf(Shape shape) {
        if (shape.input().edges() != null) {
            return shape.input().edges().stream()
                    .map(send -> new AreaRange(Area.of(Area.Kind.INPUT, shape.rank()), send.offset(), send.bytes()))
                    .toList();
        }
        if (facts.kind() == Collective.Kind.BROADCAST && shape.rank() != facts.root()) {
            return List.of();
        }
        return IntStream.range(0, shape.input().blocks() == null ? 1 : shapes.size())
                .mapToObj(destination -> sent(shape.rank(), destination))
                .filter(extent -> extent.bytes() > 0)
                .toList();
    }

    private Stream<Result> resultsOf(int rank) {
        List<PackedEdge> receives = shapes.get(rank).output().edges();
        if (receives != null) {
            return byEdges(rank, receives).stream();
        }
        int last = shapes.size() - 1;
        boolean isRoot = rank == facts.root();
        return switch (facts.kind()) {
            case BARRIER -> Stream.of();
            case ALLREDUCE, REDUCE_SCATTER, REDUCE_SCATTERV -> Stream.of(result(rank, 0, last));
            case REDUCE -> isRoot ? Stream.of(result(rank, 0, last)) : Stream.of();
            case SCAN -> Stream.of(result(rank, 0, rank));
            case EXCLUSIVE_SCAN -> rank == 0 ? Stream.of() : Stream.of(result(rank, 0, rank - 1));
            case BROADCAST -> isRoot ? Stream.of() : Stream.of(result(rank, facts.root(), facts.root()));
            case SCATTER, SCATTERV -> Stream.of(result(rank, facts.root(), facts.root()));
            case GATHER, GATHERV -> isRoot ? fromEach(rank) : Stream.of();
            case ALLGATHER, ALLGATHERV, ALLTOALL, ALLTOALLV -> fromEach(rank);
        };
    }

    /** The k-th receive from a rank holds that rank's k-th send to this one. */
    private List<Result> byEdges(int rank, List<PackedEdge> receives) {
        Map<Integer, Iterator<PackedEdge>> sends = new HashMap<>();
        List<Result> expected = new ArrayList<>();
        for (PackedEdge receive : receives) {
            Iterator<PackedEdge> ofPeer = sends.computeIfAbsent(
                    receive.peer(),
                    peer -> requireNonNull(shapes.get(peer).input().edges()).stream()
                            .filter(send -> send.peer() == rank)
                            .iterator());
            AreaRange place = new AreaRange(Area.of(Area.Kind.OUTPUT, rank), receive.offset(), receive.bytes());
            expected.add(new Result(
                    place, receive.peer(), receive.peer(), ofPeer.next().offset()));
        }
        return expected;
    }

    private Stream<Result> fromEach(int rank) {
        return IntStream.range(0, shapes.size()).mapToObj(source -> result(rank, source, source));
    }

    private Result result(int rank, int firstRank, int lastRank) {
        Shape shape = shapes.get(rank);
        AreaRange place = block(Area.of(Area.Kind.OUTPUT, rank), shape.output(), firstRank);
        AreaRange source = sent(firstRank, rank);
        if (source.bytes() != place.bytes()) {
            throw new VerificationException(Flaw.MALFORMED, "%s do not fit %s", source, place);
        }
        return new Result(place, firstRank, lastRank, source.offset());
    }

    private AreaRange sent(int source, int destination) {
        return block(Area.of(Area.Kind.INPUT, source), shapes.get(source).input(), destination);
    }

    private AreaRange block(Area area, Shape.Side side, int peer) {
        Blocks blocks = side.blocks();
        long elementBytes = shapes.get(area.owner()).elementBytes();
        return blocks == null
                ? new AreaRange(area, 0, side.bytes())
                : new AreaRange(area, blocks.displacement(peer) * elementBytes, blocks.count(peer) * elementBytes);
    }
}

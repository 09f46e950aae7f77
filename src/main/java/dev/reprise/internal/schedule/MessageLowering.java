package dev.reprise.internal.schedule;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.reprise.api.Collective;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.schedule.MessageSchedule.Move;
import dev.reprise.internal.schedule.MessageSchedule.Pass;
import dev.reprise.internal.schedule.MessageSchedule.Post;
import dev.reprise.internal.schedule.MessageSchedule.Ref;
import dev.reprise.spi.Facts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes {@link MessageSchedule}s. It folds operands in the order that {@link Fold} does, so the bits are a plan's.
 *
 * <p>A rank takes a message only if it is of the same call. So a result that depends on every rank proves that all
 * agree; where a rank's does not, a barrier follows the data.
 */
public final class MessageLowering {
    private final int rank;
    private final int size;
    private final List<OpenPass> rounds = new ArrayList<>();

    /** How many messages each source has sent so far. */
    private final SortedMap<Integer, Integer> received = new TreeMap<>();

    private long scratchBytes;

    private record OpenPass(List<Post> sends, List<List<Move>> lanes) {}

    /** An operand: memory of this rank's, or else the next message from a peer. */
    private record Input(@Nullable Ref own, int peer) {
        static Input of(Ref own) {
            return new Input(own, MessageSchedule.LOCAL);
        }

        static Input from(int peer) {
            return new Input(null, peer);
        }
    }

    private MessageLowering(int rank, int size) {
        this.rank = rank;
        this.size = size;
    }

    /** Lowers a built-in algorithm's schedule. A send of up to {@code atOnceBytes} can be copied as it is posted. */
    public static MessageSchedule of(LogicalSchedule logical, Facts facts, long atOnceBytes) {
        MessageLowering lowering = new MessageLowering(logical.rank(), facts.size());
        lowering.scratchBytes = logical.scratchBytes();
        logical.rounds().forEach(round -> lowering.lower(round, logical.scratchBytes(), atOnceBytes));
        boolean provesAgreement = switch (facts.kind()) {
            case BARRIER -> true;
            case ALLREDUCE, ALLGATHER, REDUCE_SCATTER, ALLTOALL -> facts.bytes() > 0;
            default -> false;
        };
        return lowering.finish(!provesAgreement);
    }

    /**
     * The direct algorithm for uneven blocks, whatever their counts. Empty blocks are sent too.
     *
     * @param snapshot whether the output may overwrite what is to be sent
     */
    public static MessageSchedule ofBlocks(Collective.Kind kind, int rank, int size, int root, boolean snapshot) {
        MessageLowering lowering = new MessageLowering(rank, size);
        if (snapshot) {
            lowering.scratchBytes = MessageSchedule.SIZE_OF_INPUT;
            lowering.copy(
                    lowering.round(),
                    Input.of(Ref.of(Area.Kind.INPUT, Ref.WHOLE)),
                    Ref.of(Area.Kind.SCRATCH, Ref.WHOLE));
        }
        lowering.exchangeBlocks(kind, root, snapshot ? Area.Kind.SCRATCH : Area.Kind.INPUT);
        return lowering.finish(isRooted(kind));
    }

    /**
     * An allreduce of two ranks, of which neither knows whether the other works in place. Each sends the half that its
     * peer owns. Then it sends its own half: as it is, at once, which is faster where memory is mapped; or {@code
     * reduced}, which never reads what the rank overwrites.
     */
    public static MessageSchedule ofPair(int rank, long bytes, int unitBytes, boolean reduced) {
        MessageLowering lowering = new MessageLowering(rank, 2);
        int peer = 1 - rank;
        long middle = bytes / unitBytes / 2 * unitBytes;
        BiFunction<Area.Kind, Integer, Ref> half =
                (area, owner) -> new Ref(area, Ref.FIXED, owner * middle, owner == 0 ? middle : bytes - middle);
        OpenPass round = lowering.round();
        round.sends.add(new Post(peer, half.apply(Area.Kind.INPUT, peer)));
        for (int owner : List.of(rank, peer)) {
            if (owner == peer) {
                round = reduced ? lowering.round() : round;
                round.sends.add(
                        new Post(peer, half.apply(reduced ? Area.Kind.OUTPUT : Area.Kind.INPUT, rank), false, reduced));
            }
            List<Input> inputs = List.of(Input.of(half.apply(Area.Kind.INPUT, owner)), Input.from(peer));
            Ref result = half.apply(Area.Kind.OUTPUT, owner);
            lowering.fold(round, rank == 0 ? inputs : inputs.reversed(), result, 1, result);
        }
        return lowering.finish(false);
    }

    /** Whether some pairs of ranks exchange no block in such a vector collective. */
    public static boolean isRooted(Collective.Kind kind) {
        return kind == Collective.Kind.GATHERV || kind == Collective.Kind.SCATTERV;
    }

    private void exchangeBlocks(Collective.Kind kind, int root, Area.Kind input) {
        boolean gathers = kind == Collective.Kind.GATHERV || kind == Collective.Kind.ALLGATHERV;
        IntFunction<Ref> sent = peer -> Ref.of(input, gathers ? Ref.WHOLE : peer);
        IntFunction<Input> arriving = peer -> peer == rank ? Input.of(sent.apply(rank)) : Input.from(peer);
        Ref whole = Ref.of(Area.Kind.OUTPUT, Ref.WHOLE);
        OpenPass round = round();
        for (int step = 1; step < size; step++) {
            int peer = (rank + step) % size;
            if (!isRooted(kind) || (gathers ? peer : rank) == root) {
                round.sends.add(new Post(peer, sent.apply(peer)));
            }
        }
        if (kind == Collective.Kind.REDUCE_SCATTERV) {
            fold(round, IntStream.range(0, size).mapToObj(arriving).toList(), whole, 1, whole);
        } else if (kind == Collective.Kind.SCATTERV) {
            copy(round, arriving.apply(root), whole);
        } else if (kind != Collective.Kind.GATHERV || rank == root) {
            for (int step = size - 1; step >= 0; step--) {
                int peer = (rank + step) % size;
                copy(round, arriving.apply(peer), Ref.of(Area.Kind.OUTPUT, peer));
            }
        }
    }

    /** What a round needs beyond the algorithm's own scratch is free again when it ends. */
    private void lower(LogicalRound logical, long firstFreeByte, long atOnceBytes) {
        OpenPass snapshots = round();
        OpenPass round = round();
        long free = NativeAccess.align(firstFreeByte, Layout.LINE);
        Map<Extent, Ref> saved = new HashMap<>();
        for (LogicalRound.Send send : logical.sends()) {
            Extent source = send.source();
            boolean overwritten = logical.writerOf(source) != null;
            if (overwritten && source.bytes() > atOnceBytes && !saved.containsKey(source)) {
                Ref snapshot = new Ref(Area.Kind.SCRATCH, Ref.FIXED, free, source.bytes());
                free += NativeAccess.align(source.bytes(), Layout.LINE);
                saved.put(source, snapshot);
                copy(snapshots, Input.of(refOf(source)), snapshot);
            }
            round.sends.add(new Post(
                    send.peer(),
                    saved.getOrDefault(source, refOf(source)),
                    overwritten && source.bytes() <= atOnceBytes,
                    false));
        }
        for (LogicalRound.Combine combine : logical.combines()) {
            List<Input> inputs = new ArrayList<>();
            int firstWrite = 1;
            for (Source operand : combine.operands()) {
                if (operand instanceof Extent extent && inputs.size() > 1 && extent.isSameMemory(combine.result())) {
                    firstWrite = inputs.size();
                }
                inputs.add(
                        operand instanceof Source.From(int peer)
                                ? Input.from(peer)
                                : Input.of(refOf((Extent) operand)));
            }
            Ref result = refOf(combine.result());
            fold(round, inputs, result, firstWrite, new Ref(Area.Kind.SCRATCH, Ref.FIXED, free, result.bytes()));
            free += firstWrite > 1 ? NativeAccess.align(result.bytes(), Layout.LINE) : 0;
        }
        scratchBytes = Math.max(scratchBytes, free);
    }

    private static Ref refOf(Extent extent) {
        return new Ref(extent.kind(), Ref.FIXED, extent.offset(), extent.bytes());
    }

    private void copy(OpenPass round, Input input, Ref result) {
        fold(round, List.of(input), result, 1, result);
    }

    /** The partial result stays in {@code room} until operand {@code firstWrite}, which lies where the result goes. */
    private void fold(OpenPass round, List<Input> inputs, Ref result, int firstWrite, Ref room) {
        List<Move> lane = new ArrayList<>();
        Input left = inputs.getFirst();
        if (inputs.size() == 1 || (left.own == null && inputs.get(1).own == null)) {
            Ref target = firstWrite > 1 ? room : result;
            lane.add(new Move(left.peer, count(left.peer), false, left.own, null, target));
            left = Input.of(target);
        }
        for (int i = 1; i < inputs.size(); i++) {
            Input right = inputs.get(i);
            Ref target = i < firstWrite ? room : result;
            int peer = Math.max(left.peer, right.peer);
            lane.add(new Move(peer, count(peer), true, left.own, right.own, target));
            left = Input.of(target);
        }
        round.lanes.add(lane);
    }

    /** Which of a peer's messages comes next. */
    private int count(int peer) {
        return peer == MessageSchedule.LOCAL ? MessageSchedule.LOCAL : received.merge(peer, 1, Integer::sum) - 1;
    }

    private OpenPass round() {
        rounds.add(new OpenPass(new ArrayList<>(), new ArrayList<>()));
        return rounds.getLast();
    }

    private MessageSchedule finish(boolean withBarrier) {
        for (int distance = 1; withBarrier && distance < size; distance *= 2) {
            OpenPass round = round();
            round.sends.add(new Post((rank + distance) % size, Ref.NOTHING));
            copy(round, Input.from(Math.floorMod(rank - distance, size)), Ref.NOTHING);
        }
        int[] sources = Ints.toArray(received.keySet());
        int[] firstSlots = new int[sources.length + 1];
        for (int i = 0; i < sources.length; i++) {
            firstSlots[i + 1] = firstSlots[i] + requireNonNull(received.get(sources[i]));
        }
        UnaryOperator<Move> numbered = move -> move.slot() == MessageSchedule.LOCAL
                ? move
                : new Move(
                        move.peer(),
                        firstSlots[Arrays.binarySearch(sources, move.peer())] + move.slot(),
                        move.reduces(),
                        move.left(),
                        move.right(),
                        move.result());
        Pass[] passes = rounds.stream()
                .filter(round -> !round.sends.isEmpty() || !round.lanes.isEmpty())
                .map(round -> new Pass(
                        round.sends.toArray(Post[]::new),
                        round.lanes.stream()
                                .map(lane -> lane.stream().map(numbered).toArray(Move[]::new))
                                .toArray(Move[][]::new)))
                .toArray(Pass[]::new);
        IntStream destinations =
                rounds.stream().flatMap(round -> round.sends.stream()).mapToInt(Post::peer);
        return new MessageSchedule(
                passes,
                sources,
                firstSlots,
                scratchBytes,
                IntStream.concat(Arrays.stream(sources), destinations)
                        .distinct()
                        .toArray());
    }
}

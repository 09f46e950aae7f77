package dev.reprise.internal.schedule;

import dev.reprise.api.Collective;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.schedule.MessageRounds.Check;
import dev.reprise.internal.schedule.MessageRounds.Input;
import dev.reprise.internal.schedule.MessageSchedule.Ref;
import dev.reprise.spi.Facts;
import dev.reprise.spi.Topology;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Makes {@link MessageSchedule}s. */
public final class MessageLowering {
    /** An empty message to each of so many ranks costs less than the rounds that would spare it. */
    private static final int MOST_DIRECTLY_CHECKED_MAPPED = 16;

    /** The same where each message is a system call. */
    private static final int MOST_DIRECTLY_CHECKED = 4;

    private MessageLowering() {}

    /**
     * Lowers a built-in algorithm's schedule, of which the slices follow each other.
     *
     * @param eagerBytes a send up to this size can be copied as it is posted
     */
    public static MessageSchedule of(List<LogicalSchedule> slices, Facts facts, long eagerBytes) {
        boolean provesAgreement = switch (facts.kind()) {
            case BARRIER -> true;
            case ALLREDUCE, ALLGATHER, REDUCE_SCATTER, ALLTOALL -> facts.bytes() > 0;
            default -> false;
        };
        MessageRounds rounds = new MessageRounds(
                slices.getFirst().rank(), facts.size(), provesAgreement ? Check.BY_DATA : checkFor(facts.topology()));
        long scratchBytes = 0;
        for (LogicalSchedule slice : slices) {
            for (LogicalRound round : slice.rounds()) {
                scratchBytes = Math.max(scratchBytes, lower(round, slice.scratchBytes(), eagerBytes, rounds));
            }
        }
        return rounds.finish(scratchBytes);
    }

    /** Returns how much scratch the round needs. What lies beyond the algorithm's own is free again when it ends. */
    private static long lower(LogicalRound logical, long firstFreeByte, long eagerBytes, MessageRounds rounds) {
        long free = NativeAccess.align(firstFreeByte, Layout.LINE);
        Map<Extent, Ref> saved = new HashMap<>();
        rounds.beginRound();
        for (LogicalRound.Send send : logical.sends()) {
            Extent source = send.source();
            if (logical.writerOf(source) != null && source.bytes() > eagerBytes && !saved.containsKey(source)) {
                Ref snapshot = new Ref(Area.Kind.SCRATCH, Ref.FIXED, free, source.bytes());
                free += NativeAccess.align(source.bytes(), Layout.LINE);
                saved.put(source, snapshot);
                rounds.copy(Input.of(refOf(source)), snapshot);
            }
        }
        rounds.beginRound();
        for (LogicalRound.Send send : logical.sends()) {
            Extent source = send.source();
            rounds.send(send.peer(), saved.getOrDefault(source, refOf(source)), logical.writerOf(source) != null);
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
            rounds.fold(inputs, result, firstWrite, new Ref(Area.Kind.SCRATCH, Ref.FIXED, free, result.bytes()));
            free += firstWrite > 1 ? NativeAccess.align(result.bytes(), Layout.LINE) : 0;
        }
        return free;
    }

    /**
     * The direct algorithm for uneven blocks, whatever their counts. Empty blocks are sent too.
     *
     * @param snapshot whether the output may overwrite what is to be sent
     */
    public static MessageSchedule ofBlocks(Collective.Kind kind, int rank, Topology ranks, int root, boolean snapshot) {
        int size = ranks.size();
        boolean rooted = kind == Collective.Kind.GATHERV || kind == Collective.Kind.SCATTERV;
        boolean gathers = kind == Collective.Kind.GATHERV || kind == Collective.Kind.ALLGATHERV;
        MessageRounds rounds = new MessageRounds(rank, size, rooted ? checkFor(ranks) : Check.DIRECT);
        if (snapshot) {
            rounds.copy(Input.of(Ref.of(Area.Kind.INPUT, Ref.WHOLE)), Ref.of(Area.Kind.SCRATCH, Ref.WHOLE));
            rounds.beginRound();
        }
        IntFunction<Ref> sent =
                peer -> Ref.of(snapshot ? Area.Kind.SCRATCH : Area.Kind.INPUT, gathers ? Ref.WHOLE : peer);
        IntFunction<Input> arriving = peer -> peer == rank ? Input.of(sent.apply(rank)) : Input.from(peer);
        Ref whole = Ref.of(Area.Kind.OUTPUT, Ref.WHOLE);
        for (int step = 1; step < size; step++) {
            int peer = (rank + step) % size;
            if (!rooted || (gathers ? peer : rank) == root) {
                rounds.send(peer, sent.apply(peer), false);
            }
        }
        if (kind == Collective.Kind.REDUCE_SCATTERV) {
            rounds.fold(IntStream.range(0, size).mapToObj(arriving).toList(), whole, 1, whole);
        } else if (kind == Collective.Kind.SCATTERV) {
            rounds.copy(arriving.apply(root), whole);
        } else if (kind != Collective.Kind.GATHERV || rank == root) {
            for (int step = size - 1; step >= 0; step--) {
                int peer = (rank + step) % size;
                rounds.copy(arriving.apply(peer), Ref.of(Area.Kind.OUTPUT, peer));
            }
        }
        return rounds.finish(snapshot ? MessageSchedule.SIZE_OF_INPUT : 0);
    }

    /**
     * An exchange: one message for each edge, given by its peer. This rank's edges to itself must pair up.
     *
     * @param combines whether the receives may overlap, and so must follow each other
     */
    public static MessageSchedule ofEdges(int rank, Topology ranks, int[] sends, int[] receives, boolean combines) {
        MessageRounds rounds = new MessageRounds(rank, ranks.size(), checkFor(ranks));
        Queue<Ref> toSelf = new ArrayDeque<>();
        for (int edge = 0; edge < sends.length; edge++) {
            if (sends[edge] == rank) {
                toSelf.add(Ref.of(Area.Kind.INPUT, edge));
            } else {
                rounds.send(sends[edge], Ref.of(Area.Kind.INPUT, edge), false);
            }
        }
        List<Input> inputs = new ArrayList<>();
        List<Ref> results = new ArrayList<>();
        for (int peer : receives) {
            inputs.add(peer == rank ? Input.of(toSelf.remove()) : Input.from(peer));
            results.add(Ref.of(Area.Kind.OUTPUT, results.size()));
            if (!combines) {
                rounds.copy(inputs.getLast(), results.getLast());
            }
        }
        if (combines && !inputs.isEmpty()) {
            rounds.copyInOrder(inputs, results);
        }
        return rounds.finish(0);
    }

    private static Check checkFor(Topology ranks) {
        return ranks.size() <= (ranks.isMapped() ? MOST_DIRECTLY_CHECKED_MAPPED : MOST_DIRECTLY_CHECKED)
                ? Check.DIRECT
                : Check.CIRCULANT;
    }

    private static Ref refOf(Extent extent) {
        return new Ref(extent.kind(), Ref.FIXED, extent.offset(), extent.bytes());
    }
}

package dev.reprise.cli.bench;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.api.RepriseException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** One rank's part in a {@link Trial}: buffers, an input that changes with every replay, and the right result. */
public final class Workload implements AutoCloseable {
    private static final int ROOT = 0;
    private static final byte POISON = -1;

    private final Trial trial;
    private final int rank;
    private final int size;
    private final Arena arena = Arena.ofShared();
    private final TestPattern input;
    private final Blocks sent;
    private final Blocks received;
    private final List<Piece> result;
    private final MemorySegment send;
    private final MemorySegment recv;
    private long phase;

    /** The next {@code count} elements of the result: the sum of some ranks' inputs, from an index on. */
    private record Piece(long count, int firstRank, int endRank, long inputIndex) {}

    public Workload(Communicator world, Trial trial) {
        this(world, trial, Calls.PERSISTENT);
    }

    /** Messages use the buffers of an allreduce. */
    Workload(Communicator world, Trial trial, Calls calls) {
        this.trial = trial;
        rank = world.rank();
        size = world.size();
        input = new TestPattern(trial.type(), size, rank, rank + 1);
        sent = blocksFrom(rank);
        received = Blocks.packed(IntStream.range(0, size)
                .mapToLong(from -> trial.count(from, rank))
                .toArray());
        result = calls.areMessages() ? List.of(new Piece(received.count(rank), rank ^ 1, (rank ^ 1) + 1, 0)) : result();
        send = trial.buffers().allocate(world, trial.type(), inputCount(), arena);
        recv = trial.buffers()
                .allocate(
                        world,
                        trial.type(),
                        result.stream().mapToLong(Piece::count).sum(),
                        arena);
    }

    public Collective collective() {
        Datatype type = trial.type();
        Collective plain = switch (trial.kind()) {
            case BARRIER -> Collective.barrier();
            case ALLREDUCE -> Collective.allreduce(send, recv, type, Op.SUM);
            case REDUCE -> Collective.reduce(send, recv, type, Op.SUM, ROOT);
            case SCAN -> Collective.scan(send, recv, type, Op.SUM);
            case EXCLUSIVE_SCAN -> Collective.exclusiveScan(send, recv, type, Op.SUM);
            case REDUCE_SCATTER -> Collective.reduceScatter(send, recv, type, Op.SUM);
            case REDUCE_SCATTERV -> Collective.reduceScatterv(send, sent, recv, type, Op.SUM);
            case BROADCAST -> Collective.broadcast(rank == ROOT ? send : recv, type, ROOT);
            case ALLGATHER -> Collective.allgather(send, recv, type);
            case ALLGATHERV -> Collective.allgatherv(send, recv, received, type);
            case GATHER -> Collective.gather(send, recv, type, ROOT);
            case GATHERV -> Collective.gatherv(send, recv, received, type, ROOT);
            case SCATTER -> Collective.scatter(send, recv, type, ROOT);
            case SCATTERV -> Collective.scatterv(send, sent, recv, type, ROOT);
            case ALLTOALL -> Collective.alltoall(send, recv, type);
            case ALLTOALLV -> Collective.alltoallv(send, sent, recv, received, type);
        };
        String algorithm = trial.algorithm();
        Path schedule = trial.schedule();
        if (schedule != null) {
            return plain.withSchedule(schedule).withSync(trial.sync());
        }
        return (algorithm == null ? plain : plain.withAlgorithm(algorithm)).withSync(trial.sync());
    }

    /** Writes the next input, so that no replay is served from a cache that a real program would have dirtied. */
    public void rewrite() {
        input.write(send, ++phase);
    }

    /** Spoils the last result, so that only another replay can pass {@link #check}. */
    public void poison() {
        recv.fill(POISON);
    }

    /** Throws unless the result is that of the last input. All ranks must have rewritten theirs equally often. */
    public void check() {
        if (trial.kind() == Kind.EXCLUSIVE_SCAN && rank == 0) {
            return;
        }
        int elementBytes = trial.type().byteSize();
        long at = 0;
        for (Piece piece : result) {
            long wrong = new TestPattern(trial.type(), size, piece.firstRank, piece.endRank)
                    .mismatch(recv.asSlice(at * elementBytes, piece.count * elementBytes), phase + piece.inputIndex);
            if (wrong >= 0) {
                throw new RepriseException("wrong result on rank %s: element %s of %s of %s bytes, in replay %s"
                        .formatted(rank, at + wrong, trial.kind(), trial.bytes(), phase));
            }
            at += piece.count;
        }
    }

    /** The size that algorithm bandwidth counts: the larger of this rank's buffers. */
    long bufferBytes() {
        return Math.max(send.byteSize(), recv.byteSize());
    }

    /** The size that bus bandwidth counts: what this rank's link carries one way, as nccl-tests reckons it. */
    double busBytes() {
        return switch (trial.kind()) {
            case ALLREDUCE -> 2.0 * (size - 1) / size * bufferBytes();
            case BROADCAST, REDUCE, SCAN, EXCLUSIVE_SCAN -> size == 1 ? 0 : bufferBytes();
            default ->
                Math.max(
                        0,
                        bufferBytes() - trial.count(rank, rank) * trial.type().byteSize());
        };
    }

    @Override
    public void close() {
        arena.close();
    }

    private Blocks blocksFrom(int from) {
        return Blocks.packed(
                IntStream.range(0, size).mapToLong(to -> trial.count(from, to)).toArray());
    }

    private long inputCount() {
        return switch (trial.kind()) {
            case BARRIER -> 0;
            case BROADCAST -> rank == ROOT ? sent.count(rank) : 0;
            case SCATTER, SCATTERV -> rank == ROOT ? sent.total() : 0;
            case REDUCE_SCATTER, REDUCE_SCATTERV, ALLTOALL, ALLTOALLV -> sent.total();
            default -> sent.count(rank);
        };
    }

    private List<Piece> result() {
        long count = received.count(rank);
        return switch (trial.kind()) {
            case BARRIER -> List.of();
            case ALLREDUCE -> List.of(new Piece(count, 0, size, 0));
            case REDUCE -> rank == ROOT ? List.of(new Piece(count, 0, size, 0)) : List.of();
            case SCAN -> List.of(new Piece(count, 0, rank + 1, 0));
            case EXCLUSIVE_SCAN -> List.of(new Piece(count, 0, rank, 0));
            case REDUCE_SCATTER, REDUCE_SCATTERV -> List.of(new Piece(count, 0, size, rank * count));
            case BROADCAST -> rank == ROOT ? List.of() : List.of(new Piece(count, ROOT, ROOT + 1, 0));
            case ALLGATHER, ALLGATHERV -> fromEachRank(_ -> 0L);
            case GATHER, GATHERV -> rank == ROOT ? fromEachRank(_ -> 0L) : List.of();
            case SCATTER, SCATTERV -> List.of(new Piece(count, ROOT, ROOT + 1, rank * count));
            case ALLTOALL, ALLTOALLV -> fromEachRank(from -> blocksFrom(from).displacement(rank));
        };
    }

    private List<Piece> fromEachRank(IntFunction<Long> inputIndex) {
        return IntStream.range(0, size)
                .mapToObj(from -> new Piece(received.count(from), from, from + 1, inputIndex.apply(from)))
                .toList();
    }
}

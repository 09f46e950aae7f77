package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.internal.wire.Hashes;
import dev.reprise.spi.Facts;
import dev.reprise.spi.Operand;
import dev.reprise.spi.Range;
import dev.reprise.spi.Round;
import dev.reprise.spi.ScheduleBuilder;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a schedule file says: rounds of assignments between the chunks of all ranks. Each rank takes its sends and
 * receives from the same assignments, so they always pair up.
 */
record ScheduleProgram(Header header, List<List<Assignment>> rounds) {
    /** The buffers of a rank. */
    enum Buffer {
        IN,
        OUT,
        TMP;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * The lines before the first round.
     *
     * @param chunks how many each block is cut into; a buffer without blocks is one block
     * @param scratch the number of blocks in {@link Buffer#TMP}
     */
    record Header(Kind kind, int ranks, int root, int chunks, int scratch) {
        /** The collectives whose blocks are all of one size. */
        static final List<Kind> KINDS = List.of(
                Kind.ALLREDUCE,
                Kind.REDUCE,
                Kind.SCAN,
                Kind.EXCLUSIVE_SCAN,
                Kind.BROADCAST,
                Kind.REDUCE_SCATTER,
                Kind.ALLGATHER,
                Kind.GATHER,
                Kind.SCATTER,
                Kind.ALLTOALL);

        boolean reduces() {
            return List.of(Kind.ALLREDUCE, Kind.REDUCE, Kind.SCAN, Kind.EXCLUSIVE_SCAN, Kind.REDUCE_SCATTER)
                    .contains(kind);
        }

        boolean hasRoot() {
            return List.of(Kind.REDUCE, Kind.BROADCAST, Kind.GATHER, Kind.SCATTER)
                    .contains(kind);
        }

        /** Whether a buffer has a block for each rank, which keeps a plan from running slice by slice. */
        boolean hasBlocks() {
            return chunksOf(Buffer.IN, root) > chunks || chunksOf(Buffer.OUT, root) > chunks;
        }

        /** Returns the number of chunks in a rank's buffer, or 0 if that rank has no such buffer. */
        int chunksOf(Buffer buffer, int rank) {
            int ifRoot = rank == root ? 1 : 0;
            int blocks = switch (buffer) {
                case TMP -> scratch;
                case IN ->
                    switch (kind) {
                        case BROADCAST -> ifRoot;
                        case SCATTER -> ifRoot * ranks;
                        case REDUCE_SCATTER, ALLTOALL -> ranks;
                        default -> 1;
                    };
                case OUT ->
                    switch (kind) {
                        case BROADCAST -> 1 - ifRoot;
                        case EXCLUSIVE_SCAN -> Math.min(rank, 1);
                        case REDUCE -> ifRoot;
                        case GATHER -> ifRoot * ranks;
                        case ALLGATHER, ALLTOALL -> ranks;
                        default -> 1;
                    };
            };
            return blocks * chunks;
        }
    }

    /** Consecutive chunks of one rank's buffer. */
    record Run(int rank, Buffer buffer, int first, int count) {
        long mixInto(long hash) {
            return mix(hash, rank, buffer.ordinal(), first, count);
        }

        Stream<Run> chunks() {
            return IntStream.range(first, first + count).mapToObj(chunk -> new Run(rank, buffer, chunk, 1));
        }

        @Override
        public String toString() {
            return buffer + "[" + first + (count == 1 ? "" : ".." + (first + count - 1)) + "]@" + rank;
        }
    }

    /** The operands, combined from left to right, go to the result. One operand alone is copied. */
    record Assignment(Run result, List<Run> operands) {}

    /** Returns a hash that is equal for files with the same meaning, however they are typed. */
    long fingerprint() {
        long hash = mix(0, header.kind.ordinal(), header.ranks, header.root, header.chunks, header.scratch);
        for (List<Assignment> round : rounds) {
            hash = mix(hash, round.size());
            for (Assignment assignment : round) {
                hash = mix(assignment.result.mixInto(hash), assignment.operands.size());
                for (Run operand : assignment.operands) {
                    hash = operand.mixInto(hash);
                }
            }
        }
        return hash;
    }

    private static long mix(long hash, long... values) {
        return Arrays.stream(values).reduce(hash, Hashes::mix);
    }

    void write(ScheduleBuilder s) {
        Range scratch = s.scratch(header.scratch * s.facts().bytes());
        Function<Run, Range> local = run -> range(s, scratch, run);
        for (List<Assignment> assignments : rounds) {
            Round round = s.round();
            assignments.forEach(assignment -> write(s, round, assignment, local));
        }
    }

    private static void write(ScheduleBuilder s, Round round, Assignment assignment, Function<Run, Range> local) {
        if (assignment.result.rank == s.rank()) {
            List<Operand> operands = assignment.operands.stream()
                    .map(run -> run.rank == s.rank() ? local.apply(run) : s.from(run.rank))
                    .toList();
            round.reduce(operands, local.apply(assignment.result));
            return;
        }
        for (Run run : assignment.operands) {
            if (run.rank == s.rank()) {
                round.send(assignment.result.rank, local.apply(run));
            }
        }
    }

    private Range range(ScheduleBuilder s, Range scratch, Run run) {
        Range buffer = switch (run.buffer) {
            case IN -> s.input();
            case OUT -> s.output();
            case TMP -> scratch;
        };
        long start = offset(s.facts(), run.first);
        return buffer.slice(start, offset(s.facts(), run.first + run.count) - start);
    }

    /** Every block is cut in the same places. */
    private long offset(Facts facts, int chunk) {
        long values = facts.bytes() / facts.unitBytes();
        return values * chunk / header.chunks * facts.unitBytes();
    }
}

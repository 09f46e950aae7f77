package dev.reprise.cli.bench;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Datatype;
import dev.reprise.api.Sync;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What to time; the same on every rank. Reductions sum, and the root is rank 0.
 *
 * @param bytes the buffer for allreduce, broadcast, reduce and the scans, and otherwise the largest block
 * @param algorithm null leaves the choice to the rules
 * @param counts the blocks of an uneven alltoallv; null where all are equal
 * @param schedule a file in place of the algorithm
 */
public record Trial(
        Kind kind,
        long bytes,
        Datatype type,
        Buffers buffers,
        @Nullable String algorithm,
        Sync sync,
        @Nullable CountMatrix counts,
        @Nullable Path schedule) {
    public Trial {
        checkArgument(bytes >= 0 && bytes % type.byteSize() == 0, "%s bytes are not whole elements of %s", bytes, type);
    }

    public Trial(
            Kind kind,
            long bytes,
            Datatype type,
            Buffers buffers,
            @Nullable String algorithm,
            Sync sync,
            @Nullable CountMatrix counts) {
        this(kind, bytes, type, buffers, algorithm, sync, counts, null);
    }

    /** Doubles in shared buffers, with the algorithm and sync mode that the rules choose. */
    public static Trial of(Kind kind, long bytes) {
        return new Trial(kind, bytes, Datatype.DOUBLE, Buffers.SHARED, null, Sync.AUTO, null, null);
    }

    public Trial withAlgorithm(String name) {
        return new Trial(kind, bytes, type, buffers, name, sync, counts, schedule);
    }

    public Trial withSync(Sync mode) {
        return new Trial(kind, bytes, type, buffers, algorithm, mode, counts, schedule);
    }

    public Trial withBuffers(Buffers memory) {
        return new Trial(kind, bytes, type, memory, algorithm, sync, counts, schedule);
    }

    /** The number of elements that one rank has for another. */
    long count(int from, int to) {
        return counts == null ? bytes / type.byteSize() : counts.count(from, to);
    }
}

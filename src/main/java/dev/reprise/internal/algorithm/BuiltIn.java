package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Algorithm;
import dev.reprise.spi.Facts;
import java.util.Set;

/**
 * An algorithm that ships in the jar. In the costs that subclasses state, p is the number of ranks, n the size of the
 * buffer and b the size of one block.
 */
abstract class BuiltIn implements Algorithm {
    /** The limit on scratch for a collective with blocks. It needs one because it cannot run slice by slice. */
    static final long MAX_SCRATCH_BYTES = 4 << 20;

    private final String name;
    private final String summary;
    private final Set<Kind> collectives;

    BuiltIn(String name, String summary, Kind... collectives) {
        this.name = name;
        this.summary = summary;
        this.collectives = Set.of(collectives);
    }

    /** Whether scratch may hold so many of the plan's largest blocks. */
    static boolean fitsScratch(Facts facts, long blocks) {
        return facts.bytes() <= MAX_SCRATCH_BYTES / Math.max(1, blocks);
    }

    @Override
    public final String name() {
        return name;
    }

    @Override
    public final Set<Kind> collectives() {
        return collectives;
    }

    /** Returns the algorithm's cost and limits in one line. */
    final String summary() {
        return summary;
    }

    @Override
    public final String toString() {
        return name;
    }
}

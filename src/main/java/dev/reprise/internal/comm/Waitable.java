package dev.reprise.internal.comm;

import dev.reprise.internal.control.Stall;
import java.util.Arrays;

/** Work that can say what it is and what holds it up, for errors, stall reports and the profile. */
public interface Waitable {
    /** What messages call it, such as {@code allreduce 'gradients'}. */
    String label();

    /** Called under the lock. */
    Stall stall();

    /** The name of its row in the profile. Called under the lock. */
    default String activity() {
        return label();
    }

    /** The world ranks that it is waiting for. Called under the lock. */
    default int[] awaitedRanks() {
        Stall stall = stall();
        return Arrays.stream(stall.awaited())
                .map(stall.context().group()::worldRank)
                .toArray();
    }
}

package dev.reprise.internal.coll;

import dev.reprise.internal.wire.Failure;

/** An instruction of a message schedule, bound to its buffers. All runs under the lock. */
interface Step {
    /** Returns whether the next step may begin. If not, this one is performed again. */
    boolean perform();

    /** Calls back what is under way. */
    default void stop(Failure cause) {}
}

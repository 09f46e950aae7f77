package dev.reprise.internal.comm;

import dev.reprise.internal.control.Stall;
import dev.reprise.internal.progress.WaitCondition;

/** Something that a caller waits for, and that can say what holds it up. */
public interface Pending extends WaitCondition {
    /** What messages call it, such as {@code allreduce 'gradients'}. */
    String label();

    /** Called under the lock. */
    Stall stall();
}

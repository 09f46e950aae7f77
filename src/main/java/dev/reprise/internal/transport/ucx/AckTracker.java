package dev.reprise.internal.transport.ucx;

import java.util.HashSet;
import java.util.Set;

/** Which of a peer's messages have arrived. They are numbered from 1, and UCX promises no order among them. */
final class AckTracker {
    private final Set<Long> early = new HashSet<>();
    private long allThrough;
    private long wanted;
    private long given;

    /** Told before the message has {@link #arrived}. */
    void want(long number) {
        wanted = Math.max(wanted, number);
    }

    void arrived(long number) {
        if (number != allThrough + 1) {
            early.add(number);
            return;
        }
        do {
            allThrough++;
        } while (!early.isEmpty() && early.remove(allThrough + 1));
    }

    /** Whether the peer waits for a receipt, and one would tell it something new. */
    boolean isOwed() {
        return given < wanted && given < allThrough;
    }

    /** The number up to which every message has arrived. */
    long give() {
        given = allThrough;
        return given;
    }
}

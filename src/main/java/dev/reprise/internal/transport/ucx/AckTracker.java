package dev.reprise.internal.transport.ucx;

import java.util.HashSet;
import java.util.Set;

/** Which of a peer's messages have arrived. They are numbered from 1, and UCX promises no order among them. */
final class AckTracker {
    /** A receipt of its own costs a message, so one that nobody waits for lets this many polls go by first. */
    static final int PATIENT_POLLS = 16;

    private final Set<Long> early = new HashSet<>();
    private long allThrough;
    private long wanted;
    private long given;
    private int patience;

    /** Told before the message has {@link #arrived}. */
    void want(long number, boolean unhurried) {
        if (!unhurried) {
            patience = 0;
        } else if (wanted <= given) {
            patience = PATIENT_POLLS;
        }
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

    /** Counts a poll in which a receipt is owed, and tells whether it may still wait for a message to ride with. */
    boolean mayWait() {
        boolean may = patience > 0;
        patience -= may ? 1 : 0;
        return may;
    }

    /** The number up to which every message has arrived. */
    long give() {
        given = allThrough;
        return given;
    }
}

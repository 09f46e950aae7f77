package dev.reprise.internal.transport.ucx;

import java.time.Duration;

/**
 * Spaces out the polls of a process that was stopped for so long that its peers may have given up on it. It then hears
 * of that, and closes its endpoints, before it reads their backlog. UCX 1.22's tcp lanes need that order: they abort
 * on answering a get whose origin has gone, and use freed memory if a closed endpoint learns in one poll both that
 * its full socket has drained and that the other end has closed.
 */
final class ResumeThrottle {
    /** Longer than a peer's background tick, which bounds the sleeps that a message cannot end. */
    private static final long SPACING_NANOS = Duration.ofMillis(50).toNanos();

    private static final int SPACED_POLLS = 10;

    private final long pauseNanos;
    private long lastPoll;
    private int spacedPolls;

    ResumeThrottle(Duration heartbeatTimeout, long now) {
        pauseNanos = Math.max(heartbeatTimeout.toNanos() / 2, SPACED_POLLS * SPACING_NANOS);
        lastPoll = now;
    }

    boolean admits(long now) {
        if (now - lastPoll > pauseNanos) {
            spacedPolls = SPACED_POLLS;
            lastPoll = now;
        }
        if (spacedPolls > 0) {
            if (now - lastPoll < SPACING_NANOS) {
                return false;
            }
            spacedPolls--;
        }
        lastPoll = now;
        return true;
    }
}

package dev.reprise.internal.transport.limit;

import java.util.function.LongSupplier;

/**
 * How many fragments may be in flight to one peer: twice what the link holds, so that it is full and its queue is
 * short. The quickest landing so far is a round trip with no queue, and a fragment that lands behind so many others
 * shows how fast the link takes them. The window moves by one at each landing, so it can double in a round trip.
 */
final class LinkWindow {
    private final int least;
    private final int most;
    private final LongSupplier clock;
    private long quickestNanos = Long.MAX_VALUE;
    private int fragments;

    LinkWindow(int least, int most, LongSupplier clock) {
        this.least = least;
        this.most = most;
        this.clock = clock;
        fragments = least;
    }

    long now() {
        return clock.getAsLong();
    }

    int fragments() {
        return fragments;
    }

    /** A whole fragment has landed, which made so many in flight when it was admitted. */
    void onLanded(long admittedAt, int inFlight) {
        long nanos = Math.max(1, now() - admittedAt);
        quickestNanos = Math.min(quickestNanos, nanos);
        double wanted = 2.0 * inFlight * quickestNanos / nanos;
        if (wanted >= fragments + 1) {
            fragments = Math.min(most, fragments + 1);
        } else if (nanos > 2 * quickestNanos && wanted < fragments) {
            fragments = Math.max(least, fragments - 1);
        }
    }
}

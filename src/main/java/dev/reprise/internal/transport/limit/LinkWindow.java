package dev.reprise.internal.transport.limit;

import java.util.function.LongSupplier;

/**
 * Decides how many fragments may be in flight to one peer. The aim is twice the link's bandwidth-delay product, which
 * keeps the link full and its queue short. The quickest landing so far estimates the round trip without queueing, and
 * the time that a fragment takes behind others gives the link's rate. The window moves by one at each landing, so it
 * can double in a round trip.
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

    /** Learns from a full-sized fragment that has landed. {@code inFlight} is the count just after its admission. */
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

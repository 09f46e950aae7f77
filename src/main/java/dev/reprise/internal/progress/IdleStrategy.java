package dev.reprise.internal.progress;

import java.util.concurrent.locks.LockSupport;

/** What a thread does between polls that moved nothing: spin, then yield, then park for longer and longer. */
public final class IdleStrategy {
    /** A tick costs up to 0.2 ms on a virtual machine, and an idle rank must stay under 1% of a core. */
    private static final long LONGEST_PARK_NANOS = 100_000_000;

    private static final long SHORTEST_PARK_NANOS = 50_000;
    private static final int SPINS = 1000;
    private static final long YIELD_NANOS = 4_000_000;

    private final int spins;

    /** With more ranks than cores it never spins: the rank that it waits for may need this very core. */
    public IdleStrategy(boolean crowded) {
        spins = crowded ? 0 : SPINS;
    }

    /** How many empty polls a caller spins through before it looks at the clock and yields. */
    int spins() {
        return spins;
    }

    /** Whether a caller has yielded for long enough. */
    static boolean shouldSleep(long idleNanos) {
        return idleNanos >= YIELD_NANOS;
    }

    /** In proportion to the wait so far, so that an event which wakes nobody adds at most an eighth to it. */
    static long parkNanos(long idleNanos) {
        return Math.clamp(idleNanos / 8, SHORTEST_PARK_NANOS, LONGEST_PARK_NANOS);
    }

    @SuppressWarnings("ThreadPriorityCheck")
    static void yieldCore() {
        Thread.yield();
    }

    /** Parks even if the thread is interrupted, and keeps its flag. */
    public static void park(long nanos) {
        boolean interrupted = Thread.interrupted();
        LockSupport.parkNanos(nanos);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}

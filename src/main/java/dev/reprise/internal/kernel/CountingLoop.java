package dev.reprise.internal.kernel;

import dev.reprise.internal.jit.Boundary;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A plain loop that tells when it has done enough for something better to be worth its price. Threads share it with no
 * lock, since a lost update only moves that moment.
 */
final class CountingLoop extends Loop {
    private final Loop plain;
    private final Runnable onEnough;
    private final AtomicBoolean told = new AtomicBoolean();
    private long bytesLeft;

    CountingLoop(Loop plain, long bytes, Runnable onEnough) {
        this.plain = plain;
        this.bytesLeft = bytes;
        this.onEnough = onEnough;
    }

    @Override
    @Boundary
    void run(
            MemorySegment left,
            long leftAt,
            MemorySegment right,
            long rightAt,
            MemorySegment out,
            long outAt,
            long bytes) {
        plain.run(left, leftAt, right, rightAt, out, outAt, bytes);
        bytesLeft -= bytes;
        if (bytesLeft < 0 && !told.getAndSet(true)) {
            onEnough.run();
        }
    }
}

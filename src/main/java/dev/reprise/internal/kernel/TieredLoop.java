package dev.reprise.internal.kernel;

import com.google.common.base.Suppliers;
import dev.reprise.internal.jit.Boundary;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Stands in for a vector loop until the JIT has compiled it. Before that it is up to a hundred times as slow as a plain
 * loop, and allocates. So it gets only a slice of a run now and then, as a trial, and takes over once it was
 * quick.
 *
 * <p>Empty calls follow each trial, since it is calls that make a method hot. With slices alone, the Vector API's own
 * slow methods would get there first, and C2 would spend three times as long on those.
 *
 * <p>Threads share this with no lock: both loops give the same bits, so a lost update only moves a trial.
 */
final class TieredLoop extends Loop {
    /** Warming the Vector API takes over a tenth of a second, which a job that reduces less than this never pays. */
    static final long BYTES_BEFORE_TRIALS = 256 << 20;

    /** A multiple of every vector's size. */
    static final long SLICE_BYTES = 2048;

    /** Reading the clock would count for too much in a shorter trial. */
    static final long SHORTEST_SLICE_BYTES = 512;

    /** A long run offers several trials. A multiple of every vector's size. */
    static final long BYTES_BETWEEN_CHECKS = 256 << 10;

    /** The JIT needs about twenty. A JVM that has no C2 then stays with the plain loop. */
    static final int MOST_TRIALS = 20_000;

    /** C2 takes a method on after some 5,000 calls, and by then has seen enough slices. */
    static final int EMPTY_CALLS_PER_TRIAL = 400;

    /** Long enough that few trials fall in the time which C2 takes. */
    static final long PAUSE_NANOS = 4_000_000;

    /** Compiled vectors take a tenth of this, and others at least twice as much. */
    private static final long QUICK_NANOS_PER_BYTE = 1;

    private final Loop plain;
    private final Supplier<Loop> vectors;
    private final LongSupplier clock;
    private final Consumer<Loop> successor;

    private long bytesLeft;
    private int trials;
    private long nextTrial;

    /** Begins its trials after {@code plainBytes}, and gives {@code successor} the loop that is to replace it. */
    TieredLoop(Loop plain, long plainBytes, Supplier<Loop> vectors, LongSupplier clock, Consumer<Loop> successor) {
        this.plain = plain;
        this.bytesLeft = plainBytes;
        this.vectors = Suppliers.memoize(vectors::get);
        this.clock = clock;
        this.successor = successor;
        nextTrial = clock.getAsLong();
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
        if (bytesLeft > 0 || bytes < SHORTEST_SLICE_BYTES) {
            bytesLeft -= bytes;
            plain.run(left, leftAt, right, rightAt, out, outAt, bytes);
            return;
        }
        for (long at = 0, step; at < bytes; at += step) {
            long began = clock.getAsLong();
            boolean trial = bytesLeft <= 0 && began - nextTrial >= 0 && bytes - at >= SHORTEST_SLICE_BYTES;
            step = Math.min(bytes - at, trial ? SLICE_BYTES : BYTES_BETWEEN_CHECKS);
            (trial ? vectors.get() : plain).run(left, leftAt + at, right, rightAt + at, out, outAt + at, step);
            if (trial) {
                endTrial(began, step);
                for (int i = 0; i < EMPTY_CALLS_PER_TRIAL; i++) {
                    vectors.get().run(left, leftAt, right, rightAt, out, outAt, 0);
                }
            }
        }
    }

    private void endTrial(long began, long bytes) {
        long now = clock.getAsLong();
        nextTrial = now + PAUSE_NANOS;
        boolean quick = now - began < QUICK_NANOS_PER_BYTE * bytes;
        if (quick || ++trials >= MOST_TRIALS) {
            // The rest of this run is plain, so that no later trial undoes the choice.
            bytesLeft = Long.MAX_VALUE;
            successor.accept(quick ? vectors.get() : plain);
        }
    }
}

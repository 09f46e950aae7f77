package dev.reprise.internal.kernel;

import com.google.common.base.Suppliers;
import dev.reprise.internal.jit.Boundary;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Stands in for a vector loop until the JIT has compiled it. Before that it is up to a hundred times as slow as a plain
 * loop, and allocates. So it gets only the first slice of a run now and then, as a trial, and takes over once it was
 * quick.
 *
 * <p>Threads share this with no lock: both loops give the same bits, so a lost update only moves a trial.
 */
final class TieredLoop extends Loop {
    /** Warming the Vector API takes almost half a second, which a job that reduces less than this never pays. */
    static final long BYTES_BEFORE_TRIALS = 256 << 20;

    /** A multiple of every vector's size. */
    static final long SLICE_BYTES = 2048;

    /** Some ten times what the JIT needs. A JVM that has no C2 then stays with the plain loop. */
    static final int MOST_TRIALS = 100_000;

    /** Compiled vectors take a tenth of this, and others at least twice as much. */
    private static final long QUICK_NANOS_PER_BYTE = 1;

    /** Trials take at most a quarter of the time. */
    private static final int PAUSE_PER_TRIAL = 3;

    /** A trial that lasted longer has loaded classes or lost its core. */
    private static final long LONGEST_TRIAL_NANOS = 200_000;

    private final Loop plain;
    private final Supplier<Loop> vectors;
    private final LongSupplier clock;
    private final Consumer<Loop> successor;

    private long bytesLeft = BYTES_BEFORE_TRIALS;
    private int trials;
    private long nextTrial;

    /** Gives {@code successor} the loop that is to replace it. */
    TieredLoop(Loop plain, Supplier<Loop> vectors, LongSupplier clock, Consumer<Loop> successor) {
        this.plain = plain;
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
        long slice = 0;
        if (bytesLeft > 0) {
            bytesLeft -= bytes;
        } else {
            long began = clock.getAsLong();
            if (began - nextTrial >= 0) {
                slice = Math.min(bytes, SLICE_BYTES);
                vectors.get().run(left, leftAt, right, rightAt, out, outAt, slice);
                endTrial(began, slice);
            }
        }
        if (slice < bytes) {
            plain.run(left, leftAt + slice, right, rightAt + slice, out, outAt + slice, bytes - slice);
        }
    }

    private void endTrial(long began, long bytes) {
        long now = clock.getAsLong();
        nextTrial = now + PAUSE_PER_TRIAL * Math.min(now - began, LONGEST_TRIAL_NANOS);
        if (now - began < QUICK_NANOS_PER_BYTE * bytes) {
            successor.accept(vectors.get());
        } else if (++trials >= MOST_TRIALS) {
            successor.accept(plain);
        }
    }
}

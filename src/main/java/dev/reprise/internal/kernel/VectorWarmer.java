package dev.reprise.internal.kernel;

import dev.reprise.internal.memory.NativeBuffer;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs a vector loop on scratch memory until the JIT has compiled it. Before that it is up to a hundred times as slow
 * as a plain loop, and allocates, so no reduction of the user's should meet it.
 */
final class VectorWarmer {
    /** A multiple of every vector's size. */
    static final int TRIAL_BYTES = 2048;

    /** The JIT needs some dozens. A JVM that has no C2 then stays with the plain loop. */
    private static final int MOST_TRIALS = 10_000;

    /**
     * It is calls that make a method hot. With whole trials alone, the Vector API's own slow methods would get there
     * first, and C2 would spend three times as long on those.
     */
    private static final int EMPTY_CALLS_PER_TRIAL = 400;

    /** Leaves the core to the rank and the compiler. */
    private static final long PAUSE_NANOS = 2_000_000;

    /** Compiled vectors take a tenth of this, and others at least twice as much. */
    private static final long QUICK_NANOS = TRIAL_BYTES;

    private VectorWarmer() {}

    /** Returns whether the loop has become quick. */
    static boolean warm(Loop vectors, Loop.Recipe recipe) {
        NativeBuffer memory = new NativeBuffer(TRIAL_BYTES);
        MemorySegment left = recipe.left().example(memory);
        MemorySegment right = recipe.right().example(memory);
        MemorySegment out = recipe.out().example(memory);
        long leftAt = recipe.left().isRaw() ? memory.address() : 0;
        long rightAt = recipe.right().isRaw() ? memory.address() : 0;
        long outAt = recipe.out().isRaw() ? memory.address() : 0;
        try {
            for (int trial = 0; trial < MOST_TRIALS; trial++) {
                for (int i = 0; i < EMPTY_CALLS_PER_TRIAL; i++) {
                    vectors.run(left, leftAt, right, rightAt, out, outAt, 0);
                }
                long began = System.nanoTime();
                vectors.run(left, leftAt, right, rightAt, out, outAt, TRIAL_BYTES);
                if (System.nanoTime() - began < QUICK_NANOS) {
                    return true;
                }
                LockSupport.parkNanos(PAUSE_NANOS);
            }
            return false;
        } finally {
            Reference.reachabilityFence(memory);
        }
    }
}

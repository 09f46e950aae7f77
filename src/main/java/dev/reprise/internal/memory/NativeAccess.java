package dev.reprise.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.reprise.internal.jit.Boundary;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * Access by address to memory whose lifetime Reprise controls. One constant segment spans the address space, so the JIT
 * drops the bounds and liveness checks. A user's heap array or foreign segment never comes through here by address.
 *
 * <p>Code that takes either kind of memory takes a segment and an offset, and is given {@link #ALL} and an address.
 */
public final class NativeAccess {
    @SuppressWarnings("restricted")
    public static final MemorySegment ALL =
            Platform.NATIVE_ACCESS ? MemorySegment.NULL.reinterpret(Long.MAX_VALUE) : AddressSpace.MEMORY;

    /** The size of a cache line. */
    public static final int LINE = 64;

    /** Words with different writers are kept this far apart, because cores fetch cache lines in pairs. */
    public static final int LINE_PAIR = 128;

    private static final VarHandle WORD = JAVA_LONG.varHandle();
    /** A segment's own accessors would look this handle up at each call, until the JIT has compiled the lookup away. */
    private static final VarHandle UNALIGNED_WORD = JAVA_LONG_UNALIGNED.varHandle();

    private NativeAccess() {}

    public static long get(long address) {
        return (long) UNALIGNED_WORD.get(ALL, address);
    }

    public static void set(long address, long value) {
        UNALIGNED_WORD.set(ALL, address, value);
    }

    public static long getAcquire(long address) {
        return (long) WORD.getAcquire(ALL, address);
    }

    public static void setRelease(long address, long value) {
        WORD.setRelease(ALL, address, value);
    }

    /** Raises a counter to a value, unless a later signal has already raised it further. The counter has one writer. */
    @Boundary
    public static void raise(long counter, long value) {
        if (get(counter) < value) {
            // Pairs with the acquire of whoever waits for this counter, which may hold no lock.
            setRelease(counter, value);
        }
    }

    /** Adds 1 atomically, with both release and acquire semantics. */
    public static void increment(long address) {
        long _ = (long) WORD.getAndAdd(ALL, address, 1L);
    }

    /** Swaps a word atomically, with a full fence. */
    public static long getAndSet(long address, long value) {
        return (long) WORD.getAndSet(ALL, address, value);
    }

    public static void zero(long address, long bytes) {
        ALL.asSlice(address, bytes).fill((byte) 0);
    }

    /** Rounds up to a multiple of a power of two. */
    public static long align(long value, long alignment) {
        return (value + alignment - 1) & -alignment;
    }
}

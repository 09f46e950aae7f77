package dev.reprise.internal.plan;

import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.memory.Span;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One of the user's buffers.
 *
 * @param span where it lies in the pool, if it came from {@code allocate}; the buffer is then a holder of that block
 * @param confined whether only one thread may touch it. Allocated memory is reached by address, and never is
 */
record UserBuffer(
        String name, MemorySegment memory, @Nullable Span span, boolean confined) {
    private static final Thread STRANGER = Thread.ofVirtual().unstarted(() -> {});

    static UserBuffer of(String name, MemorySegment memory, Pool pool) {
        if (memory.byteSize() == 0) {
            return new UserBuffer(name, MemorySegment.NULL, null, false);
        }
        Span span = memory.isNative() ? pool.retain(memory) : null;
        if (span == null) {
            return new UserBuffer(name, memory, null, !memory.isAccessibleBy(STRANGER));
        }
        return new UserBuffer(name, memory, span, false);
    }

    /** Whether peers can reach it, or have no need to. */
    boolean isAllocated() {
        return span != null || memory.byteSize() == 0;
    }

    /** The segment through which this rank reaches it, and in which it begins at {@link #base}. */
    MemorySegment segment() {
        return span == null ? memory : NativeAccess.ALL;
    }

    long base() {
        return span == null ? 0 : span.address();
    }

    /** Where it is from, for {@code explain}. */
    String origin() {
        return isAllocated() ? "allocated" : memory.isNative() ? "foreign" : "on the heap";
    }

    boolean isAccessible() {
        return !confined || memory.isAccessibleBy(Thread.currentThread());
    }

    boolean isAlive() {
        return memory.scope().isAlive();
    }

    void release() {
        if (span != null) {
            span.block().release();
        }
    }
}

package dev.reprise.internal.plan;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import dev.reprise.api.Datatype;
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

    /** Throws if a segment cannot serve as a buffer of that type. */
    static void check(String name, MemorySegment memory, Datatype type, boolean written) {
        if (memory.byteSize() == 0) {
            return;
        }
        checkState(memory.scope().isAlive(), "the %s buffer's arena is closed", name);
        checkArgument(!written || !memory.isReadOnly(), "the %s buffer is read-only, and must be writable", name);
        Object array = memory.heapBase().orElse(null);
        if (array != null && !holds(array, type)) {
            throw new IllegalArgumentException("the " + name + " buffer is a "
                    + array.getClass().getSimpleName() + ", which contradicts the datatype " + type);
        }
    }

    static UserBuffer of(String name, MemorySegment memory, Datatype type, Pool pool) {
        if (memory.byteSize() == 0) {
            return new UserBuffer(name, MemorySegment.NULL, null, false);
        }
        Span span = memory.isNative() ? pool.retain(memory) : null;
        if (span == null) {
            return new UserBuffer(name, memory, null, !memory.isAccessibleBy(STRANGER));
        }
        span.block().checkType(type);
        return new UserBuffer(name, memory, span, false);
    }

    /** A buffer of Reprise's own, in place of the user's. */
    static UserBuffer of(String name, Span span) {
        span.block().retain();
        return new UserBuffer(name, NativeAccess.ALL.asSlice(span.address(), span.bytes()), span, false);
    }

    private static boolean holds(Object array, Datatype type) {
        return array instanceof byte[]
                || switch (type) {
                    case BYTE -> true;
                    case SHORT, FLOAT16, BFLOAT16 -> array instanceof short[];
                    case INT -> array instanceof int[];
                    case LONG -> array instanceof long[];
                    case FLOAT -> array instanceof float[];
                    case DOUBLE -> array instanceof double[];
                };
    }

    /** The memory as any thread for which it {@linkplain #isAccessible is accessible} may touch it. */
    MemorySegment reachable() {
        return span == null ? memory : NativeAccess.ALL.asSlice(span.address(), span.bytes());
    }

    /** Whether peers can reach it, or have no need to. */
    boolean isAllocated() {
        return span != null || memory.byteSize() == 0;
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

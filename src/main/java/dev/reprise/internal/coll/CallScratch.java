package dev.reprise.internal.coll;

import dev.reprise.internal.memory.AutoMemory;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.msg.MessageBuffer;
import java.lang.foreign.MemorySegment;

/** The working memory of a call. */
final class CallScratch {
    /** Scratch up to this size is kept for the next call. More comes from the pool, where peers can read it. */
    private static final long MOST_KEPT_BYTES = 16 << 10;

    final MessageBuffer buffer;

    /** How much the next call needs. */
    long bytes;

    private final Pool pool;
    private MemorySegment kept = MemorySegment.NULL;

    CallScratch(Pool pool, long bytes) {
        this.pool = pool;
        this.bytes = bytes;
        buffer = new MessageBuffer(pool);
    }

    void make() {
        if (bytes > MOST_KEPT_BYTES) {
            buffer.set(pool.allocate(bytes));
        } else if (bytes > 0) {
            kept = kept.byteSize() < bytes ? AutoMemory.allocate(bytes, NativeAccess.LINE_PAIR) : kept;
            buffer.set(kept);
        }
    }

    void release() {
        if (bytes > 0) {
            buffer.release();
        }
    }
}

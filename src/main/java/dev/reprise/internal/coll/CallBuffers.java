package dev.reprise.internal.coll;

import dev.reprise.api.Collective;
import dev.reprise.api.Datatype;
import dev.reprise.internal.memory.AutoMemory;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.msg.MessageBuffer;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.MessageSchedule.Ref;
import java.lang.foreign.MemorySegment;

/** The memory of one call. One object serves calls in turn. */
final class CallBuffers {
    /** From here on, a reduction gains by pinning: its loop needs no checks, and is the one that plans warm too. */
    static final long LEAST_PINNED_BYTES = 512;

    /** Scratch up to this size is kept for the next call. More comes from the pool, where peers can read it. */
    private static final long MOST_KEPT_BYTES = 16 << 10;

    final CallLayout layout = new CallLayout();

    private final Pool pool;
    private final MessageBuffer input;
    private final MessageBuffer output;
    private final MessageBuffer scratch;
    private MemorySegment kept = MemorySegment.NULL;

    CallBuffers(Pool pool) {
        this.pool = pool;
        input = new MessageBuffer(pool);
        output = new MessageBuffer(pool);
        scratch = new MessageBuffer(pool);
    }

    void set(Collective call, CompiledCall compiled) {
        layout.set(call, compiled);
        input.set(compiled.input.used() ? call.send() : MemorySegment.NULL, call.type());
        output.set(compiled.output.used() ? call.recv() : MemorySegment.NULL, call.type());
    }

    /** Holds allocated memory, so that it outlasts its arena. */
    void pin() {
        input.pin();
        output.pin();
    }

    void makeScratch(long wanted) {
        long bytes = layout.layScratch(wanted);
        if (bytes > MOST_KEPT_BYTES) {
            scratch.set(pool.allocate(bytes));
        } else if (bytes > 0) {
            kept = kept.byteSize() < bytes ? AutoMemory.allocate(bytes, NativeAccess.LINE_PAIR) : kept;
            scratch.set(kept, Datatype.BYTE);
        }
    }

    MessageBuffer bufferOf(Ref ref) {
        return ref.area() == Area.Kind.OUTPUT ? output : ref.area() == Area.Kind.INPUT ? input : scratch;
    }

    boolean isConfined() {
        return input.isConfined() || output.isConfined();
    }

    boolean isAccessible() {
        return input.isAccessible() && output.isAccessible();
    }

    void checkThread(String work) {
        input.checkThread(work);
        output.checkThread(work);
    }

    void release() {
        input.release();
        output.release();
        scratch.release();
    }
}

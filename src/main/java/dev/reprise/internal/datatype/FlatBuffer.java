package dev.reprise.internal.datatype;

import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.NativeAccess;
import java.lang.foreign.MemorySegment;

/** A {@link PackedBuffer} whose bytes lie as they are. Until it is given a place, its positions are addresses. */
public final class FlatBuffer extends PackedBuffer {
    private MemorySegment memory = NativeAccess.ALL;
    private long base;

    /** Position 0 lies at {@code at} in the segment, which may be {@link NativeAccess#ALL}. */
    public void place(MemorySegment in, long at) {
        memory = in;
        segment = null; // The last seek must not keep the program's memory alive.
        base = at;
    }

    @Override
    long seek(long position) {
        segment = memory;
        offset = base + position;
        return Long.MAX_VALUE;
    }

    @Override
    void read(long position, MemorySegment to, long toAt, long bytes) {
        Copies.copy(memory, base + position, to, toAt, bytes);
    }

    @Override
    void write(long position, MemorySegment from, long fromAt, long bytes) {
        Copies.copy(from, fromAt, memory, base + position, bytes);
    }
}

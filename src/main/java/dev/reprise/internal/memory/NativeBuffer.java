package dev.reprise.internal.memory;

import java.lang.foreign.MemorySegment;

/** A small piece of zeroed memory in {@link NativeAccess#ALL}, which is valid while this object is reachable. */
public final class NativeBuffer {
    private final long address;
    private final long bytes;

    @SuppressWarnings("UnusedVariable") // The memory lives as long as this is reachable.
    private final Object keeper;

    public NativeBuffer(long bytes) {
        this.bytes = bytes;
        if (Platform.NATIVE_ACCESS) {
            MemorySegment memory = AutoMemory.allocate(bytes, NativeAccess.LINE);
            address = memory.address();
            keeper = memory;
        } else {
            keeper = new Object();
            address = AddressSpace.take(bytes, keeper).address();
        }
    }

    public long address() {
        return address;
    }

    public long bytes() {
        return bytes;
    }

    /** Returns the memory as a segment. The segment does not keep the memory alive, so keep this object reachable. */
    public MemorySegment segment() {
        return NativeAccess.ALL.asSlice(address, bytes);
    }
}

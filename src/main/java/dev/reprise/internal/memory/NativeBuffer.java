package dev.reprise.internal.memory;

import java.lang.foreign.MemorySegment;

/** A little zeroed memory with an address in {@link NativeAccess#ALL}, for as long as this object is reachable. */
public final class NativeBuffer {
    private final long address;
    private final long bytes;

    @SuppressWarnings("UnusedVariable") // It keeps the memory.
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

    /** It does not keep the memory. */
    public MemorySegment segment() {
        return NativeAccess.ALL.asSlice(address, bytes);
    }
}

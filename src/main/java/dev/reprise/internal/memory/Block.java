package dev.reprise.internal.memory;

import static com.google.common.base.Preconditions.checkState;

import dev.reprise.api.Datatype;
import dev.reprise.internal.types.AllocatedTypes;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;

/** A reference-counted piece of a slab. It returns to its {@link Pool} when its last holder releases it. */
public final class Block {
    private final Pool pool;
    private final Slab slab;
    private final long address;
    private final long bytes;
    private final AtomicInteger holders = new AtomicInteger(1);

    /**
     * Whether a type is recorded for this block. The first holder sets it, and its release in {@link #holders} pairs
     * with that of the last holder, who reads it.
     */
    private boolean typed;

    Block(Pool pool, Slab slab, long address, long bytes) {
        this.pool = pool;
        this.slab = slab;
        this.address = address;
        this.bytes = bytes;
    }

    public Slab slab() {
        return slab;
    }

    public long address() {
        return address;
    }

    public long bytes() {
        return bytes;
    }

    /** Whether this block has a slab to itself, which then closes with it. Other slabs last as long as the pool. */
    public boolean ownsSlab() {
        return bytes > Pool.LARGEST_POOLED_BYTES;
    }

    public Span span() {
        return new Span(this, address, bytes);
    }

    /** Records the type that the user allocated. Memory with no recorded type counts as bytes. */
    void setType(Datatype allocatedAs) {
        if (allocatedAs != Datatype.BYTE) {
            typed = true;
            AllocatedTypes.add(address, bytes, allocatedAs);
        }
    }

    private boolean contains(MemorySegment segment) {
        return segment.address() >= address && segment.byteSize() <= address + bytes - segment.address();
    }

    /** Adds a holder. The caller must already be one. */
    public void retain() {
        checkState(tryRetain(), "a block was retained after its release");
    }

    /** Adds a holder, unless the block has already been released by its last one. */
    private boolean tryRetain() {
        return holders.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    /** Adds a holder if this block is still live and contains the whole segment. */
    boolean tryRetain(MemorySegment segment) {
        return contains(segment) && tryRetain();
    }

    public void release() {
        int left = holders.decrementAndGet();
        checkState(left >= 0, "a block was released more often than it was held");
        if (left == 0) {
            if (typed) {
                AllocatedTypes.remove(address);
            }
            pool.reclaim(this);
        }
    }
}

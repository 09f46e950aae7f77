package dev.reprise.internal.memory;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.reprise.api.RepriseException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Carves one rank's counters, staging and user buffers from a few slabs, so that a plan costs no system call. Any
 * thread may call it. Blocks outlive {@link #close}: a program may read its results after it has left the job.
 */
public final class Pool {
    static final long LARGEST_POOLED_BYTES = 16L << 20;

    private static final long SMALLEST_SLAB_BYTES = 1L << 20;
    private static final long LARGEST_SLAB_BYTES = 64L << 20;

    private final long limit;
    private final Map<Slab, FreeList> slabs = new LinkedHashMap<>();
    private final NavigableMap<Long, Block> blocks = new TreeMap<>();
    private long slabBytes;
    private long usedBytes;
    private boolean closed;

    /** A pool whose blocks add up to at most {@code limit} bytes. */
    public Pool(long limit) {
        this.limit = limit;
    }

    /** Zeroed memory on a {@link NativeAccess#LINE_PAIR} boundary, with the caller as its one holder. */
    public Block allocate(long bytes) {
        Block block = carve(bytes);
        if (!block.ownsSlab()) {
            NativeAccess.zero(block.address(), block.bytes());
        }
        return block;
    }

    /** The span that a segment covers, with the caller as one more holder of its block; null if it is not from here. */
    public synchronized @Nullable Span retain(MemorySegment segment) {
        Map.Entry<Long, Block> below = segment.isNative() ? blocks.floorEntry(segment.address()) : null;
        if (below == null) {
            return null;
        }
        Block block = below.getValue();
        boolean inside = segment.byteSize() <= block.address() + block.bytes() - segment.address();
        return inside && block.tryRetain() ? new Span(block, segment.address(), segment.byteSize()) : null;
    }

    public synchronized long usedBytes() {
        return usedBytes;
    }

    public synchronized void report(ObjLongConsumer<String> counters) {
        counters.accept("memory.used.bytes", usedBytes);
        counters.accept("memory.blocks", blocks.size());
        counters.accept("memory.slab.bytes", slabBytes);
        counters.accept("memory.slabs", slabs.size());
    }

    /** Closes each slab as soon as it is empty. */
    public synchronized void close() {
        closed = true;
        List.copyOf(slabs.values()).stream().filter(FreeList::isWhole).forEach(free -> drop(free.slab()));
    }

    synchronized void reclaim(Block block) {
        blocks.remove(block.address());
        usedBytes -= block.bytes();
        FreeList free = requireNonNull(slabs.get(block.slab()));
        free.give(block.address(), block.bytes());
        if (free.isWhole() && (closed || block.ownsSlab())) {
            drop(block.slab());
        }
    }

    private synchronized Block carve(long wanted) {
        checkState(!closed, "Reprise is closed");
        if (wanted > limit - usedBytes - NativeAccess.LINE_PAIR) {
            throw exhausted(wanted, usedBytes + " are in use, and REPRISE_MEMORY_LIMIT allows " + limit);
        }
        long bytes = NativeAccess.align(Math.max(wanted, 1), NativeAccess.LINE_PAIR);
        if (bytes > LARGEST_POOLED_BYTES) {
            FreeList own = grow(bytes);
            return register(own.slab(), own.take(bytes), bytes);
        }
        for (FreeList free : slabs.values()) {
            long address = free.take(bytes);
            if (address != 0) {
                return register(free.slab(), address, bytes);
            }
        }
        long size = Math.clamp(Math.max(slabBytes, 2 * bytes), SMALLEST_SLAB_BYTES, LARGEST_SLAB_BYTES);
        FreeList fresh = grow(NativeAccess.align(size, SMALLEST_SLAB_BYTES));
        return register(fresh.slab(), fresh.take(bytes), bytes);
    }

    private Block register(Slab slab, long address, long bytes) {
        Block block = new Block(this, slab, address, bytes);
        blocks.put(address, block);
        usedBytes += bytes;
        return block;
    }

    private FreeList grow(long bytes) {
        // The kernel would rather kill a process than refuse it pages, so ask first.
        long available = bytes > LARGEST_POOLED_BYTES ? SystemMemory.availableBytes() : Long.MAX_VALUE;
        if (bytes > available) {
            throw exhausted(bytes, "the system has " + available + " available");
        }
        try {
            Slab slab = Slab.reserve(bytes);
            try {
                slab.commit(0, bytes);
            } catch (IOException e) {
                slab.close();
                throw e;
            }
            FreeList free = new FreeList(slab);
            slabs.put(slab, free);
            slabBytes += bytes;
            return free;
        } catch (IOException e) {
            throw exhausted(bytes, String.valueOf(e.getMessage()));
        }
    }

    private void drop(Slab slab) {
        slabs.remove(slab);
        slabBytes -= slab.bytes();
        slab.close();
    }

    private static RepriseException exhausted(long bytes, String why) {
        return new RepriseException("cannot get " + bytes + " bytes of memory: " + why);
    }
}

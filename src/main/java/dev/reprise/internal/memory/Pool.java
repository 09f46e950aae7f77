package dev.reprise.internal.memory;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.reprise.api.RepriseException;
import dev.reprise.internal.jit.Boundary;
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
 *
 * <p>A rank's progress needs this monitor, so the slow work of making and closing slabs is done outside it.
 */
public final class Pool {
    static final long LARGEST_POOLED_BYTES = 16L << 20;

    private static final long SMALLEST_SLAB_BYTES = 1L << 20;
    private static final long LARGEST_SLAB_BYTES = 64L << 20;
    /**
     * Rings count against the memory limit only beyond this much, which a job of 64 ranks never exceeds. Otherwise a
     * small limit could keep a job from starting.
     */
    private static final long FREE_RING_BYTES = 6L << 20;

    private static final int RECENT_BITS = 10;

    private final long limit;
    private final Map<Slab, FreeList> slabs = new LinkedHashMap<>();
    private final NavigableMap<Long, Block> blocks = new TreeMap<>();

    /**
     * A cache of recent lookups, by a hash of the address. Races are harmless, because an entry is checked before use.
     */
    private final @Nullable Block[] recent = new Block[1 << RECENT_BITS];

    /** A copy of the keys of {@link #slabs}, which can be read without the monitor. */
    private volatile Slab[] slabList = {};

    private long slabBytes;
    private long usedBytes;
    private long ringBytes;
    private boolean closed;

    /** Makes a pool whose blocks add up to at most {@code limit} bytes. */
    public Pool(long limit) {
        this.limit = limit;
    }

    /** Allocates zeroed memory on a {@link NativeAccess#LINE_PAIR} boundary. The caller is the block's only holder. */
    public Block allocate(long wanted) {
        long bytes = charge(wanted);
        try {
            Block block = bytes > LARGEST_POOLED_BYTES ? null : carve(bytes);
            block = block != null ? block : adopt(grow(bytes), bytes);
            if (!block.ownsSlab()) {
                NativeAccess.zero(block.address(), block.bytes());
            }
            return block;
        } catch (RuntimeException e) {
            refund(bytes);
            throw e;
        }
    }

    /**
     * Finds the block that contains a whole segment, and adds the caller as a holder. Returns null if the segment is
     * not from this pool, or its arena is closed.
     */
    @Boundary
    public @Nullable Block hold(MemorySegment segment) {
        if (!segment.isNative() || !Platform.NATIVE_ACCESS) {
            return null;
        }
        int slot = slotOf(segment);
        Block block = recent[slot];
        if (block == null || !block.tryRetain(segment)) {
            block = isInSlab(segment.address()) ? search(segment) : null;
            recent[slot] = block;
        }
        // This check comes last, because once an arena has closed, its addresses may belong to another allocation.
        if (block != null && !segment.scope().isAlive()) {
            block.release();
            return null;
        }
        return block;
    }

    /** Does the same as {@link #hold}, but returns the span that the segment covers. */
    public @Nullable Span retain(MemorySegment segment) {
        Block block = hold(segment);
        return block == null ? null : new Span(block, segment.address(), segment.byteSize());
    }

    private static int slotOf(MemorySegment segment) {
        return (int) ((segment.address() * 0x9E3779B97F4A7C15L) >>> -RECENT_BITS);
    }

    /** Checks without the monitor whether an address lies in a slab, so that foreign memory needs no search. */
    private boolean isInSlab(long address) {
        for (Slab slab : slabList) {
            if (address >= slab.address() && address < slab.address() + slab.bytes()) {
                return true;
            }
        }
        return false;
    }

    private synchronized @Nullable Block search(MemorySegment segment) {
        Map.Entry<Long, Block> below = blocks.floorEntry(segment.address());
        return below != null && below.getValue().tryRetain(segment) ? below.getValue() : null;
    }

    /** Counts a ring against the limit permanently. Returns the exception to throw if it does not fit, or else null. */
    public synchronized @Nullable RepriseException chargeRing(long bytes) {
        long before = chargedBytes();
        ringBytes += bytes;
        return chargedBytes() <= limit
                ? null
                : exhausted(
                        bytes,
                        "messages to one more rank need them, " + before
                                + " are in use, and REPRISE_MEMORY_LIMIT allows " + limit);
    }

    public synchronized long usedBytes() {
        return usedBytes;
    }

    public synchronized void report(ObjLongConsumer<String> counters) {
        counters.accept("memory.used.bytes", usedBytes);
        counters.accept("memory.ring.bytes", ringBytes);
        counters.accept("memory.blocks", blocks.size());
        counters.accept("memory.slab.bytes", slabBytes);
        counters.accept("memory.slabs", slabs.size());
    }

    /** Closes each slab as soon as it is empty. */
    public synchronized void close() {
        closed = true;
        for (FreeList free : List.copyOf(slabs.values())) {
            if (free.isWhole()) {
                forget(free.slab());
                free.slab().close();
            }
        }
    }

    void reclaim(Block block) {
        if (giveBack(block)) {
            block.slab().close();
        }
    }

    /** Frees a block. Returns whether its slab has left the pool with it, so that the caller must close the slab. */
    private synchronized boolean giveBack(Block block) {
        blocks.remove(block.address());
        usedBytes -= block.bytes();
        FreeList free = requireNonNull(slabs.get(block.slab()));
        free.give(block.address(), block.bytes());
        boolean unwanted = free.isWhole() && (closed || block.ownsSlab());
        if (unwanted) {
            forget(block.slab());
        }
        return unwanted;
    }

    /** Counts a block against the limit, and returns its real size. */
    private synchronized long charge(long wanted) {
        checkState(!closed, "Reprise is closed");
        if (wanted > limit - chargedBytes() - NativeAccess.LINE_PAIR) {
            throw exhausted(wanted, chargedBytes() + " are in use, and REPRISE_MEMORY_LIMIT allows " + limit);
        }
        long bytes = NativeAccess.align(Math.max(wanted, 1), NativeAccess.LINE_PAIR);
        usedBytes += bytes;
        return bytes;
    }

    private synchronized long chargedBytes() {
        return usedBytes + Math.max(0, ringBytes - FREE_RING_BYTES);
    }

    private synchronized void refund(long bytes) {
        usedBytes -= bytes;
    }

    private synchronized @Nullable Block carve(long bytes) {
        for (FreeList free : slabs.values()) {
            long address = free.take(bytes);
            if (address != 0) {
                return register(free.slab(), address, bytes);
            }
        }
        return null;
    }

    private synchronized Block adopt(Slab slab, long bytes) {
        FreeList free = new FreeList(slab);
        slabs.put(slab, free);
        slabBytes += slab.bytes();
        slabList = slabs.keySet().toArray(Slab[]::new);
        return register(slab, free.take(bytes), bytes);
    }

    private Block register(Slab slab, long address, long bytes) {
        Block block = new Block(this, slab, address, bytes);
        blocks.put(address, block);
        return block;
    }

    private synchronized long slabBytes() {
        return slabBytes;
    }

    /** Makes a new slab with room for a block. */
    private Slab grow(long blockBytes) {
        long held = slabBytes();
        long pooled = Math.clamp(Math.max(held, 2 * blockBytes), SMALLEST_SLAB_BYTES, LARGEST_SLAB_BYTES);
        long bytes = blockBytes > LARGEST_POOLED_BYTES ? blockBytes : NativeAccess.align(pooled, SMALLEST_SLAB_BYTES);
        // The kernel kills a process instead of refusing it pages, so check first that they are available.
        long available = bytes > LARGEST_POOLED_BYTES ? SystemMemory.availableBytes(held) : Long.MAX_VALUE;
        if (bytes > available) {
            throw exhausted(bytes, "the system has " + available + " available");
        }
        try {
            Slab slab = Slab.reserve(bytes);
            try {
                slab.commitHuge();
            } catch (IOException e) {
                slab.close();
                throw e;
            }
            return slab;
        } catch (IOException e) {
            throw exhausted(bytes, String.valueOf(e.getMessage()));
        }
    }

    private void forget(Slab slab) {
        slabs.remove(slab);
        slabBytes -= slab.bytes();
        slabList = slabs.keySet().toArray(Slab[]::new);
    }

    private static RepriseException exhausted(long bytes, String why) {
        return new RepriseException("cannot get " + bytes + " bytes of memory: " + why);
    }
}

package dev.reprise.internal.memory;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.reprise.api.Datatype;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.wire.Log;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.PhantomReference;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;

/**
 * Hands pool memory to the user as segments, whose blocks are released when their arena closes or they are unreachable.
 */
public final class UserMemory {
    /** A JVM that was given a small heap is meant to stay small. */
    private static final long LEAST_COLLECTION_BYTES =
            Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 4);

    private static final Duration CLEANER_PATIENCE = Duration.ofSeconds(5);

    private final Pool pool;
    private final Supplier<Arena> arenas;
    private final Set<Lease> leases = ConcurrentHashMap.newKeySet();

    /** Native memory does not trigger a collection, so one is requested when the pool's use has doubled to this. */
    private volatile long collectAtBytes = LEAST_COLLECTION_BYTES;

    public UserMemory(Pool pool, Supplier<Arena> arenas) {
        this.pool = pool;
        this.arenas = arenas;
    }

    /** Returns the arena that owns an allocation for which the user names none. */
    public Arena defaultArena() {
        return arenas.get();
    }

    @SuppressWarnings("restricted")
    public MemorySegment allocate(Datatype type, long count, Arena arena) {
        checkArgument(count >= 0, "count %s is negative", count);
        checkArgument(count <= Long.MAX_VALUE / type.byteSize(), "%s elements of %s overflow 64 bits", count, type);
        checkState(arena.scope().isAlive(), "the arena is closed");
        long bytes = count * type.byteSize();
        if (!Platform.NATIVE_ACCESS) {
            return arena.allocate(
                    bytes, NativeAccess.LINE_PAIR); // Only a restricted method could tie a block to the arena.
        }
        Lease lease = new Lease(arena, obtain(bytes), leases);
        lease.block.setType(type);
        leases.add(lease);
        try {
            return MemorySegment.ofAddress(lease.block.address()).reinterpret(bytes, arena, _ -> lease.end());
        } catch (RuntimeException refusedByArena) {
            lease.end();
            throw refusedByArena;
        }
    }

    private Block obtain(long bytes) {
        if (pool.usedBytes() > collectAtBytes) {
            collect();
        }
        try {
            return pool.allocate(bytes);
        } catch (RepriseException exhausted) {
            collect();
            return pool.allocate(bytes);
        }
    }

    private void collect() {
        Collector.run();
        awaitCleaner();
        collectAtBytes = Math.max(LEAST_COLLECTION_BYTES, 2 * pool.usedBytes());
    }

    /** The JDK's cleaner ends unreachable automatic arenas after the collection, on its own thread and in any order. */
    private void awaitCleaner() {
        List<Lease> due = leases.stream().filter(lease -> lease.refersTo(null)).toList();
        for (Lease lease : due) {
            if (!Uninterruptibles.awaitUninterruptibly(lease.ended, CLEANER_PATIENCE)) {
                Log.get()
                        .log(
                                System.Logger.Level.WARNING,
                                "allocated memory is unreachable but not freed: its arena was never closed,"
                                        + " or a cleanup action holds up the JVM's cleaner");
                due.forEach(leases::remove);
                return;
            }
        }
    }

    /**
     * One allocation. The reference is cleared once its arena is unreachable. The class is static, because the outer
     * object's supplier of arenas may keep that arena reachable.
     */
    private static final class Lease extends PhantomReference<MemorySegment.Scope> {
        private final Block block;
        private final Set<Lease> open;
        private final CountDownLatch ended = new CountDownLatch(1);

        Lease(Arena arena, Block block, Set<Lease> open) {
            super(arena.scope(), null);
            this.block = block;
            this.open = open;
        }

        void end() {
            block.release();
            open.remove(this);
            ended.countDown();
        }
    }
}

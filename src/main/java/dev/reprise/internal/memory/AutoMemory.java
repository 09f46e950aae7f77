package dev.reprise.internal.memory;

import dev.reprise.api.Datatype;
import dev.reprise.internal.types.AllocatedTypes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Private native memory that is freed once it is unreachable, and does not pile up before that. The JDK alone lets such
 * garbage reach the size of the whole heap, and then fails under {@code -XX:+DisableExplicitGC}. This class watches the
 * JDK's count of it, and runs the collector when that has grown by more than a collection costs.
 */
public final class AutoMemory {
    /** The JDK's limit is the heap's, unless the user sets another. Garbage stays well below it. */
    private static final long MOST_GROWTH_BYTES = Runtime.getRuntime().maxMemory() / 4;

    private static final long LEAST_GROWTH_BYTES = Math.min(64L << 20, MOST_GROWTH_BYTES);
    private static final long BYTES_PER_LOOK = 1 << 20;

    /**
     * How much may be allocated before the next look at the JDK's count. The first look is late, because it loads the
     * management classes, which a program with few allocations does not need.
     */
    private static final AtomicLong BYTES_BEFORE_LOOK = new AtomicLong(LEAST_GROWTH_BYTES / 2);

    /** The lowest count since the last collection, which estimates what is reachable. The class's monitor guards it. */
    private static long leastUsedBytes;

    private AutoMemory() {}

    private static final class Direct {
        static final BufferPoolMXBean COUNT = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals("direct"))
                .findFirst()
                .orElseThrow();
    }

    /** Allocates zeroed memory that any thread may use. */
    public static MemorySegment allocate(long bytes, long alignment) {
        return allocate(Arena.ofAuto(), bytes, alignment);
    }

    /** Allocates zeroed elements and records their type, so that a call which names another type is refused. */
    @SuppressWarnings("restricted")
    public static MemorySegment allocate(Datatype type, long count) {
        Arena arena = Arena.ofAuto();
        MemorySegment memory = allocate(arena, count * type.byteSize(), Long.BYTES);
        if (type == Datatype.BYTE || count == 0 || !Platform.NATIVE_ACCESS) {
            return memory;
        }
        AllocatedTypes.add(memory.address(), memory.byteSize(), type);
        // An arena cleans up in reverse order, so the type is forgotten before the address can be reused.
        return memory.reinterpret(arena, freed -> AllocatedTypes.remove(freed.address()));
    }

    private static MemorySegment allocate(Arena arena, long bytes, long alignment) {
        if (BYTES_BEFORE_LOOK.addAndGet(-bytes) < 0) {
            collectIfGrown();
        }
        try {
            return arena.allocate(bytes, alignment);
        } catch (OutOfMemoryError atLimit) {
            // The JDK's own call of the collector may have been ignored.
            Collector.run();
            return arena.allocate(bytes, alignment);
        }
    }

    private static synchronized void collectIfGrown() {
        BYTES_BEFORE_LOOK.set(BYTES_PER_LOOK);
        long used = Direct.COUNT.getMemoryUsed();
        leastUsedBytes = Math.min(leastUsedBytes, used);
        // A collection takes time in proportion to the heap, so a larger heap is collected less often.
        long heap = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
        if (used - leastUsedBytes > Math.clamp(Math.max(heap, leastUsedBytes), LEAST_GROWTH_BYTES, MOST_GROWTH_BYTES)) {
            Collector.run();
            leastUsedBytes = used; // Later looks lower it, as the cleaner frees what was found.
        }
    }
}

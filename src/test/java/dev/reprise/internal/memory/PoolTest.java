package dev.reprise.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.reprise.api.Datatype;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

class PoolTest {
    @Test
    void blocksAreZeroedAndApartAndTheirSlabsGoWithTheLastOfThem() {
        Pool pool = new Pool(Long.MAX_VALUE);
        Random random = new Random(5);
        List<Block> held = new ArrayList<>();
        for (int step = 0; step < 2000; step++) {
            if (!held.isEmpty() && random.nextInt(5) < 2) {
                held.remove(random.nextInt(held.size())).release();
                continue;
            }
            Block block = pool.allocate(random.nextInt(1 << random.nextInt(16)));
            MemorySegment memory = NativeAccess.ALL.asSlice(block.address(), block.bytes());
            assertThat(memory.mismatch(MemorySegment.ofArray(new byte[(int) block.bytes()])))
                    .isEqualTo(-1);
            memory.fill((byte) 1);
            held.add(block);
        }
        pool.close();
        assertThat(NativeAccess.get(held.getFirst().address())).isEqualTo(0x0101_0101_0101_0101L);
        held.forEach(Block::release);
        pool.report((name, count) -> assertThat(count).as(name).isZero());
    }

    @Test
    void aBlockOutlivesItsArenaWhileAPlanHoldsIt() {
        Pool pool = new Pool(Long.MAX_VALUE);
        Span span;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = new UserMemory(pool, Arena::ofAuto).allocate(Datatype.LONG, 16, arena);
            span = pool.retain(memory.asSlice(8, 16));
            assertThat(pool.retain(arena.allocate(8))).isNull();
        }
        assertThat(pool.usedBytes()).isEqualTo(128);
        span.block().release();
        assertThat(pool.usedBytes()).isZero();
        pool.close();
    }

    @Test
    void unreachableMemoryIsCollectedBeforeTheLimitIsReported() {
        Pool pool = new Pool(4 << 20);
        UserMemory memory = new UserMemory(pool, Arena::ofAuto);
        for (int i = 0; i < 8; i++) {
            assertThat(memory.allocate(Datatype.BYTE, 1 << 20, Arena.ofAuto()).byteSize())
                    .isEqualTo(1 << 20);
        }
        pool.close();
    }

    @Test
    @SuppressWarnings("restricted")
    void anAllocationWaitsForACleanerThatIsBusy() {
        CountDownLatch busy = new CountDownLatch(1);
        CountDownLatch free = new CountDownLatch(1);
        MemorySegment.NULL.reinterpret(Arena.ofAuto(), _ -> {
            busy.countDown();
            Uninterruptibles.awaitUninterruptibly(free);
        });
        Pool pool = new Pool(4 << 20);
        UserMemory memory = new UserMemory(pool, Arena::ofAuto);
        FutureTask<MemorySegment> large =
                new FutureTask<>(() -> memory.allocate(Datatype.BYTE, 3 << 20, Arena.ofAuto()));
        try {
            Awaitility.await().until(() -> {
                System.gc();
                return busy.getCount() == 0;
            });
            for (int i = 0; i < 3000; i++) {
                memory.allocate(Datatype.BYTE, 1 << 10, Arena.ofAuto());
            }
            Thread caller = Thread.ofPlatform().start(large);
            Awaitility.await().until(() -> large.isDone() || caller.getState() == Thread.State.TIMED_WAITING);
        } finally {
            free.countDown();
        }
        assertThat(Futures.getUnchecked(large).byteSize()).isEqualTo(3 << 20);
        assertThat(pool.usedBytes()).isEqualTo(3 << 20);
        Reference.reachabilityFence(large);
        pool.close();
    }

    @Test
    void aSmallBlockTakesTheGapThatFitsItBest() {
        Pool pool = new Pool(Long.MAX_VALUE);
        List<Block> blocks =
                LongStream.of(1024, 128, 256, 128).mapToObj(pool::allocate).toList();
        blocks.get(0).release();
        blocks.get(2).release();
        assertThat(pool.allocate(200).address()).isEqualTo(blocks.get(2).address());
    }

    @Test
    void aSlabClosesOutsideThePoolsMonitor() {
        Pool pool = new Pool(Long.MAX_VALUE);
        Block block = pool.allocate(Pool.LARGEST_POOLED_BYTES + 1);
        List<Boolean> held = new ArrayList<>();
        block.slab().beforeClose(() -> held.add(Thread.holdsLock(pool)));
        block.release();
        assertThat(held).containsExactly(false);
    }

    @Test
    void whatIsHeldCountsAgainstTheLimitThatTheJvmKnows() {
        long limit = java.lang.management.ManagementFactory.getPlatformMXBean(
                        com.sun.management.OperatingSystemMXBean.class)
                .getTotalMemorySize();
        assertThat(SystemMemory.availableBytes(0)).isPositive();
        assertThat(SystemMemory.availableBytes(limit)).isZero();
    }
}

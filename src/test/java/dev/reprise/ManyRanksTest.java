package dev.reprise;

import static dev.reprise.api.Datatype.LONG;
import static dev.reprise.testing.LongBuffers.allocate;
import static dev.reprise.testing.LongBuffers.assertAll;
import static dev.reprise.testing.LongBuffers.assertSums;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Communicator;
import dev.reprise.api.LockMode;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.RankProgram;
import dev.reprise.api.Region;
import dev.reprise.api.Window;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ManyRanksTest {
    @ParameterizedTest
    @EnumSource(names = {"SHM", "TCP"})
    @Tag("heavy")
    @Timeout(600)
    void twoHundredAndFiftySixThreadsJoinPlanReplayUseAWindowShrinkAndClose(Link link) {
        int size = 256;
        CountDownLatch throughWithTheWindow = new CountDownLatch(size);
        AtomicInteger survivors = new AtomicInteger();
        Job job = Job.of(size).over(link).with("heartbeat.timeout", "5m");
        job.run(world -> {
            assertSums(world);
            MemorySegment own = allocate(world, -1);
            int next = (world.rank() + 1) % size;
            try (Window window = world.icreateWindow().await()) {
                Region target = window.iexchange(window.attach(own)).await().get(next);
                window.lock(next, LockMode.EXCLUSIVE);
                window.put(MemorySegment.ofArray(new long[] {next}), target, 0);
                window.unlock(next);
            }
            assertAll(own, world.rank());
            Map<String, Long> counters = world.counters();
            assertThat(counters.getOrDefault("tcp.connections", 0L) + counters.get("memory.ring.bytes") / (96 << 10))
                    .as("peers in use")
                    .isBetween(8L, 32L);
            throughWithTheWindow.countDown();
            throughWithTheWindow.await();
            if (world.rank() != 100) {
                Communicator rest = world.ishrink().await();
                assertThat(rest.size()).isEqualTo(size - 1);
                assertSums(rest);
                survivors.incrementAndGet();
            }
        });
        assertThat(survivors).hasValue(size - 1);
    }

    @Test
    void ringsCountAgainstTheMemoryLimit() {
        RankProgram rankZeroWritesToAll = world -> {
            for (int peer = 1; world.rank() == 0 && peer < world.size(); peer++) {
                world.send(MemorySegment.NULL, LONG, peer, 0);
            }
            if (world.rank() > 0) {
                world.receive(MemorySegment.NULL, LONG, 0, 0);
            }
            world.barrier();
        };
        Job.of(72).with("memory.limit", "1M").run(rankZeroWritesToAll);
        assertThatThrownBy(() -> Job.of(72).with("memory.limit", "256K").run(rankZeroWritesToAll))
                .isInstanceOf(PeerFailedException.class)
                .hasMessageContaining("REPRISE_MEMORY_LIMIT");
    }
}

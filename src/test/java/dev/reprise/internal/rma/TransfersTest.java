package dev.reprise.internal.rma;

import static dev.reprise.api.Datatype.LONG;
import static dev.reprise.api.LockMode.SHARED;
import static dev.reprise.internal.rma.Scene.awaitLatch;
import static dev.reprise.internal.rma.Scene.eventually;
import static dev.reprise.internal.rma.Scene.longs;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Delivery;
import dev.reprise.api.Notify;
import dev.reprise.api.Region;
import dev.reprise.api.Request;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.ChaosNetwork;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TransfersTest {
    /** Many frames, and no multiple of any piece. */
    private static final int LARGE = 70_001;

    @ParameterizedTest
    @MethodSource(Scene.EVERY_WAY)
    void everyKindOfBufferTravelsBothWaysWithEveryLimitAtOne(Link link, BufferKind kind) {
        Job job = Job.of(3).over(link).with("bounce.buffers", "1").with("dials", "1");
        job.with("transfers.per.peer", "1").with("transfers.total", "1");
        Scene.play(job, kind, 3L * LARGE, s -> {
            try (BufferKind.Source buffers = new BufferKind.Source(s.world())) {
                s.window().lockAll();
                for (BufferKind local : BufferKind.values()) {
                    for (int longs : new int[] {1, LARGE}) {
                        long[] values = new SplittableRandom(s.rank() + 31L * local.ordinal())
                                .longs(longs)
                                .toArray();
                        MemorySegment source =
                                buffers.create(local, LONG, longs).copyFrom(longs(values));
                        s.regions().forEach(region -> s.window().put(source, region, 8L * LARGE * s.rank()));
                        s.window().flushLocalAll();
                        source.fill((byte) -1);
                        s.window().flushAll();

                        List<MemorySegment> copies = new ArrayList<>();
                        for (Region region : s.regions()) {
                            copies.add(buffers.create(local, LONG, longs));
                            s.window().get(copies.getLast(), region, 8L * LARGE * s.rank());
                        }
                        s.window().flushLocalAll();
                        assertThat(copies)
                                .map(copy -> copy.mismatch(longs(values)))
                                .containsOnly(-1L);
                    }
                }
                s.window().unlockAll();
            }
            eventually(() -> s.count("in.flight") == 0);
        });
    }

    @ParameterizedTest
    @MethodSource(Scene.EVERY_WAY)
    void eachSignalVouchesForItsOwnData(Link link, BufferKind kind) {
        int[] sizes =
                IntStream.range(0, 100).map(i -> i % 25 == 0 ? LARGE : i % 7).toArray();
        Scene.play(Job.of(2).over(link), kind, IntStream.of(sizes).sum(), s -> {
            long at = 0;
            s.window().lockAll();
            for (int i = 0; i < sizes.length; at += 8L * sizes[i++]) {
                MemorySegment data =
                        Scene.create(s.world(), i % 2 == 0 ? BufferKind.ALLOCATED : BufferKind.HEAP, sizes[i]);
                data.fill((byte) (i + 1));
                if (s.rank() == 0) {
                    s.window().putSignal(data, s.of(1), at);
                } else {
                    s.window().awaitSignal(0);
                    assertThat(s.memory().asSlice(at, data.byteSize()).mismatch(data))
                            .as("put %d", i)
                            .isEqualTo(-1);
                }
            }
            assertThat(s.window().testSignal(1 - s.rank())).isFalse();
            s.window().unlockAll();
            s.world().barrier();
        });
    }

    @ParameterizedTest
    @CsvSource({"ALLOCATED, ALLOCATED", "HEAP, ALLOCATED", "ALLOCATED, HEAP"})
    void aHugeSignallingPutReturnsUncopiedWhileDeliveryIsHeldBack(BufferKind from, BufferKind to) {
        long longs = (64 << 20) / Long.BYTES;
        ChaosNetwork network = new ChaosNetwork(5);
        CountDownLatch returned = new CountDownLatch(1);
        Job.of(2).through(network::open).run(world -> {
            Scene s = Scene.set(world, to, world.rank() == 1 ? longs : 0);
            if (s.rank() == 0) {
                MemorySegment source = Scene.create(world, from, longs).fill((byte) 1);
                s.window().lock(1, SHARED);
                network.hold(ChaosNetwork.Stage.QUEUED);
                s.window().putSignal(source, s.of(1), 0);
                // No user may do this. It shows that the source is borrowed.
                source.setAtIndex(JAVA_LONG, longs - 1, 42);
                assertThat(s.window().iflushLocal(1).test()).isFalse();
                returned.countDown();
                s.window().unlock(1);
            } else {
                awaitLatch(returned);
                assertThat(s.window().testSignal(0)).isFalse();
                network.release();
                s.window().awaitSignal(0);
                MemorySegment ones = BufferKind.array(LONG, longs).fill((byte) 1);
                assertThat(s.memory().mismatch(ones)).isEqualTo(8 * (longs - 1));
                assertThat(s.memory().getAtIndex(JAVA_LONG, longs - 1)).isEqualTo(42);
            }
            s.window().close();
        });
        assertThat(network.violations()).isEmpty();
    }

    @ParameterizedTest
    @MethodSource(Scene.EVERY_WAY)
    void aSignallingPutArrivesWhileItsOriginMakesNoCall(Link link, BufferKind kind) {
        CountDownLatch seen = new CountDownLatch(1);
        Scene.play(Job.of(2).over(link), kind, LARGE, s -> {
            MemorySegment data = BufferKind.array(LONG, LARGE).fill((byte) 3);
            if (s.rank() == 0) {
                s.window().lock(1, SHARED);
                s.window().putSignal(data, s.of(1), 0);
                awaitLatch(seen);
                s.window().unlock(1);
            } else {
                eventually(() -> s.window().testSignal(0));
                assertThat(s.memory().mismatch(data)).isEqualTo(-1);
                seen.countDown();
            }
        });
    }

    @Test
    void aPutReportsJustTheCompletionsAskedFor() {
        ChaosNetwork network = new ChaosNetwork(2);
        Scene.play(Job.of(2).through(network::open), BufferKind.ALLOCATED, 2, s -> {
            if (s.rank() == 0) {
                s.window().lock(1, SHARED);
                network.hold(ChaosNetwork.Stage.IN_FLIGHT);
                long[] value = {5};
                Delivery put = s.window().iput(longs(value), s.of(1), 0, Notify.SOURCE, Notify.OPERATION);
                put.source().await();
                value[0] = -1;
                assertThat(put.operation().test()).isFalse();
                network.release();
                put.operation().await();
                s.world().barrier();
                s.world().barrier();
                Delivery signalled = s.window().iput(longs(6), s.of(1), 8, Notify.REMOTE);
                assertThatIllegalStateException().isThrownBy(signalled::source).withMessageContaining("SOURCE");
                s.window().unlock(1);
            } else {
                s.world().barrier();
                assertThat(s.contents()).containsExactly(5, 0);
                assertThat(s.window().testSignal(0)).isFalse();
                s.world().barrier();
                s.window().awaitSignal(0);
                assertThat(s.contents()).containsExactly(5, 6);
            }
        });
    }

    @Test
    void onlyItsOwnerWaitsForAConfinedBuffer() {
        Scene.play(Job.of(2).over(Link.CHAOS), BufferKind.ALLOCATED, 100L * LARGE, s -> {
            if (s.rank() == 0) {
                try (Arena arena = Arena.ofConfined()) {
                    s.window().lock(1, SHARED);
                    s.window().get(arena.allocate(JAVA_LONG, LARGE), s.of(1), 0);
                    Request<Void> flush = s.window().iflush(1);
                    assertThatIllegalStateException().isThrownBy(flush::toCompletableFuture);
                    assertThatThrownBy(CompletableFuture.runAsync(flush::await)::join)
                            .cause()
                            .isInstanceOf(IllegalStateException.class)
                            .hasMessageContaining("confined");
                    flush.await();
                    s.window().unlock(1);
                }
            }
        });
    }
}

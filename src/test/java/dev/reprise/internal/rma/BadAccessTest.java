package dev.reprise.internal.rma;

import static dev.reprise.api.Datatype.BYTE;
import static dev.reprise.api.Datatype.DOUBLE;
import static dev.reprise.api.Datatype.LONG;
import static dev.reprise.api.LockMode.SHARED;
import static dev.reprise.internal.rma.Scene.longs;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Op;
import dev.reprise.api.Region;
import dev.reprise.api.RepriseException;
import dev.reprise.api.Window;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class BadAccessTest {
    @ParameterizedTest
    @MethodSource(Scene.EVERY_WAY)
    void aBadAccessIsRefusedAtItsOriginAndTheWindowGoesOn(Link link, BufferKind kind) {
        Scene.play(Job.of(2).over(link), kind, 2, s -> {
            Window window = s.window();
            Region peer = s.of(1 - s.rank());
            Scene other = Scene.set(s.world(), kind, 2);
            Op own = Op.of("mine", 1, true, (_, _, _) -> {});
            MemorySegment one = longs(1);
            byte[] damaged = peer.toBytes();
            damaged[20] ^= 1;
            window.lockAll();

            refuses(() -> window.put(one, peer, 9), "8 bytes at offset 9 are out of the bounds");
            refuses(() -> window.get(one, peer, -1), "out of the bounds");
            refuses(() -> window.putSignal(one, peer, Long.MAX_VALUE), "out of the bounds");
            refuses(() -> window.put(one, other.of(1 - s.rank()), 0), "another window");
            refuses(() -> window.region(other.of(0).toBytes()), "another window");
            refuses(() -> window.region(damaged), "were changed");
            refuses(() -> window.region(new byte[0]), "not from Region.toBytes");
            refuses(() -> window.fetchAndOp(1, peer, 4, LONG, Op.SUM), "misaligned");
            refuses(() -> window.compareAndSwap(0, 1, peer, 1, LONG), "misaligned");
            refuses(() -> window.accumulate(one.asSlice(0, 4), peer, 0, LONG, Op.SUM), "whole number");
            refuses(() -> window.accumulate(one, peer, 0, LONG, own), "only built-in");
            refuses(() -> window.accumulate(one, peer, 0, LONG, Op.AVERAGE), "no AVERAGE");
            refuses(() -> window.accumulate(one, peer, 0, DOUBLE, Op.XOR), "bitwise");
            refuses(() -> window.accumulate(one, peer, 0, DOUBLE, Op.SUM), "contradicts");
            refuses(() -> window.fetchAndOp(1, peer, 0, DOUBLE, Op.SUM), "not an integer type");
            refuses(() -> window.fetchAndOp(300, peer, 0, BYTE, Op.SUM), "300 does not fit");
            refuses(() -> window.getAccumulate(one, longs(0, 0), peer, 0, LONG, Op.SUM), "and the result 16");
            refuses(() -> window.getAccumulate(one, one, peer, 0, LONG, Op.SUM), "overlaps the result");
            refuses(() -> window.get(one.asReadOnly(), peer, 0), "read-only");
            refuses(() -> window.put(s.memory().asSlice(0, 8), s.of(s.rank()), 4), "overlaps");
            refuses(() -> window.detach(peer), "not this rank's");
            refuses(() -> window.iexchange(peer), "not this rank's");
            refuses(() -> window.attach(one.asReadOnly()), "read-only");
            refuses(() -> window.flush(2), "rank 2 is not in 0..1");
            refuses(() -> window.post(0, 0), "named twice");
            MemorySegment gone;
            try (Arena arena = Arena.ofConfined()) {
                gone = arena.allocate(8);
                refuses(() -> window.attach(gone), "confined");
            }
            assertThatIllegalStateException()
                    .isThrownBy(() -> window.put(gone, peer, 0))
                    .withMessageContaining("closed");

            window.put(longs(7), peer, 8);
            window.unlockAll();
            other.window().close();
            assertThat(s.contents()[0]).isZero();
            s.world().barrier();
            assertThat(s.contents()).containsExactly(0, 7);
        });
    }

    @ParameterizedTest
    @MethodSource(Scene.EVERY_WAY)
    void aDetachedRegionIsRefusedWhetherOrNotItWasUsedBefore(Link link, BufferKind kind) {
        Scene.play(Job.of(3).over(link), kind, 1, s -> {
            Window window = s.window();
            byte[] description = s.of(0).toBytes();
            window.lockAll();
            if (s.rank() == 1) {
                window.put(longs(1), s.of(0), 0);
                window.flush(0);
            }
            s.world().barrier();
            if (s.rank() == 0) {
                window.detach(s.of(0));
                window.attach(s.memory());
            }
            s.world().barrier();
            for (Region stale : List.of(s.of(0), window.region(description))) {
                assertThatIllegalStateException()
                        .isThrownBy(() -> window.put(longs(2), stale, 0))
                        .withMessage("region 1 of rank 0 has been detached");
            }
            window.unlockAll();
            s.world().barrier();
            assertThat(s.contents()).containsExactly(s.rank() == 0 ? 1 : 0);
        });
    }

    @ParameterizedTest
    @MethodSource(Scene.EVERY_WAY)
    void putsThatRaceWithADetachNeverLandAfterIt(Link link, BufferKind kind) {
        Scene.play(Job.of(2).over(link), kind, 8192, s -> {
            if (s.rank() == 0) {
                s.window().awaitSignal(1);
                s.window().detach(s.of(0));
                s.memory().fill((byte) 0);
            } else {
                MemorySegment data = BufferKind.array(LONG, 8192).fill((byte) 1);
                s.window().lock(0, SHARED);
                assertThatIllegalStateException()
                        .isThrownBy(() -> {
                            for (int i = 1; ; i++) {
                                s.window().putSignal(data, s.of(0), 0);
                                if (i % 8 == 0) {
                                    s.window().flushLocal(0);
                                }
                            }
                        })
                        .withMessageContaining("detached");
                s.window().unlock(0);
            }
            s.world().barrier();
            assertThat(s.memory().mismatch(BufferKind.array(LONG, 8192))).isEqualTo(-1);
        });
    }

    @Test
    void windowsOfSiblingCommunicatorsDoNotTakeEachOthersRegions() {
        byte[][] descriptions = new byte[2][];
        Job.of(2).run(world -> {
            Scene s = Scene.set(world.isplit(world.rank(), 0).await(), BufferKind.ALLOCATED, 1);
            descriptions[world.rank()] = s.of(0).toBytes();
            world.barrier();
            refuses(() -> s.window().region(descriptions[1 - world.rank()]), "another window");
        });
    }

    @ParameterizedTest
    @MethodSource(Scene.EVERY_LINK)
    void closingTheArenaOfAnAttachedRegionIsAnExceptionAtTheOrigin(Link link) {
        Job.of(2).over(link).run(world -> {
            Window window = world.icreateWindow().await();
            List<Region> regions;
            try (Arena arena = Arena.ofShared()) {
                regions = window.iexchange(window.attach(arena.allocate(JAVA_LONG)))
                        .await();
            }
            world.barrier();
            if (world.rank() == 1) {
                window.lock(0, SHARED);
                window.put(longs(1), regions.getFirst(), 0);
                assertThatThrownBy(() -> window.flush(0))
                        .isInstanceOf(RepriseException.class)
                        .hasMessageContaining("the arena of region 1 of rank 0 was closed while it was attached");
            }
            world.barrier();
        });
    }

    private static void refuses(Runnable call, String cause) {
        assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(cause);
    }
}

package dev.reprise.internal.rma;

import static dev.reprise.api.Datatype.BYTE;
import static dev.reprise.api.Datatype.DOUBLE;
import static dev.reprise.api.Datatype.FLOAT16;
import static dev.reprise.api.Datatype.INT;
import static dev.reprise.api.Datatype.LONG;
import static dev.reprise.internal.rma.Scene.longs;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.reprise.api.Op;
import dev.reprise.api.Region;
import dev.reprise.api.View;
import dev.reprise.api.Window;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Accesses whose buffers and regions have types: what is refused, and what the put of a view keeps. */
@Timeout(120)
class TypedAccessTest {
    private static void refuses(ThrowingCallable call, String words) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(words);
    }

    @ParameterizedTest
    @MethodSource(Scene.EVERY_WAY)
    void aWrongTypeOrOffsetIsRefusedAtEitherEnd(Link link, BufferKind kind) {
        Scene.play(Job.of(2).over(link), kind, 4, s -> {
            Window window = s.window();
            Region peer = s.of(1 - s.rank());
            MemorySegment bytes = MemorySegment.ofArray(new byte[8]).fill((byte) 1);
            window.lockAll();
            for (MemorySegment buffer : new MemorySegment[] {longs(1), bytes}) {
                refuses(() -> window.put(buffer, peer, 1), "misaligned");
                refuses(() -> window.get(buffer, peer, 4), "misaligned");
                refuses(() -> window.putSignal(buffer.asSlice(0, 4), peer, 0), "whole number of LONG");
                refuses(() -> window.put(View.of(buffer, LONG), peer, 1), "misaligned");
            }
            for (MemorySegment doubles :
                    new MemorySegment[] {s.world().allocate(DOUBLE, 1).fill((byte) 1), BufferKind.array(DOUBLE, 1)}) {
                String origin = "which contradicts the datatype LONG";
                refuses(() -> window.put(doubles, peer, 0), origin);
                refuses(() -> window.iput(doubles, peer, 0), origin);
                refuses(() -> window.get(doubles, peer, 0), origin);
                refuses(() -> window.put(View.of(doubles, LONG), peer, 0), origin);
                refuses(() -> window.get(View.of(doubles, LONG), peer, 0), origin);
                refuses(() -> window.accumulate(doubles, peer, 0, LONG, Op.SUM), origin);
                refuses(() -> window.getAccumulate(longs(1), doubles, peer, 0, LONG, Op.SUM), origin);
                refuses(() -> window.attach(doubles, LONG), origin);
                String target = "holds LONG, which contradicts the datatype DOUBLE";
                refuses(() -> window.put(View.of(doubles, DOUBLE), peer, 0), target);
                refuses(() -> window.get(View.of(doubles, DOUBLE), peer, 0), target);
                refuses(() -> window.accumulate(doubles, peer, 0, DOUBLE, Op.SUM), target);
            }
            refuses(() -> window.fetchAndOp(1, peer, 0, INT, Op.SUM), "holds LONG");
            refuses(() -> window.compareAndSwap(0, 1, peer, 0, INT), "holds LONG");
            refuses(() -> window.put(longs(1, 1).asSlice(1, 8), peer, 0), "begins at byte 1");
            refuses(() -> window.attach(s.world().allocate(LONG, 2).asSlice(2)), "begins at byte 2");

            window.put(bytes, peer, 24);
            window.unlockAll();
            s.world().barrier();
            assertThat(s.contents()).containsExactly(0, 0, 0, 0x0101010101010101L);
        });
    }

    @Test
    void aRegionHoldsWhatItIsAttachedAs() {
        Job.of(1).run(world -> {
            try (Arena arena = Arena.ofShared();
                    Window window = world.icreateWindow().await()) {
                MemorySegment doubles = world.allocate(DOUBLE, 2);
                MemorySegment halves = world.allocate(FLOAT16, 1).fill((byte) 1);
                MemorySegment shorts = MemorySegment.ofArray(new short[1]);
                Region untyped = window.attach(doubles, BYTE);
                Region foreign = window.attach(arena.allocate(16, 8), DOUBLE);
                window.lockAll();
                refuses(() -> window.put(longs(7), foreign, 0), "contradicts the datatype DOUBLE");
                window.put(longs(7), untyped, 3);
                window.put(halves, window.attach(shorts), 0);
                window.unlockAll();
                assertThat(doubles.get(JAVA_LONG_UNALIGNED, 3)).isEqualTo(7);
                assertThat(shorts.get(JAVA_SHORT, 0)).isEqualTo((short) 0x0101);
            }
        });
    }

    @ParameterizedTest
    @MethodSource(Scene.EVERY_WAY)
    void aViewIsCopiedInItsPutAndTheCopyIsFreedAtTheFlush(Link link, BufferKind kind) {
        int most = 40_000;
        Scene.play(Job.of(2).over(link), kind, most, s -> {
            long[] pairs = new long[2 * most];
            View firsts = View.of(MemorySegment.ofArray(pairs), LONG, most, 2).slice(1, 0, 1);
            for (int count : new int[] {3, most}) {
                s.window().lockAll();
                long before = 0;
                for (int put = 0; put <= 100; put++) {
                    // The first put sets up what the transport keeps.
                    before = put == 1 ? nativeBytes(s) : before;
                    Arrays.setAll(pairs, i -> i);
                    s.window().put(firsts.slice(0, 0, count), s.of(1 - s.rank()), 0);
                    Arrays.fill(pairs, -1);
                    s.window().flushAll();
                }
                assertThat(nativeBytes(s) - before).isLessThan(10L * most * Long.BYTES);
                s.window().unlockAll();
                s.world().barrier();
                assertThat(s.memory().asSlice(0, 8L * count).toArray(JAVA_LONG))
                        .isEqualTo(LongStream.range(0, count).map(i -> 2 * i).toArray());
                s.world().barrier();
            }
        });
    }

    @Test
    void aViewMayOverlapTheBytesThatItIsPutTo() {
        Scene.play(Job.of(1), BufferKind.ALLOCATED, 4, s -> {
            s.memory().copyFrom(longs(1, 2, 3, 4));
            s.window().lockAll();
            s.window().put(View.indexed(s.memory(), LONG, 3, 2, 1, 0), s.of(0), 0);
            s.window().unlockAll();
            assertThat(s.contents()).containsExactly(4, 3, 2, 1);
        });
    }

    /** The pool's, and what waits for the collector. */
    private static long nativeBytes(Scene s) {
        return s.world().counters().get("memory.used.bytes")
                + ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                        .mapToLong(BufferPoolMXBean::getMemoryUsed)
                        .sum();
    }
}

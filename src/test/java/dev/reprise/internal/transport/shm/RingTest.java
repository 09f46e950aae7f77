package dev.reprise.internal.transport.shm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.MessageHandler;
import dev.reprise.internal.transport.Route;
import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RingTest {
    private static final int CAPACITY = 64 << 10;

    /** Every word of a frame is the header that a record would have there one lap later. */
    @Test
    void framesArriveWholeAndInOrderAlthoughTheirDataLooksLikeHeaders() {
        try (Arena arena = Arena.ofConfined()) {
            Ring ring = new Ring(
                    arena.allocate(Ring.bytes(CAPACITY), NativeAccess.LINE_PAIR).address(), CAPACITY);
            Queue<byte[]> expected = new ArrayDeque<>();
            long[] lap = {0};
            Doorbell unarmed = new Doorbell(
                    arena.allocate(NativeAccess.LINE_PAIR, Long.BYTES).address());
            RingWriter writer = new RingWriter(ring, unarmed);
            RingReader reader = new RingReader(ring, unarmed, 0, new MessageHandler() {
                @Override
                public void onMessage(int peer, long address, int length) {
                    assertThat(Route.read(address, length)).isEqualTo(expected.remove());
                }

                @Override
                public void onLost(int peer, boolean established, String why) {
                    throw new AssertionError(why);
                }
            });
            Random random = new Random(9);
            long previous = 0;
            for (int i = 0; i < 20_000; i++) {
                int length = random.nextInt(1 << random.nextInt(15));
                long frame = writer.claim(length);
                for (; frame == 0; frame = writer.claim(length)) {
                    assertThat(reader.poll()).isPositive();
                }
                lap[0] += frame < previous ? 1 : 0;
                previous = frame;
                for (long at = frame; at + Long.BYTES <= frame + length; at += Long.BYTES) {
                    NativeAccess.set(at, Ring.header((lap[0] + 1) * CAPACITY + at - ring.recordAt(0), 1));
                }
                expected.add(Route.read(frame, length));
                writer.commit();
                while (random.nextInt(4) > 0) {
                    reader.poll();
                }
            }
            while (reader.poll() > 0) {
                Thread.onSpinWait();
            }
            assertThat(expected).isEmpty();
            assertThat(lap[0]).isGreaterThan(100);
        }
    }
}

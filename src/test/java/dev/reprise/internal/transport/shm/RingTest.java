package dev.reprise.internal.transport.shm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.MessageHandler;
import dev.reprise.internal.transport.Route;
import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RingTest {
    private static final int CAPACITY = 64 << 10;

    @AutoClose
    private final Arena arena = Arena.ofConfined();

    private final Ring up = ring();
    private final Ring down = ring();
    private final Queue<byte[]> sentUp = new ArrayDeque<>();
    private final Queue<byte[]> sentDown = new ArrayDeque<>();
    private final End lower = new End(up, sentUp, down, sentDown, true);
    private final End upper = new End(down, sentDown, up, sentUp, false);
    private final Random random = new Random(9);

    /** Every word of a frame is the header that a record would have there one lap later. */
    @Test
    void framesArriveWholeAndInOrderAlthoughTheirDataLooksLikeHeaders() {
        for (int i = 0; i < SharedSlots.EACH; i++) {
            lower.send(1);
        }
        long lap = 0;
        long previous = 0;
        for (int i = 0; i < 20_000; i++) {
            int length = random.nextInt(1 << random.nextInt(15));
            long frame = lower.writer.claim(length);
            for (; frame == 0; frame = lower.writer.claim(length)) {
                assertThat(upper.reader.poll()).isPositive();
            }
            lap += frame < previous ? 1 : 0;
            previous = frame;
            for (long at = frame; at + Long.BYTES <= frame + length; at += Long.BYTES) {
                NativeAccess.set(at, Ring.header((lap + 1) * CAPACITY + at - up.recordAt(0), 1));
            }
            sentUp.add(Route.read(frame, length));
            lower.writer.commit();
            while (random.nextInt(4) > 0) {
                upper.reader.poll();
            }
        }
        upper.drain();
        assertThat(sentUp).isEmpty();
        assertThat(lap).isGreaterThan(100);
    }

    @Test
    void framesKeepTheirOrderWhetherTheyGoBySlotOrByRing() {
        int[] bySlotAndByRing = new int[2];
        for (int i = 0; i < 100_000; i++) {
            End end = random.nextBoolean() ? lower : upper;
            if (random.nextInt(5) < 2) {
                long frame = end.send(random.nextInt(1 << random.nextInt(15)));
                bySlotAndByRing[isInRing(frame) ? 1 : 0] += frame == 0 ? 0 : 1;
            } else {
                end.reader.poll();
            }
        }
        lower.drain();
        upper.drain();
        assertThat(sentUp).isEmpty();
        assertThat(sentDown).isEmpty();
        assertThat(Math.min(bySlotAndByRing[0], bySlotAndByRing[1])).isGreaterThan(5_000);
    }

    @Test
    void ranksThatExchangeFramesWriteWhereTheyHaveRead() {
        int largest = lower.writer.frameLimit();
        for (int i = 0; i < 20; i++) {
            for (End end : List.of(lower, upper)) {
                long frame = end.send(largest);
                assertThat(isInRing(frame)).isFalse();
                if (i >= SharedSlots.EACH) {
                    assertThat(frame).isEqualTo(end.readAt.get(i - SharedSlots.EACH));
                }
            }
            lower.drain();
            upper.drain();
        }
    }

    @Test
    void aWriterFavoursAnAnswerOnlyWhileItHoldsNoSlot() {
        for (int i = 0; i < SharedSlots.EACH; i++) {
            assertThat(lower.writer.favoursAnswer()).isFalse();
            lower.send(8);
        }
        upper.send(8);
        assertThat(lower.writer.favoursAnswer()).isTrue();
        lower.drain();
        assertThat(lower.writer.favoursAnswer()).isFalse();
    }

    private Ring ring() {
        return new Ring(
                arena.allocate(Ring.bytes(CAPACITY), NativeAccess.LINE_PAIR).address(), CAPACITY);
    }

    private boolean isInRing(long frame) {
        return List.of(up, down).stream().anyMatch(ring -> frame > ring.address() && frame < ring.slot(0));
    }

    private final class End implements MessageHandler {
        final RingWriter writer;
        final RingReader reader;
        final List<Long> readAt = new ArrayList<>();
        private final Queue<byte[]> sent;
        private final Queue<byte[]> expected;

        End(Ring outgoing, Queue<byte[]> sent, Ring incoming, Queue<byte[]> expected, boolean lowerRank) {
            this.sent = sent;
            this.expected = expected;
            Doorbell unarmed = new Doorbell(
                    arena.allocate(NativeAccess.LINE_PAIR, Long.BYTES).address());
            SharedSlots slots = new SharedSlots(outgoing, incoming, lowerRank);
            writer = new RingWriter(outgoing, slots, unarmed);
            reader = new RingReader(incoming, slots, unarmed, 0, this);
        }

        /** Returns where the frame went, or 0 if there was no room. */
        long send(int length) {
            long frame = writer.claim(length);
            if (frame != 0) {
                for (long at = frame; at + Long.BYTES <= frame + length; at += Long.BYTES) {
                    NativeAccess.set(at, random.nextLong());
                }
                sent.add(Route.read(frame, length));
                writer.commit();
            }
            return frame;
        }

        void drain() {
            while (reader.poll() > 0) {
                Thread.onSpinWait();
            }
        }

        @Override
        public void onMessage(int peer, long address, int length) {
            readAt.add(address);
            assertThat(Route.read(address, length)).isEqualTo(expected.remove());
        }

        @Override
        public void onLost(int peer, boolean established, String why) {
            throw new AssertionError(why);
        }
    }
}

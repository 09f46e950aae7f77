package dev.reprise.internal.transport.shm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.MessageHandler;
import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RingTest {
    @Test
    void messagesOfAnyLengthArriveWholeAndInOrder() {
        try (Arena arena = Arena.ofConfined()) {
            Ring ring =
                    new Ring(arena.allocate(Ring.BYTES, NativeAccess.LINE_PAIR).address());
            Queue<byte[]> expected = new ArrayDeque<>();
            RingWriter writer = new RingWriter(ring);
            RingReader reader = new RingReader(ring, 0, new MessageHandler() {
                @Override
                public void onControl(int peer, byte[] message) {
                    assertThat(message).isEqualTo(expected.remove());
                }

                @Override
                public void onActiveMessage(int peer, byte[] message) {
                    throw new AssertionError("none was sent");
                }

                @Override
                public void onLost(int peer, boolean established, String why) {
                    throw new AssertionError(why);
                }
            });
            Random random = new Random(9);
            for (int i = 0; i < 2000; i++) {
                byte[] message = new byte[random.nextInt(1 << random.nextInt(19))];
                random.nextBytes(message);
                expected.add(message);
                writer.send(Ring.CONTROL, message);
                if (random.nextInt(4) == 0) {
                    reader.poll();
                    writer.flush();
                }
            }
            while (reader.poll() + writer.flush() > 0) {
                Thread.onSpinWait();
            }
            assertThat(expected).isEmpty();
        }
    }
}

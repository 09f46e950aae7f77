package dev.reprise.internal.transport.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ChannelIoTest implements ByteChannel {
    private MemorySegment given;

    @Test
    void theChannelGetsJustTheBytesThatWereNamedOnEitherSideOfEachGibibyte() throws IOException {
        ChannelIo io = new ChannelIo(this);
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < 1000; i++) {
            long address = (random.nextLong(1, 40) << 30) + random.nextInt(-3, 3);
            int bytes = random.nextBoolean() ? Frames.FRAGMENT_BYTES : random.nextInt(1, 100);

            assertThat(random.nextBoolean() ? io.read(address, bytes) : io.write(address, bytes))
                    .isEqualTo(bytes);
            assertThat(given.address()).isEqualTo(address);
        }
    }

    @Override
    public int read(ByteBuffer into) {
        return write(into);
    }

    @Override
    public int write(ByteBuffer from) {
        given = MemorySegment.ofBuffer(from);
        return from.remaining();
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public void close() {}
}

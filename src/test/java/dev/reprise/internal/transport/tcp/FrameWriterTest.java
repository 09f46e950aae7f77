package dev.reprise.internal.transport.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.internal.memory.NativeBuffer;
import dev.reprise.internal.net.Duplex;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class FrameWriterTest {

    private static final int LARGE = 100_000;

    @Test
    void aLentPayloadFollowsOneWriteThatEndsInItsLead() {
        List<Integer> writes = new ArrayList<>();
        FrameWriter writer = new FrameWriter();
        Duplex channel = new Duplex() {
            @Override
            public SocketChannel socket() {
                throw new AssertionError();
            }

            @Override
            public int read(ByteBuffer into) {
                throw new AssertionError();
            }

            @Override
            public int write(ByteBuffer from) {
                writes.add(from.remaining());
                from.position(from.limit());
                return writes.getLast();
            }
        };
        writer.attach(channel, new ChannelIo(channel));
        NativeBuffer memory = new NativeBuffer(LARGE);
        TcpRegion source = new TcpRegion(1, memory.address(), LARGE, _ -> {});
        RemoteRegion target = new RemoteRegion(2);

        writer.reply(0, source, 0, LARGE);
        writer.write();
        writer.put(0, source, 0, target, 0, LARGE, null, 0, 0);
        writer.write();
        writer.signal(0, target, 0, 1);
        writer.put(0, source, 0, target, 0, LARGE, target, 0, 2);
        writer.write();

        int lead = Frames.LEAD_BYTES;
        int rest = LARGE - lead;
        assertThat(writes).containsExactly(8 + lead, rest, 24 + lead, rest, 80 + lead, rest);
        Reference.reachabilityFence(memory);
    }
}

package dev.reprise.internal.transport.tcp;

import dev.reprise.internal.net.Duplex;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/** A channel that keeps what a {@link FrameWriter} writes after the greeting. */
final class MemoryChannel implements Duplex {
    final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    final List<Integer> writes = new ArrayList<>();
    private final long peersPosition;
    private boolean greeted;

    /** Attaches itself, as the way to a peer that has read so many bytes. */
    MemoryChannel(FrameWriter writer, long peersPosition) {
        this.peersPosition = peersPosition;
        writer.detach();
        writer.attach(this, new ChannelIo(this), 0);
    }

    @Override
    public SocketChannel socket() {
        throw new UnsupportedOperationException();
    }

    @Override
    public int read(ByteBuffer into) {
        into.putLong(peersPosition);
        return Long.BYTES;
    }

    @Override
    public int write(ByteBuffer from) throws IOException {
        int count = from.remaining();
        if (greeted) {
            writes.add(count);
            Channels.newChannel(bytes).write(from);
        }
        greeted = true;
        from.position(from.limit());
        return count;
    }
}

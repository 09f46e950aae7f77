package dev.reprise.internal.transport.tcp;

import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.memory.NativeAccess;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.util.Arrays;

/**
 * Moves bytes between a channel and native memory. No call blocks, and each returns how many it moved. One thread may
 * read while another writes.
 */
final class ChannelIo {
    private final ByteChannel channel;
    private final Views incoming = new Views();
    private final Views outgoing = new Views();

    ChannelIo(ByteChannel channel) {
        this.channel = channel;
    }

    /** Returns -1 at the end of the stream. */
    int read(long address, int bytes) throws IOException {
        return channel.read(incoming.of(address, bytes));
    }

    @Boundary
    int write(long address, int bytes) throws IOException {
        return channel.write(outgoing.of(address, bytes));
    }

    /** A buffer spans less than 2 GiB, so one begins at each GiB in use, and overlaps the next by a fragment. */
    private static final class Views {
        private static final long STRIDE = 1L << 30;

        private long[] bases = {};
        private ByteBuffer[] views = {};

        /** A buffer whose remaining bytes are these. It is good until the next call. */
        ByteBuffer of(long address, int bytes) {
            long base = address & -STRIDE;
            int index = Arrays.binarySearch(bases, base);
            if (index < 0) {
                index = ~index;
                insert(index, base);
            }
            int position = (int) (address - base);
            return views[index].limit(position + bytes).position(position);
        }

        private void insert(int index, long base) {
            int later = bases.length - index;
            bases = Arrays.copyOf(bases, bases.length + 1);
            views = Arrays.copyOf(views, bases.length);
            System.arraycopy(bases, index, bases, index + 1, later);
            System.arraycopy(views, index, views, index + 1, later);
            bases[index] = base;
            views[index] = NativeAccess.ALL
                    .asSlice(base, Math.min(NativeAccess.ALL.byteSize() - base, STRIDE + Frames.FRAGMENT_BYTES))
                    .asByteBuffer();
        }
    }
}

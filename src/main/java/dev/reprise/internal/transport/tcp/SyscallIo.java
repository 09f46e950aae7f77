package dev.reprise.internal.transport.tcp;

import dev.reprise.internal.memory.Libc;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.NativeBuffer;
import dev.reprise.internal.net.SocketDescriptor;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/**
 * Calls Linux on a socket's descriptor, which spares a channel's locks and can send a slab's pages with no copy. It
 * must not be used once the channel is closed, since the descriptor may then be another's.
 */
final class SyscallIo implements DirectIo {
    /** Below this a copy takes less time than a signal of its own, even within a host. */
    static final long LEAST_ZERO_COPY_BYTES = 256 << 10;

    /** A smaller source is likely to be in the cache, from where a copy is quicker. */
    static final long LEAST_ZERO_COPY_REGION_BYTES = 16 << 20;

    /** Keeps the signal's round trip within a fiftieth of the transfer's time at 10 Gbit/s. */
    private static final long ZERO_COPY_BYTES_PER_MICROSECOND = 64 << 10;

    private static final MemorySegment RECV = Libc.function("recv");
    private static final MemorySegment SEND = Libc.function("send");
    private static final MemorySegment SENDFILE = Libc.function("sendfile");
    private static final int MSG_NOSIGNAL = 0x4000;

    private final int socket;
    private final long leastZeroCopyBytes;
    private final Libc.Nonblocking reader = new Libc.Nonblocking();
    private final Libc.Nonblocking writer = new Libc.Nonblocking();
    private final NativeBuffer fileOffset = new NativeBuffer(Long.BYTES);

    SyscallIo(SocketDescriptor descriptor, boolean local) {
        socket = descriptor.number();
        long roundTripMicros = local ? 0 : descriptor.leastRoundTripMicros();
        leastZeroCopyBytes = Math.max(LEAST_ZERO_COPY_BYTES, roundTripMicros * ZERO_COPY_BYTES_PER_MICROSECOND);
    }

    @Override
    public int read(long address, int bytes) throws IOException {
        int count = reader.call(RECV, socket, address, bytes, 0);
        return count == 0 && bytes > 0 ? -1 : Math.max(count, 0);
    }

    @Override
    public int write(long address, int bytes) throws IOException {
        return Math.max(writer.call(SEND, socket, address, bytes, MSG_NOSIGNAL), 0);
    }

    @Override
    public boolean favoursZeroCopy(TcpRegion source, long bytes) {
        return bytes >= leastZeroCopyBytes
                && source.bytes() >= LEAST_ZERO_COPY_REGION_BYTES
                && source.file() != TcpRegion.NO_FILE;
    }

    @Override
    public int writeZeroCopy(TcpRegion source, long offset, int bytes) throws IOException {
        NativeAccess.set(fileOffset.address(), source.fileOffset() + offset);
        try {
            return Math.max(writer.call(SENDFILE, socket, source.file(), fileOffset.address(), bytes), 0);
        } catch (IOException refused) {
            // A sandbox may forbid this call alone. If it was the connection, this fails too.
            return write(source.address() + offset, bytes);
        }
    }
}

package dev.reprise.internal.transport.tcp;

import java.io.IOException;

/**
 * Moves bytes between a connection and native memory. No call blocks, and each returns how many it moved. One thread
 * may read while another writes.
 */
interface DirectIo {
    /** Returns -1 at the end of the stream. */
    int read(long address, int bytes) throws IOException;

    int write(long address, int bytes) throws IOException;

    /** Whether a put of this size had better go by {@link #writeZeroCopy}. The answer never changes. */
    default boolean favoursZeroCopy(TcpRegion source, long bytes) {
        return false;
    }

    /** The kernel may go on reading these bytes until the peer has them. */
    default int writeZeroCopy(TcpRegion source, long offset, int bytes) throws IOException {
        return write(source.address() + offset, bytes);
    }
}

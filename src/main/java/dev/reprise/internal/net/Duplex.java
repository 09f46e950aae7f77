package dev.reprise.internal.net;

import java.io.IOException;
import java.nio.channels.ByteChannel;
import java.nio.channels.SocketChannel;

/** The two streams of an authenticated connection. No call blocks. One thread may read while another writes. */
public interface Duplex extends ByteChannel {
    /** For selectors and options. Its own streams are not to be used. */
    SocketChannel socket();

    /** Passes on what it has taken and the socket has not. Returns whether the socket took any. */
    default boolean flush() throws IOException {
        return false;
    }

    /** Whether {@link #flush} has nothing left to do. */
    default boolean isFlushed() {
        return true;
    }

    /** Whether a read may yield something although the socket has nothing new. */
    default boolean hasBufferedInput() {
        return false;
    }

    @Override
    default boolean isOpen() {
        return socket().isOpen();
    }

    @Override
    default void close() throws IOException {
        socket().close();
    }
}

package dev.reprise.internal.bootstrap;

import com.google.common.primitives.Ints;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.net.Duplex;
import dev.reprise.internal.net.Sockets;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Messages on a connection to the {@link RendezvousServer}, each after its length. No call blocks. */
final class MessageStream {
    /** The JDK copies all that a call offers it. */
    private static final int PIECE_BYTES = 64 << 10;

    private final Duplex channel;
    private final Queue<ByteBuffer> unsent = new ArrayDeque<>();
    private final ByteBuffer length = ByteBuffer.allocate(Integer.BYTES);
    private @Nullable ByteBuffer arriving;
    private byte[] content = {};

    MessageStream(Duplex channel) {
        this.channel = channel;
    }

    Socket socket() {
        return channel.socket().socket();
    }

    /** Has a selector fire when bytes arrive. */
    void registerWith(Selector selector) throws IOException {
        channel.socket().register(selector, SelectionKey.OP_READ);
    }

    /** The bytes are not copied. */
    void send(byte[] message) {
        unsent.add(ByteBuffer.wrap(Ints.toByteArray(message.length)));
        unsent.add(ByteBuffer.wrap(message));
    }

    /** Writes what the socket takes, and returns whether that was all. */
    @CanIgnoreReturnValue
    boolean flush() throws IOException {
        channel.flush();
        for (ByteBuffer next = unsent.peek(); next != null; next = unsent.peek()) {
            int bytes = channel.write(pieceOf(next));
            if (!next.position(next.position() + bytes).hasRemaining()) {
                unsent.remove();
            } else if (bytes == 0) {
                return false;
            }
        }
        return channel.isFlushed();
    }

    /** The next message, or null while some of it is missing. */
    byte @Nullable [] receive(int mostBytes) throws IOException {
        if (arriving == null) {
            if (!fill(length)) {
                return null;
            }
            int bytes = length.flip().getInt();
            length.clear();
            if (bytes < 0 || bytes > mostBytes) {
                throw new ProtocolException("it announced " + bytes + " bytes, not 0 to " + mostBytes);
            }
            content = new byte[bytes];
            arriving = ByteBuffer.wrap(content);
        }
        if (!fill(arriving)) {
            return null;
        }
        arriving = null;
        return content;
    }

    void close() {
        Sockets.close(channel);
    }

    private boolean fill(ByteBuffer buffer) throws IOException {
        while (buffer.hasRemaining()) {
            int bytes = channel.read(pieceOf(buffer));
            if (bytes < 0) {
                throw new EOFException("it closed the connection");
            } else if (bytes == 0) {
                return false;
            }
            buffer.position(buffer.position() + bytes);
        }
        return true;
    }

    private static ByteBuffer pieceOf(ByteBuffer buffer) {
        return buffer.slice(buffer.position(), Math.min(buffer.remaining(), PIECE_BYTES));
    }
}

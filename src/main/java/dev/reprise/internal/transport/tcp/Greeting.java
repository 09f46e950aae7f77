package dev.reprise.internal.transport.tcp;

import dev.reprise.internal.net.Duplex;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The first word each way on a channel: how many bytes that end has read of the other's stream, on all channels before.
 * Each end goes on writing from there, so nothing is lost and nothing is repeated.
 */
final class Greeting {
    private final ByteBuffer mine;
    private final ByteBuffer theirs = ByteBuffer.allocate(Long.BYTES);

    Greeting(long bytesRead) {
        mine = ByteBuffer.allocate(Long.BYTES).putLong(0, bytesRead);
    }

    /** Goes as far as it can without waiting, and returns whether both words have passed. */
    boolean exchange(Duplex channel) throws IOException {
        // Reading comes first: that ends a TLS handshake, or finds that the channel has ended in the middle of one.
        if (theirs.hasRemaining() && channel.read(theirs) < 0) {
            throw new EOFException();
        }
        if (mine.hasRemaining()) {
            channel.write(mine);
        }
        return !mine.hasRemaining() && !theirs.hasRemaining();
    }

    long peersPosition() {
        return theirs.getLong(0);
    }
}

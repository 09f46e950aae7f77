package dev.reprise.internal.net;

import dev.reprise.internal.jit.Boundary;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** A connection in the clear. */
record PlainChannel(SocketChannel socket) implements Duplex {

    @Override
    @Boundary
    public int read(ByteBuffer into) throws IOException {
        return socket.read(into);
    }

    @Override
    @Boundary
    public int write(ByteBuffer from) throws IOException {
        return socket.write(from);
    }
}

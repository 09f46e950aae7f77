package dev.reprise.internal.net;

import dev.reprise.internal.jit.Boundary;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Optional;

/** A connection in the clear. */
record PlainChannel(SocketChannel socket) implements Duplex {
    @Override
    public Optional<SocketDescriptor> descriptor() throws IOException {
        return SocketDescriptor.of(socket);
    }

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

package dev.reprise.internal.transport.tcp;

import static java.util.Objects.requireNonNull;

import dev.reprise.internal.transport.Link;

/** A frame is written where the socket takes it from, and leaves at its commit. */
record TcpLink(TcpTransport transport, int peer) implements Link {
    @Override
    public int frameLimit() {
        return Frames.MESSAGE_BYTES;
    }

    @Override
    public long claim(int bytes) {
        Connection connection = transport.use(peer);
        return connection == null ? 0 : connection.sendQueue().writer().claim(bytes);
    }

    @Override
    public void commit() {
        Connection connection = requireNonNull(transport.find(peer));
        connection.sendQueue().writer().commit();
        transport.pump(connection);
    }
}

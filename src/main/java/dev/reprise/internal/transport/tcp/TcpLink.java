package dev.reprise.internal.transport.tcp;

import static java.util.Objects.requireNonNull;

import dev.reprise.internal.transport.Link;
import java.lang.foreign.MemorySegment;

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

    @Override
    public long commitLending(MemorySegment source, long offset, int bytes) {
        Connection connection = requireNonNull(transport.find(peer));
        long loan = connection.sendQueue().writer().commitLending(source, offset, bytes);
        transport.pump(connection);
        return loan;
    }

    @Override
    public boolean askBack(long loan) {
        Connection connection = transport.find(peer);
        return connection == null || connection.sendQueue().askBack(loan);
    }

    @Override
    public void onAnswered(long loan) {
        Connection connection = transport.find(peer);
        if (connection != null) {
            connection.sendQueue().writer().forgetUpTo(loan);
        }
    }

    @Override
    public void recallLoans() {
        Connection connection = transport.find(peer);
        if (connection != null) {
            connection.sendQueue().writer().releaseMessages();
        }
    }
}

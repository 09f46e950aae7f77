package dev.reprise.jmh;

import dev.reprise.Reprise;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/**
 * A plan on {@code tcp}, {@link InTurn} with a bare socket, and with one that writes and reads a plan's frames.
 * The gap between those two is the price of sharing a connection; the rest is the engine's. usage: BareSocket BYTES...
 */
public final class BareSocket {
    private static final int HEAD_BYTES = 48;
    private static final int MOST_COPIED_BYTES = 64 << 10;
    private static final int MOST_PAIRED_BYTES = 256 << 10;
    private static final int READY_BYTES = 40;
    private static final int PADDED_HEAD_BYTES = 64;
    private static final int LEAD_BYTES = 4 << 10;

    private final SocketChannel socket;
    private final InTurn turns;
    private final ByteBuffer out;
    private final ByteBuffer in;
    private final ByteBuffer writer = ByteBuffer.allocateDirect(HEAD_BYTES + MOST_COPIED_BYTES);
    private final ByteBuffer reader = ByteBuffer.allocateDirect(HEAD_BYTES + MOST_COPIED_BYTES);

    private BareSocket(SocketChannel socket, InTurn turns) {
        this.socket = socket;
        this.turns = turns;
        out = turns.outgoing().asByteBuffer();
        in = turns.incoming().asByteBuffer();
    }

    public static void main(String[] args) throws IOException {
        try (Reprise reprise = Reprise.join();
                SocketChannel socket = connect(reprise.world())) {
            socket.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
            for (String size : args) {
                int bytes = Integer.parseInt(size);
                BareSocket bare = new BareSocket(socket, new InTurn(reprise.world(), bytes));
                bare.turns.compare(
                        new InTurn.Way("socket", bare::plain),
                        new InTurn.Way("protocol", bytes <= MOST_COPIED_BYTES ? bare::copied : bare::pushed));
            }
        }
    }

    private static SocketChannel connect(Communicator world) throws IOException {
        InTurn.checkRanks(world);
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocketChannel listener = ServerSocketChannel.open().bind(new InetSocketAddress(loopback, 0))) {
            long port = world.allreduce(world.rank() == 0 ? listener.socket().getLocalPort() : 0L, Op.MAX);
            return world.rank() == 0
                    ? listener.accept()
                    : SocketChannel.open(new InetSocketAddress(loopback, (int) port));
        }
    }

    private void plain() {
        turns.copyOwnBlock();
        swap(out.clear(), in.clear());
    }

    /** A frame that is copied into one buffer and out of another. */
    private void copied() {
        int bytes = out.capacity();
        writer.clear().put(HEAD_BYTES, out.clear(), 0, bytes);
        turns.copyOwnBlock();
        swap(writer.limit(HEAD_BYTES + bytes), reader.clear().limit(HEAD_BYTES + bytes));
        in.clear().put(0, reader, HEAD_BYTES, bytes);
    }

    /** A ready signal unless the slots are paired, a head with the first of the data, and the rest in place. */
    private void pushed() {
        int readyBytes = out.capacity() > MOST_PAIRED_BYTES ? READY_BYTES : 0;
        swap(writer.clear().limit(readyBytes), reader.clear().limit(0));
        turns.copyOwnBlock();
        swap(writer, reader.limit(readyBytes));
        writer.clear().put(PADDED_HEAD_BYTES, out.clear(), 0, LEAD_BYTES);
        swap(writer.limit(PADDED_HEAD_BYTES + LEAD_BYTES), reader.clear().limit(0));
        step(out.position(LEAD_BYTES), reader);
        swap(writer, reader.limit(PADDED_HEAD_BYTES + LEAD_BYTES));
        in.clear().put(0, reader, PADDED_HEAD_BYTES, LEAD_BYTES);
        swap(out, in.position(LEAD_BYTES));
    }

    private void swap(ByteBuffer from, ByteBuffer into) {
        while (from.hasRemaining() || into.hasRemaining()) {
            step(from, into);
        }
    }

    private void step(ByteBuffer from, ByteBuffer into) {
        try {
            if (from.hasRemaining()) {
                socket.write(from);
            }
            if (into.hasRemaining() && socket.read(into) < 0) {
                throw new IOException("the peer has gone");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

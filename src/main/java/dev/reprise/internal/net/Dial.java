package dev.reprise.internal.net;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** One attempt to connect, and the dialler's side of its {@link Handshake}. */
public final class Dial {
    /**
     * An acceptor hangs up on a dialler that was slow just as on one with a wrong token, so that gets some more tries.
     */
    public static final int ATTEMPTS = 5;

    private final Handshake handshake;
    private final int peer;
    private final InetSocketAddress address;
    private final SocketChannel socket;
    private final ByteBuffer challenge = ByteBuffer.allocate(Handshake.CHALLENGE_BYTES);
    private final ByteBuffer answer = ByteBuffer.allocate(Handshake.ANSWER_BYTES);
    private byte @Nullable [] claim;
    private boolean reached;

    public Dial(Handshake handshake, int peer, InetSocketAddress address) throws IOException {
        this.handshake = handshake;
        this.peer = peer;
        this.address = address;
        socket = SocketChannel.open(Sockets.family(address.getAddress()));
        try {
            Sockets.configure(socket);
            socket.connect(address);
        } catch (IOException e) {
            hangUp();
            throw e;
        }
    }

    /** Whether something listens at the address. */
    public boolean isReached() {
        return reached;
    }

    /** Goes as far as it can without waiting, and gives the verdict once there is one. */
    public Handshake.@Nullable Verdict advance() throws IOException {
        if (!reached) {
            if (!socket.finishConnect()) {
                return null;
            }
            // With no listener, the kernel may pick the very port that is dialled, and connect it to itself.
            if (address.equals(socket.getLocalAddress())) {
                socket.setOption(StandardSocketOptions.SO_LINGER, 0);
                throw new ConnectException("nothing listens there");
            }
            reached = true;
        }
        if (claim == null) {
            boolean whole = Sockets.receive(socket, challenge);
            Handshake.checkMagic(challenge);
            if (!whole) {
                return null;
            }
            claim = handshake.claim(challenge.array(), peer, Sockets.isLocal(socket));
            Sockets.send(socket, claim);
        }
        return Sockets.receive(socket, answer) ? handshake.checkAnswer(challenge.array(), claim, answer.array()) : null;
    }

    /** The connection, once it has been accepted. */
    public Duplex open() {
        return handshake.open(socket, true, peer, challenge.array(), requireNonNull(claim));
    }

    /** The acceptor's mode, once it has given its verdict. */
    public Encryption.Mode acceptorsMode() throws ProtocolException {
        return Handshake.modeOf(challenge.array());
    }

    public void hangUp() {
        Sockets.close(socket);
    }
}

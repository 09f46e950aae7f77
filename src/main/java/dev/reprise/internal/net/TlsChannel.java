package dev.reprise.internal.net;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.jit.Boundary;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.security.MessageDigest;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * A connection under TLS 1.3, with a certificate at each end. Reads and writes drive the handshake, and move nothing of
 * the caller's until it is over. Then each end's first bytes bind the session to the job's secret, as RFC 9266 does, so
 * that a trusted certificate alone cannot get between two ranks.
 *
 * <p>No {@code close_notify} is sent: to a rank, a stream that ends without a goodbye is a failure anyway.
 */
final class TlsChannel implements Duplex {
    /**
     * So many go through one system call. The buffers grow to that only under bulk data, since a rank may have
     * thousands of connections.
     */
    private static final int RECORDS = 8;

    private static final String BINDING_LABEL = "EXPORTER-Channel-Binding";

    private final SocketChannel socket;
    private final SSLEngine engine;
    private final Handshake handshake;
    private final int peer;
    private final int recordBytes;
    // Each of these holds its content from its position to its limit.
    private ByteBuffer received;
    private final ByteBuffer decrypted;
    private ByteBuffer encrypted;
    private final ByteBuffer theirProof = ByteBuffer.allocate(Handshake.PROOF_BYTES);
    private byte @Nullable [] expectedProof;
    private boolean begun;
    private boolean ready;
    /** What has been received ends in the middle of a record. */
    private boolean starved = true;

    private boolean ended;
    private @Nullable SSLException failure;

    TlsChannel(SocketChannel socket, boolean dialled, int peer, Handshake handshake) {
        this.peer = peer;
        this.socket = socket;
        this.handshake = handshake;
        engine = handshake.encryption().context().createSSLEngine();
        engine.setUseClientMode(dialled);
        engine.setNeedClientAuth(true);
        engine.setEnabledProtocols(new String[] {"TLSv1.3"});
        recordBytes = engine.getSession().getPacketBufferSize();
        received = ByteBuffer.allocate(recordBytes).flip();
        encrypted = ByteBuffer.allocate(2 * recordBytes).flip();
        decrypted = ByteBuffer.allocate(engine.getSession().getApplicationBufferSize())
                .flip();
    }

    @Override
    public SocketChannel socket() {
        return socket;
    }

    /** The engine checks a record before it gives out any of it. */
    @Override
    @Boundary
    public synchronized int read(ByteBuffer into) throws IOException {
        if (failure != null) {
            throw failure;
        }
        try {
            int bytes = ready || tryOpen() ? decrypt(into) : 0;
            return bytes == 0 && ended ? -1 : bytes;
        } catch (SSLException e) {
            throw fail(e);
        }
    }

    @Override
    @Boundary
    public synchronized int write(ByteBuffer from) throws IOException {
        int before = from.position();
        try {
            flush();
            while (isFlushed() && from.hasRemaining()) {
                encrypt(from);
            }
        } catch (SSLException e) {
            throw fail(e);
        }
        return from.position() - before;
    }

    @CanIgnoreReturnValue
    @Override
    public synchronized boolean flush() throws IOException {
        if (failure != null) {
            throw failure;
        }
        try {
            if (ready || tryOpen()) {
                serveEngine();
            }
        } catch (SSLException e) {
            throw fail(e);
        }
        return encrypted.hasRemaining() && socket.write(encrypted) > 0;
    }

    @Override
    public synchronized boolean isFlushed() {
        return ready && !encrypted.hasRemaining();
    }

    @Override
    public synchronized boolean hasBufferedInput() {
        return !ready || decrypted.hasRemaining() || (received.hasRemaining() && !starved);
    }

    /** Takes the handshake as far as it goes, and returns whether that is to its end. */
    private boolean tryOpen() throws IOException {
        serveEngine();
        decrypt(theirProof);
        ready = !theirProof.hasRemaining();
        if (ready && !MessageDigest.isEqual(theirProof.array(), expectedProof)) {
            throw new SSLException("the other end of the session does not have the job's token");
        }
        return ready;
    }

    /** Does all that the engine asks for, but reading. */
    private void serveEngine() throws IOException {
        if (!begun) {
            begun = true;
            engine.beginHandshake();
        }
        while (true) {
            SSLEngineResult.HandshakeStatus status = engine.getHandshakeStatus();
            if (status == SSLEngineResult.HandshakeStatus.NEED_TASK) {
                engine.getDelegatedTask().run();
            } else if (!hasRoom()) {
                return;
            } else if (status == SSLEngineResult.HandshakeStatus.NEED_WRAP) {
                encrypt(ByteBuffer.allocate(0));
            } else if (status == SSLEngineResult.HandshakeStatus.NOT_HANDSHAKING && expectedProof == null) {
                prove((ExtendedSSLSession) engine.getSession());
            } else {
                return;
            }
        }
    }

    private void prove(ExtendedSSLSession session) throws IOException {
        Certificate[] own = session.getLocalCertificates();
        if (own == null) {
            throw new SSLException("this rank has no certificate from an authority that the other end trusts");
        }
        Certificate theirs = session.getPeerCertificates()[0];
        handshake.encryption().checkPin(peer, theirs, Sockets.isLocal(socket));
        // The JDK skips the dates of a certificate that is itself in the trust store.
        checkDates(theirs);
        checkDates(own[0]);
        byte[] material = session.exportKeyingMaterialData(BINDING_LABEL, new byte[0], Handshake.PROOF_BYTES);
        expectedProof = handshake.bind(material, !engine.getUseClientMode());
        encrypt(ByteBuffer.wrap(handshake.bind(material, engine.getUseClientMode())));
    }

    private static void checkDates(Certificate certificate) throws SSLException {
        X509Certificate dated = (X509Certificate) certificate;
        Instant first = dated.getNotBefore().toInstant();
        Instant last = dated.getNotAfter().toInstant();
        Instant now = Instant.now();
        if (now.isBefore(first) || now.isAfter(last)) {
            throw new SSLException("the certificate of " + dated.getSubjectX500Principal()
                    + (now.isAfter(last) ? " expired on " + last : " is not valid before " + first));
        }
    }

    private boolean hasRoom() {
        return encrypted.capacity() - encrypted.remaining() >= recordBytes;
    }

    /** Makes as many records as fit, and offers them to the socket. */
    private void encrypt(ByteBuffer from) throws IOException {
        if (from.remaining() > encrypted.capacity()) {
            encrypted = grown(encrypted);
        }
        encrypted.compact();
        try {
            do {
                if (engine.wrap(from, encrypted).bytesProduced() == 0 && engine.isOutboundDone()) {
                    throw new SSLException("the session is closed");
                }
            } while (from.hasRemaining() && encrypted.remaining() >= recordBytes);
        } finally {
            encrypted.flip();
        }
        socket.write(encrypted);
    }

    /** Fills a buffer as far as one read of the socket allows. */
    @CanIgnoreReturnValue
    private int decrypt(ByteBuffer into) throws IOException {
        int before = into.position();
        boolean mayRead = true;
        while (into.hasRemaining() && !ended) {
            if (decrypted.hasRemaining()) {
                int bytes = Math.min(into.remaining(), decrypted.remaining());
                into.put(decrypted.array(), decrypted.position(), bytes);
                decrypted.position(decrypted.position() + bytes);
            } else if (!starved) {
                unwrap(into);
            } else if (mayRead && into.position() == before) {
                mayRead = false;
                fill();
            } else {
                break;
            }
        }
        return into.position() - before;
    }

    /** A buffer of the full size with the same content. */
    private ByteBuffer grown(ByteBuffer buffer) {
        int full = RECORDS * recordBytes;
        return buffer.capacity() == full
                ? buffer
                : ByteBuffer.allocate(full).put(buffer).flip();
    }

    private void fill() throws IOException {
        if (received.limit() == received.capacity()) {
            received = grown(received);
        }
        int bytes;
        try {
            bytes = socket.read(received.compact());
        } finally {
            received.flip();
        }
        starved = bytes <= 0;
        ended = bytes < 0;
    }

    private void unwrap(ByteBuffer into) throws IOException {
        SSLEngineResult result;
        if (into.remaining() >= decrypted.capacity()) {
            result = engine.unwrap(received, into);
        } else {
            result = engine.unwrap(received, decrypted.clear());
            decrypted.flip();
        }
        if (result.getStatus() == SSLEngineResult.Status.BUFFER_OVERFLOW) {
            throw new SSLException("a record is longer than TLS allows");
        }
        starved = result.bytesConsumed() == 0 || !received.hasRemaining();
        ended = result.getStatus() == SSLEngineResult.Status.CLOSED;
        if (!ended && result.getHandshakeStatus() != SSLEngineResult.HandshakeStatus.NOT_HANDSHAKING) {
            serveEngine();
        }
    }

    /** Tells the other end why, if it can, and sees that a reader finds out. */
    private SSLException fail(SSLException cause) {
        if (failure != null) {
            return failure;
        }
        boolean untrusted = Throwables.getCausalChain(cause).stream().anyMatch(CertificateException.class::isInstance);
        String why = ready
                ? "TLS found the connection's bytes altered or cut: " + cause.getMessage()
                : "the TLS handshake failed: " + (untrusted ? "a certificate is expired or not trusted: " : "")
                        + Throwables.getRootCause(cause).getMessage()
                        + (handshake.encryption().mode() == Encryption.Mode.OWN_KEYS
                                ? " (each end needs a valid certificate that the other trusts)"
                                : "");
        SSLException described = new SSLException(why, cause);
        failure = described;
        try {
            socket.shutdownInput();
            if (hasRoom()) {
                encrypt(ByteBuffer.allocate(0));
            }
        } catch (IOException alertLost) {
            described.addSuppressed(alertLost);
        }
        return described;
    }
}

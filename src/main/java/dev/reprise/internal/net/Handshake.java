package dev.reprise.internal.net;

import com.google.common.base.Suppliers;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.function.Supplier;

/**
 * How both ends of a new connection prove that they know a secret. The dialler goes first, so a stray client gets
 * nothing to guess the secret against, and never gets as far as TLS.
 *
 * <pre>
 *   acceptor ─► challenge   magic:8 tls:1 nonce:16
 *   dialler  ─► claim       magic:8 tls:1 from:4 to:4 nonce:16 proof:32
 *   acceptor ─► answer      verdict:1 proof:32
 * </pre>
 *
 * <p>A proof is an HMAC-SHA256 of all that was said before it, so none is good for another role or connection.
 * The byte {@code tls} holds an end's {@link Encryption.Mode}, and in its lowest bit whether that end asks for TLS. The
 * connection gets TLS if either does, and the proofs keep anyone between them from changing that.
 */
public final class Handshake {
    public static final int CHALLENGE_BYTES = 25;
    /** In place of a rank, for the server at which the ranks meet. */
    public static final int RENDEZVOUS = -1;

    static final int CLAIM_BYTES = 65;
    static final int ANSWER_BYTES = 33;
    static final int PROOF_BYTES = 32;

    /** Its last byte is the version of the handshake. */
    private static final byte[] MAGIC = "Reprise3".getBytes(StandardCharsets.US_ASCII);

    private static final int NONCE_BYTES = 16;

    /** What the acceptor makes of a claim that is proved. */
    public enum Verdict {
        ACCEPTED,
        /** Not now: both ranks dialled and the other connection is the one to keep, or the acceptor is busy. */
        DEFERRED,
        /** The acceptor has given up on the dialler. */
        REFUSED,
        /** The ends differ in their {@link Encryption.Mode}. */
        MISMATCHED
    }

    private final int rank;
    private final int size;
    private final Encryption encryption;
    private final byte[] key;
    // Starting the security providers is slow, and a job on one host may never need them.
    private final Supplier<SecureRandom> random = Suppliers.memoize(SecureRandom::new);

    /** For one of {@code size} ranks, or their {@link #RENDEZVOUS}. */
    public Handshake(int rank, int size, byte[] secret, Encryption encryption) {
        this.rank = rank;
        this.size = size;
        this.encryption = encryption;
        key = Bytes.concat(MAGIC, secret);
    }

    Encryption encryption() {
        return encryption;
    }

    /** What carries the bytes of a connection that has been accepted. */
    Duplex open(SocketChannel socket, boolean dialled, int peer, byte[] challenge, byte[] claim) {
        boolean tls = ((challenge[MAGIC.length] | claim[MAGIC.length]) & 1) != 0;
        return tls ? new TlsChannel(socket, dialled, peer, this) : new PlainChannel(socket);
    }

    /** That of the end which sent a challenge or a claim. */
    static Encryption.Mode modeOf(byte[] message) throws ProtocolException {
        int ordinal = Byte.toUnsignedInt(message[MAGIC.length]) >> 1;
        if (ordinal >= Encryption.Mode.values().length) {
            throw new ProtocolException("it has the unknown mode of encryption " + ordinal);
        }
        return Encryption.Mode.values()[ordinal];
    }

    /** Fails as soon as what has come of a challenge or a claim cannot be one. */
    static void checkMagic(ByteBuffer partial) throws ProtocolException {
        int length = Math.min(partial.position(), MAGIC.length);
        if (!partial.slice(0, length).equals(ByteBuffer.wrap(MAGIC, 0, length))) {
            throw new ProtocolException("it does not speak this version of Reprise's protocol");
        }
    }

    /** {@code local} tells whether the other end has an address of this host. */
    public byte[] challenge(boolean local) {
        return Bytes.concat(opening(local), nonce());
    }

    public byte[] claim(byte[] challenge, int peer, boolean local) {
        return prove(challenge, Bytes.concat(opening(local), Ints.toByteArray(rank), Ints.toByteArray(peer), nonce()));
    }

    /** The rank that made the claim. */
    public int checkClaim(byte[] challenge, byte[] claim) throws ProtocolException {
        verify(challenge, claim);
        ByteBuffer ranks = ByteBuffer.wrap(claim).position(MAGIC.length + 1);
        int from = ranks.getInt();
        int to = ranks.getInt();
        if (to != rank || from == rank || from < 0 || from >= size) {
            throw new ProtocolException(
                    "it is rank " + from + " and wants rank " + to + ", but this is rank " + rank + " of " + size);
        }
        return from;
    }

    public byte[] answer(byte[] challenge, byte[] claim, Verdict verdict) {
        return prove(Bytes.concat(challenge, claim), new byte[] {(byte) verdict.ordinal()});
    }

    public Verdict checkAnswer(byte[] challenge, byte[] claim, byte[] answer) throws ProtocolException {
        verify(Bytes.concat(challenge, claim), answer);
        if (answer[0] < 0 || answer[0] >= Verdict.values().length) {
            throw new ProtocolException("it gave the unknown verdict " + answer[0]);
        }
        return Verdict.values()[answer[0]];
    }

    /** Shows that one end of a TLS session, which has that keying material, knows the secret. */
    byte[] bind(byte[] keyingMaterial, boolean ofDialler) {
        return Hmac.of(key, Bytes.concat(new byte[] {(byte) (ofDialler ? 1 : 0)}, keyingMaterial));
    }

    private byte[] opening(boolean local) {
        int tls = encryption.mode().ordinal() << 1 | (encryption.isWanted(local) ? 1 : 0);
        return Bytes.concat(MAGIC, new byte[] {(byte) tls});
    }

    private byte[] prove(byte[] before, byte[] statement) {
        return Bytes.concat(statement, Hmac.of(key, Bytes.concat(before, statement)));
    }

    private void verify(byte[] before, byte[] message) throws ProtocolException {
        if (!MessageDigest.isEqual(message, prove(before, Arrays.copyOf(message, message.length - PROOF_BYTES)))) {
            throw new ProtocolException("it does not have the job's token");
        }
    }

    private byte[] nonce() {
        byte[] nonce = new byte[NONCE_BYTES];
        random.get().nextBytes(nonce);
        return nonce;
    }
}

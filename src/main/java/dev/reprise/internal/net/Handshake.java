package dev.reprise.internal.net;

import com.google.common.base.Suppliers;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import dev.reprise.internal.config.Setting;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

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
 */
public final class Handshake {
    public static final int CHALLENGE_BYTES = 25;
    /** In place of a rank, for the server at which the ranks meet. */
    public static final int RENDEZVOUS = -1;

    static final int CLAIM_BYTES = 65;
    static final int ANSWER_BYTES = 33;
    static final int PROOF_BYTES = 32;

    /** Its last byte is the version of the handshake. */
    private static final byte[] MAGIC = "Reprise2".getBytes(StandardCharsets.US_ASCII);

    private static final int NONCE_BYTES = 16;

    /** What the acceptor makes of a claim that is proved. */
    public enum Verdict {
        ACCEPTED,
        /** Not now: both ranks dialled and the other connection is the one to keep, or the acceptor is busy. */
        DEFERRED,
        /** The acceptor has given up on the dialler. */
        REFUSED,
        /** One end uses TLS, and the other does not. */
        MISMATCHED
    }

    private final int rank;
    private final int size;
    private final @Nullable SSLContext tls;
    private final byte[] key;
    // Starting the security providers is slow, and a job on one host may never need them.
    private final Supplier<SecureRandom> random = Suppliers.memoize(SecureRandom::new);

    /**
     * For one of {@code size} ranks, or their {@link #RENDEZVOUS}. Without {@code tls}, all that follows is in the
     * clear.
     */
    public Handshake(int rank, int size, byte[] secret, @Nullable SSLContext tls) {
        this.rank = rank;
        this.size = size;
        this.tls = tls;
        key = Bytes.concat(MAGIC, secret);
    }

    /** The error for ends that disagree about TLS. */
    public static String mismatch(String withTls, String without) {
        return withTls + " uses TLS, but " + without + " does not: give every rank " + Setting.TLS_KEY_STORE.variable()
                + ", or none";
    }

    public boolean usesTls() {
        return tls != null;
    }

    /** What carries the bytes of a connection that has been accepted. */
    Duplex open(SocketChannel socket, boolean dialled) {
        return tls == null ? new PlainChannel(socket) : new TlsChannel(socket, tls, dialled, this);
    }

    /** Fails as soon as what has come of a challenge or a claim cannot be one. */
    static void checkMagic(ByteBuffer partial) throws ProtocolException {
        int length = Math.min(partial.position(), MAGIC.length);
        if (!partial.slice(0, length).equals(ByteBuffer.wrap(MAGIC, 0, length))) {
            throw new ProtocolException("it does not speak this version of Reprise's protocol");
        }
    }

    public byte[] challenge() {
        return Bytes.concat(opening(), nonce());
    }

    public byte[] claim(byte[] challenge, int peer) {
        return prove(challenge, Bytes.concat(opening(), Ints.toByteArray(rank), Ints.toByteArray(peer), nonce()));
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

    boolean agreesOnTls(byte[] claim) {
        return (claim[MAGIC.length] != 0) == usesTls();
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

    private byte[] opening() {
        return Bytes.concat(MAGIC, new byte[] {(byte) (usesTls() ? 1 : 0)});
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

package dev.reprise.internal.bootstrap;

import com.google.common.hash.Hashing;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Messages between two holders of a job's token, which nobody else can read or forge.
 *
 * <pre>
 * each side:  greeting, challenge (16 random bytes)
 * then:       length, AES-GCM(message)      key = HMAC-SHA256(token, server's challenge, client's challenge)
 * </pre>
 *
 * A message that opens is thus the response to the challenge. The token itself never travels.
 */
final class EncryptedSocket {
    private static final byte[] GREETING = "reprise-join/1\r\n".getBytes(StandardCharsets.US_ASCII);
    private static final int CHALLENGE_BYTES = 16;
    private static final int TAG_BYTES = 16;
    private static final int NONCE_BYTES = 12;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** Which end of the connection this is. The two share a key, and so must never share a nonce. */
    enum Side {
        SERVER,
        CLIENT
    }

    private final Socket socket;
    private final DataInputStream in;
    private final Side side;
    private final SecretKey key;
    private long sent;
    private long received;

    /** Swaps challenges. The socket stays the caller's to close. */
    EncryptedSocket(Socket socket, Side side, String token) throws IOException {
        this.socket = socket;
        this.side = side;
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        socket.setTcpNoDelay(true);

        byte[] mine = new byte[CHALLENGE_BYTES];
        RANDOM.nextBytes(mine);
        write(ByteBuffer.allocate(GREETING.length + mine.length)
                .put(GREETING)
                .put(mine)
                .array());
        if (!Arrays.equals(read(GREETING.length), GREETING)) {
            throw new ProtocolException("it does not speak Reprise's protocol");
        }
        byte[] theirs = read(CHALLENGE_BYTES);
        byte[] secret = Hashing.hmacSha256(token.getBytes(StandardCharsets.UTF_8))
                .newHasher()
                .putBytes(side == Side.SERVER ? mine : theirs)
                .putBytes(side == Side.SERVER ? theirs : mine)
                .hash()
                .asBytes();
        key = new SecretKeySpec(secret, "AES");
    }

    void send(byte[] message) throws IOException {
        byte[] sealed = crypt(Cipher.ENCRYPT_MODE, side == Side.SERVER, sent++, message);
        write(ByteBuffer.allocate(Integer.BYTES + sealed.length)
                .putInt(sealed.length)
                .put(sealed)
                .array());
    }

    byte[] receive(int mostBytes) throws IOException {
        long length = ByteBuffer.wrap(read(Integer.BYTES)).getInt();
        if (length < TAG_BYTES || length - TAG_BYTES > mostBytes) {
            throw new ProtocolException("it announced " + (length - TAG_BYTES) + " bytes, not 0 to " + mostBytes);
        }
        return crypt(Cipher.DECRYPT_MODE, side != Side.SERVER, received++, read((int) length));
    }

    private byte[] crypt(int mode, boolean fromServer, long sequence, byte[] input) throws ProtocolException {
        ByteBuffer nonce =
                ByteBuffer.allocate(NONCE_BYTES).putInt(fromServer ? 1 : 0).putLong(sequence);
        try {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce.array()));
            return cipher.doFinal(input);
        } catch (AEADBadTagException e) {
            throw new ProtocolException("it has another token");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JDK cannot do AES-GCM", e);
        }
    }

    private byte[] read(int length) throws IOException {
        byte[] bytes = in.readNBytes(length);
        if (bytes.length < length) {
            throw new EOFException("it closed the connection");
        }
        return bytes;
    }

    private void write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }
}

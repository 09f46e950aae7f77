package dev.reprise.internal.net;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import java.util.Arrays;

/** HMAC-SHA256, by RFC 2104. The JDK's own starts four more security providers, which adds 80 ms to every join. */
final class Hmac {
    private static final int BLOCK_BYTES = 64;
    private static final int INNER_PAD = 0x36;
    private static final int OUTER_PAD = 0x5c;

    private Hmac() {}

    static byte[] of(byte[] key, byte[] message) {
        HashFunction sha = Hashing.sha256();
        byte[] block =
                Arrays.copyOf(key.length > BLOCK_BYTES ? sha.hashBytes(key).asBytes() : key, BLOCK_BYTES);
        return hash(sha, block, OUTER_PAD, hash(sha, block, INNER_PAD, message));
    }

    private static byte[] hash(HashFunction sha, byte[] key, int pad, byte[] message) {
        byte[] padded = new byte[BLOCK_BYTES];
        for (int i = 0; i < BLOCK_BYTES; i++) {
            padded[i] = (byte) (key[i] ^ pad);
        }
        return sha.newHasher().putBytes(padded).putBytes(message).hash().asBytes();
    }
}

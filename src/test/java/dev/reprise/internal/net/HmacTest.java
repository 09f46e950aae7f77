package dev.reprise.internal.net;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import java.util.Random;
import org.junit.jupiter.api.Test;

class HmacTest {
    @Test
    void itIsTheJdksForKeysAndMessagesOnBothSidesOfABlock() {
        Random random = new Random(2104);
        for (int keyBytes = 1; keyBytes < 140; keyBytes++) {
            for (int messageBytes = 0; messageBytes < 140; messageBytes++) {
                byte[] key = new byte[keyBytes];
                byte[] message = new byte[messageBytes];
                random.nextBytes(key);
                random.nextBytes(message);

                assertThat(Hmac.of(key, message))
                        .isEqualTo(Hashing.hmacSha256(key).hashBytes(message).asBytes());
            }
        }
    }
}

package dev.reprise.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Settings;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("heavy") // Only that profile has Spark's libraries.
class EncryptionTest {
    @Test
    void warnsOnlyWhenSparkEncryptsAndRepriseDoesNot() {
        SparkConf encrypted = new SparkConf(false).set("spark.network.crypto.enabled", "true");
        assertThat(Encryption.gap(encrypted, Settings.defaults()))
                .get()
                .asString()
                .contains("spark.network.crypto.enabled", "REPRISE_TLS_KEY_STORE");
        assertThat(Encryption.gap(encrypted, Settings.defaults().with("tls.key.store", "job.p12")))
                .isEmpty();
        assertThat(Encryption.gap(new SparkConf(false), Settings.defaults())).isEmpty();
    }
}

package dev.reprise.spark;

import dev.reprise.api.Settings;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.spark.SparkConf;

/** Notices a job that encrypts Spark's traffic and not ours. */
final class Encryption {
    private static final List<String> SWITCHES =
            List.of("spark.network.crypto.enabled", "spark.authenticate.enableSaslEncryption", "spark.ssl.rpc.enabled");

    private Encryption() {}

    /** The warning, if one is due. It looks at this JVM's own settings, so it runs on an executor. */
    static Optional<String> gap(SparkConf spark, Settings settings) {
        boolean ours = settings.tls().isPresent()
                || settings.asMap().keySet().stream()
                        .anyMatch(name -> name.toLowerCase(Locale.ROOT).startsWith("tls"))
                || System.getProperty("reprise.tls.key.store") != null
                || System.getenv("REPRISE_TLS_KEY_STORE") != null;
        return SWITCHES.stream()
                .filter(name -> !ours && spark.getBoolean(name, false))
                .findFirst()
                .map(name -> name
                        + " encrypts Spark's traffic, but Reprise's goes in the clear: set"
                        + " spark.executorEnv.REPRISE_TLS_KEY_STORE and its password");
    }
}

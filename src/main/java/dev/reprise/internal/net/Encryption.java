package dev.reprise.internal.net;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.internal.config.Config;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.config.Values;
import java.security.MessageDigest;
import java.security.cert.Certificate;
import java.security.cert.CertificateEncodingException;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a rank's connections get TLS, with which key, and whose certificates it accepts. No key is made and
 * no class of TLS is loaded until a connection needs them, because that takes longer than a whole join on one host.
 */
public final class Encryption {
    /** Where the keys come from. All ranks of a job must have the same. */
    public enum Mode {
        OFF("has " + Setting.ENCRYPTION.variable() + "=off"),
        JOB_KEYS("encrypts with a key made for the job"),
        OWN_KEYS("encrypts with a key of its own");

        private final String habit;

        Mode(String habit) {
            this.habit = habit;
        }

        public static Mode of(Config config) {
            if (!Values.isOn(config.text(Setting.ENCRYPTION))) {
                return OFF;
            }
            return config.hasOwnKeys() ? OWN_KEYS : JOB_KEYS;
        }

        /** The error for a rank whose mode is not that of rank 0, which is this one. */
        public String mismatch(int rank, Mode its) {
            return "rank 0 %s, but rank %s %s: give all ranks the same %s, and %s to all or none"
                    .formatted(habit, rank, its.habit, Setting.ENCRYPTION.variable(), Setting.TLS_KEY_STORE.variable());
        }
    }

    private final Mode mode;
    private @Nullable SSLContext own;
    private @Nullable JobKey key;
    private boolean spansHosts;
    private List<byte[]> pins = List.of();

    private Encryption(Mode mode) {
        this.mode = mode;
    }

    /** For a rendezvous that only this host can reach. */
    public static Encryption none() {
        return new Encryption(Mode.OFF);
    }

    /** Reads the user's key store, if there is one. */
    public static Encryption of(Config config) {
        Encryption encryption = new Encryption(Mode.of(config));
        if (config.hasOwnKeys()) {
            checkArgument(
                    encryption.mode != Mode.OFF,
                    "%s is off, but keys for TLS are given: leave out one or the other",
                    Setting.ENCRYPTION.variable());
            encryption.own = config.tls().orElseGet(() -> KeyStores.load(config));
        }
        return encryption;
    }

    public Mode mode() {
        return mode;
    }

    /** Makes the job's key, and gives the hash of its certificate. Empty if the keys come from elsewhere. */
    public byte[] pin() {
        return mode == Mode.JOB_KEYS ? key().hash() : new byte[0];
    }

    /**
     * Encrypts every connection from now on, also those inside a host: a stranger there could otherwise claim to be a
     * neighbour, and never be asked for a certificate.
     */
    public synchronized void spanHosts() {
        spansHosts = true;
        if (mode == Mode.JOB_KEYS) {
            var _ = key(); // The first connection would otherwise make it, and hold up the rank's progress.
        }
    }

    /** Accepts from each rank only the certificate with its {@link #pin}, and a rank with none only from this host. */
    public synchronized void requirePins(List<byte[]> byRank) {
        pins = List.copyOf(byRank);
    }

    /** Whether this end asks for TLS on a connection, given whether the other end has an address of this host. */
    synchronized boolean isWanted(boolean local) {
        return mode == Mode.OWN_KEYS || (mode == Mode.JOB_KEYS && (spansHosts || !local));
    }

    SSLContext context() {
        return own != null ? own : key().context();
    }

    synchronized void checkPin(int peer, Certificate shown, boolean local) throws SSLException {
        if (mode != Mode.JOB_KEYS || pins.isEmpty()) {
            return;
        }
        byte[] pin = pins.get(peer);
        try {
            if (pin.length == 0 && !local) {
                throw new SSLException(
                        "rank " + peer + " joined as if the job had one host, but connects from another");
            }
            if (pin.length > 0 && !MessageDigest.isEqual(pin, JobKey.hashOf(shown))) {
                throw new SSLException("the certificate is not the one that rank " + peer + " gave the launcher");
            }
        } catch (CertificateEncodingException e) {
            throw new SSLException("the certificate of rank " + peer + " is damaged", e);
        }
    }

    private synchronized JobKey key() {
        if (key == null) {
            key = JobKey.make();
        }
        return key;
    }
}

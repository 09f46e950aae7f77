package dev.reprise.internal.net;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.internal.config.Config;
import dev.reprise.internal.config.Setting;
import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Reads the stores that the TLS settings name. */
final class KeyStores {
    private KeyStores() {}

    /** With no trust store, the key store is one too. The JDK's public authorities are never trusted. */
    static SSLContext load(Config config) {
        checkArgument(
                config.isGiven(Setting.TLS_KEY_STORE),
                "a TLS setting is given, but %s is not: each rank needs a key and its certificate",
                Setting.TLS_KEY_STORE.variable());
        Setting trusted = config.isGiven(Setting.TLS_TRUST_STORE) ? Setting.TLS_TRUST_STORE : Setting.TLS_KEY_STORE;
        char[] password =
                config.secret(Setting.TLS_KEY_STORE_PASSWORD).orElse("").toCharArray();
        char[] trustPassword = config.secret(Setting.TLS_TRUST_STORE_PASSWORD)
                .map(String::toCharArray)
                .orElse(password);
        try {
            KeyStore own = read(config, Setting.TLS_KEY_STORE, password);
            KeyStore others = trusted == Setting.TLS_KEY_STORE ? own : read(config, trusted, trustPassword);

            checkArgument(others.size() > 0, "%s: %s holds no certificate", trusted.variable(), config.text(trusted));

            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(others);
            X509TrustManager judge = (X509TrustManager) trust.getTrustManagers()[0];
            String alias = choose(own, judge, config.text(Setting.TLS_KEY_STORE));
            return new Identity((PrivateKey) own.getKey(alias, password), chainOf(own, alias)).context(judge);
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException(
                    Setting.TLS_KEY_STORE.variable() + ": cannot use the key: " + e.getMessage(), e);
        }
    }

    private static KeyStore read(Config config, Setting store, char[] password) {
        try {
            return KeyStore.getInstance(new File(config.text(store)), password);
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "%s: cannot read %s as a PKCS #12 or JKS store with the password in %s_PASSWORD_FILE: %s"
                            .formatted(store.variable(), config.text(store), store.variable(), e.getMessage()),
                    e);
        }
    }

    /**
     * The key to show. A store may also hold one that has expired, or one for another service. The peers are taken to
     * trust what this rank trusts, so of several keys the newest that this rank would accept is chosen.
     */
    private static String choose(KeyStore store, X509TrustManager judge, String path) throws GeneralSecurityException {
        String source = Setting.TLS_KEY_STORE.variable() + ": " + path;
        Map<String, X509Certificate[]> chains = new TreeMap<>();
        for (String alias : Collections.list(store.aliases())) {
            if (store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)) {
                chains.put(alias, chainOf(store, alias));
            }
        }
        checkArgument(!chains.isEmpty(), "%s holds no private key", source);
        return chains.entrySet().stream()
                .filter(key -> chains.size() == 1 || accepts(judge, key.getValue()))
                .max(Comparator.comparing(key -> key.getValue()[0].getNotBefore()))
                .orElseThrow(() -> new IllegalArgumentException(source + " holds the keys " + chains.keySet()
                        + ", and none has a valid certificate that this rank trusts: keep only the one to show"))
                .getKey();
    }

    private static boolean accepts(X509TrustManager judge, X509Certificate[] chain) {
        try {
            chain[0].checkValidity();
            judge.checkClientTrusted(chain, chain[0].getPublicKey().getAlgorithm());
            return true;
        } catch (CertificateException refused) {
            return false;
        }
    }

    private static X509Certificate[] chainOf(KeyStore store, String alias) throws GeneralSecurityException {
        return Arrays.stream(store.getCertificateChain(alias))
                .map(X509Certificate.class::cast)
                .toArray(X509Certificate[]::new);
    }
}

package dev.reprise.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Collections;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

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
        char[] password = config.text(Setting.TLS_KEY_STORE_PASSWORD).toCharArray();
        char[] trustPassword = config.optional(Setting.TLS_TRUST_STORE_PASSWORD)
                .map(String::toCharArray)
                .orElse(password);
        try {
            KeyStore own = read(config, Setting.TLS_KEY_STORE, password);
            KeyStore others = trusted == Setting.TLS_KEY_STORE ? own : read(config, trusted, trustPassword);
            checkArgument(
                    hasKey(own),
                    "%s: %s holds no private key",
                    Setting.TLS_KEY_STORE.variable(),
                    config.text(Setting.TLS_KEY_STORE));
            checkArgument(others.size() > 0, "%s: %s holds no certificate", trusted.variable(), config.text(trusted));
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(own, password);
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(others);
            SSLContext context = SSLContext.getInstance("TLSv1.3");
            context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
            return context;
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
                    "%s: cannot read %s as a PKCS #12 or JKS store with the password in %s_PASSWORD: %s"
                            .formatted(store.variable(), config.text(store), store.variable(), e.getMessage()),
                    e);
        }
    }

    private static boolean hasKey(KeyStore store) throws GeneralSecurityException {
        for (String alias : Collections.list(store.aliases())) {
            if (store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)) {
                return true;
            }
        }
        return false;
    }
}

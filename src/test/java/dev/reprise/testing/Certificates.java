package dev.reprise.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Suppliers;
import dev.reprise.api.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Key stores with one self-signed certificate each, which {@code keytool} makes once in a JVM. */
public enum Certificates {
    VALID("-validity", "2"),
    STRANGER("-validity", "2"),
    EXPIRED("-startdate", "-3d", "-validity", "1");

    public static final String PASSWORD = "a test's password";

    private final Supplier<Path> store;

    Certificates(String... dates) {
        store = Suppliers.memoize(() -> make(dates));
    }

    public String path() {
        return store.get().toString();
    }

    /** Its key and certificate. */
    public KeyStore.PrivateKeyEntry entry() throws IOException, GeneralSecurityException {
        return (KeyStore.PrivateKeyEntry) KeyStore.getInstance(store.get().toFile(), PASSWORD.toCharArray())
                .getEntry("mykey", new KeyStore.PasswordProtection(PASSWORD.toCharArray()));
    }

    public Settings settings() {
        return Settings.defaults()
                .with("transports", "tcp")
                .with("tls.key.store", path())
                .with("tls.key.store.password", PASSWORD);
    }

    private Path make(String... dates) {
        try {
            Path folder = Files.createTempDirectory("reprise-keys-");
            Path file = folder.resolve("store.p12");
            folder.toFile().deleteOnExit();
            file.toFile().deleteOnExit();
            List<String> command = new ArrayList<>(List.of(
                    Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                    "-J-XX:TieredStopAtLevel=1",
                    "-genkeypair",
                    "-keyalg",
                    "EC",
                    "-dname",
                    "CN=" + name(),
                    "-keystore",
                    file.toString(),
                    "-storepass",
                    PASSWORD));
            command.addAll(List.of(dates));
            Process keytool =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(keytool.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            assertThat(keytool.onExit().join().exitValue()).as(output).isZero();
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

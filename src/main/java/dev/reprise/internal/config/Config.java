package dev.reprise.internal.config;

import dev.reprise.api.Settings;
import dev.reprise.internal.wire.Log;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The settings of one rank, gathered from the program, the system properties and the environment, and checked. */
public final class Config {
    private static final String PROPERTY_PREFIX = "reprise.";
    private static final String VARIABLE_PREFIX = "REPRISE_";

    private final Map<Setting, String> values = new EnumMap<>(Setting.class);

    private volatile @Nullable SSLContext tls;

    private Config() {}

    public static Config of(Settings settings) {
        Map<String, String> properties = new HashMap<>();
        System.getProperties()
                .stringPropertyNames()
                .forEach(name -> properties.put(name, System.getProperty(name, "")));
        return of(settings, properties, System.getenv());
    }

    public static Config of(Settings settings, Map<String, String> properties, Map<String, String> environment) {
        Config config = new Config();
        environment.forEach((name, value) -> {
            if (name.startsWith(VARIABLE_PREFIX)) {
                String key = name.substring(VARIABLE_PREFIX.length());
                // Other programs put such names there too (Kubernetes does, for a service called "reprise").
                if (find(key).isPresent() || resemblesASetting(key)) {
                    config.set(name, key, value);
                } else {
                    Log.get().log(System.Logger.Level.WARNING, "{0} is not a setting, and has no effect", name);
                }
            }
        });
        properties.forEach((name, value) -> {
            if (name.startsWith(PROPERTY_PREFIX)) {
                config.set("-D" + name, name.substring(PROPERTY_PREFIX.length()), value);
            }
        });
        settings.asMap().forEach((name, value) -> config.set(name, name, value));
        config.tls = settings.tls().orElse(null);
        return config;
    }

    public Optional<String> optional(Setting setting) {
        return Optional.of(text(setting)).filter(text -> !text.isEmpty());
    }

    /** Whether the user has chosen a value, be it the default. */
    public boolean isGiven(Setting setting) {
        return values.containsKey(setting);
    }

    /** Whether TLS is asked for, in any way. */
    public boolean usesTls() {
        return tls != null
                || isGiven(Setting.TLS_KEY_STORE)
                || isGiven(Setting.TLS_KEY_STORE_PASSWORD)
                || isGiven(Setting.TLS_TRUST_STORE)
                || isGiven(Setting.TLS_TRUST_STORE_PASSWORD);
    }

    /** The program's context, or else the one that the settings describe, which is loaded at the first call. */
    public synchronized Optional<SSLContext> tls() {
        if (tls == null && usesTls()) {
            tls = KeyStores.load(this);
        }
        return Optional.ofNullable(tls);
    }

    public String text(Setting setting) {
        return values.getOrDefault(setting, setting.fallback());
    }

    public int number(Setting setting) {
        return Values.natural(text(setting));
    }

    public long bytes(Setting setting) {
        return Values.bytes(text(setting));
    }

    public Duration duration(Setting setting) {
        return Values.duration(text(setting));
    }

    private void set(String source, String key, String value) {
        Setting setting = find(key)
                .orElseThrow(() -> new IllegalArgumentException(source + " is not a setting; the settings are "
                        + Arrays.stream(Setting.values()).map(Setting::key).toList()));
        if (value.isBlank()) {
            values.remove(setting);
            return;
        }
        try {
            setting.parse(value);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(source + ": " + e.getMessage(), e);
        }
        values.put(setting, value.strip());
    }

    private static Optional<Setting> find(String key) {
        String name = key.replace('.', '_').replace('-', '_');
        return Arrays.stream(Setting.values())
                .filter(setting -> setting.name().equalsIgnoreCase(name))
                .findFirst();
    }

    /** Whether dropping at most one letter from each makes the key and a setting's name equal. */
    private static boolean resemblesASetting(String key) {
        Set<String> variants = lessOneLetter(key);
        return Arrays.stream(Setting.values())
                .anyMatch(setting -> !Collections.disjoint(variants, lessOneLetter(setting.name())));
    }

    private static Set<String> lessOneLetter(String word) {
        Set<String> variants = new HashSet<>(Set.of(word));
        for (int i = 0; i < word.length(); i++) {
            variants.add(word.substring(0, i) + word.substring(i + 1));
        }
        return variants;
    }
}

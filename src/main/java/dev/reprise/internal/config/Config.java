package dev.reprise.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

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

/** The settings of one rank, gathered from the program, the system properties and the environment, and checked. */
public final class Config {
    private static final String PROPERTY_PREFIX = "reprise.";
    private static final String VARIABLE_PREFIX = "REPRISE_";

    private final Map<Setting, String> values = new EnumMap<>(Setting.class);

    /** A secret's file is read once, since it may be a pipe. */
    private final Map<Setting, String> secrets = new EnumMap<>(Setting.class);

    private final Settings settings;

    private Config(Settings settings) {
        this.settings = settings;
    }

    public static Config of(Settings settings) {
        Map<String, String> properties = new HashMap<>();
        System.getProperties()
                .stringPropertyNames()
                .forEach(name -> properties.put(name, System.getProperty(name, "")));
        return of(settings, properties, System.getenv());
    }

    public static Config of(Settings settings, Map<String, String> properties, Map<String, String> environment) {
        Config config = new Config(settings);
        Map<Setting, String> given = new EnumMap<>(Setting.class);
        environment.forEach((name, value) -> {
            if (name.startsWith(VARIABLE_PREFIX)) {
                String key = name.substring(VARIABLE_PREFIX.length());
                // Other programs put such names there too (Kubernetes does, for a service called "reprise").
                if (find(key).isPresent() || resemblesASetting(key)) {
                    take(given, name, key, value);
                } else {
                    Log.get().log(System.Logger.Level.WARNING, "{0} is not a setting, and has no effect", name);
                }
            }
        });
        config.override(given);
        properties.forEach((name, value) -> {
            if (name.startsWith(PROPERTY_PREFIX)) {
                take(given, "-D" + name, name.substring(PROPERTY_PREFIX.length()), value);
            }
        });
        config.override(given);
        settings.asMap().forEach((name, value) -> take(given, name, name, value));
        config.override(given);
        return config;
    }

    public Optional<String> optional(Setting setting) {
        return Optional.of(text(setting)).filter(text -> !text.isEmpty());
    }

    /** Whether the user has chosen a value, be it the default. */
    public boolean isGiven(Setting setting) {
        return values.containsKey(setting);
    }

    /** A secret, whether it was given as such or in a file. */
    public synchronized Optional<String> secret(Setting setting) {
        Setting file = setting.otherForm().orElseThrow();
        return isGiven(file)
                ? Optional.of(secrets.computeIfAbsent(file, _ -> SecretFile.read(file, text(file))))
                : optional(setting);
    }

    /** Whether the user has keys for TLS, or has tried to say so. */
    public boolean hasOwnKeys() {
        return tls().isPresent()
                || values.keySet().stream().anyMatch(setting -> setting.name().startsWith("TLS_"));
    }

    /** The program's own context. */
    public Optional<SSLContext> tls() {
        return settings.tls();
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

    /** Moves in what one source has given. Either form of a secret overrides both forms from an earlier source. */
    private void override(Map<Setting, String> given) {
        given.forEach((setting, value) -> {
            if (value.isEmpty()) {
                values.remove(setting);
                return;
            }
            setting.otherForm().ifPresent(other -> {
                checkArgument(
                        given.getOrDefault(other, "").isEmpty(),
                        "%s and %s are both set: keep only the file",
                        setting.variable(),
                        other.variable());
                values.remove(other);
            });
            values.put(setting, value);
        });
        given.clear();
    }

    private static void take(Map<Setting, String> given, String source, String key, String value) {
        Setting setting = find(key)
                .orElseThrow(() -> new IllegalArgumentException(source + " is not a setting; the settings are "
                        + Arrays.stream(Setting.values()).map(Setting::key).toList()));
        try {
            if (!value.isBlank()) {
                setting.parse(value);
            }
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(source + ": " + e.getMessage(), e);
        }
        given.put(setting, value.strip());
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

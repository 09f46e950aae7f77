package dev.reprise.internal.config;

import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/**
 * Every setting. {@code HEARTBEAT_TIMEOUT} is {@code -Dreprise.heartbeat.timeout} or {@code REPRISE_HEARTBEAT_TIMEOUT}.
 */
public enum Setting {
    TRANSPORTS("shm,tcp", Values::transports),
    SYNC("auto", Values::sync),
    PROGRESS("wake", Values::progress),
    RULES,
    MEMORY_LIMIT("", Values::bytes),

    HOST,
    INTERFACE,
    TRANSFERS_PER_PEER("4", Values::positive),
    TRANSFERS_TOTAL("32", Values::positive),
    DIALS("16", Values::positive),
    BOUNCE_BUFFERS("16", Values::positive),

    TCP_SEND_BUFFER("256KiB", Values::bytes),
    UCX_HOME,
    ENCRYPTION("on", Values::isOn),
    TLS_KEY_STORE,
    TLS_KEY_STORE_PASSWORD,
    TLS_KEY_STORE_PASSWORD_FILE,
    TLS_TRUST_STORE,
    TLS_TRUST_STORE_PASSWORD,
    TLS_TRUST_STORE_PASSWORD_FILE,

    HEARTBEAT_TIMEOUT("30s", Values::duration),
    STALL_REPORT("60s", Values::duration),
    CLOSE_TIMEOUT("", Values::duration),
    TRACE,
    PROFILE("off", Values::isOn),

    RANK("", Values::natural),
    SIZE("", Values::positive),
    RENDEZVOUS,
    TOKEN,
    TOKEN_FILE,
    OUTCOME_FILE,
    JOIN_TIMEOUT("120s", Values::duration);

    private final String fallback;

    @SuppressWarnings("ImmutableEnumChecker") // The parsers are static methods.
    private final Function<String, ?> parser;

    Setting() {
        this("", Function.identity());
    }

    Setting(String fallback, Function<String, ?> parser) {
        this.fallback = fallback;
        this.parser = parser;
    }

    /** The name in {@code Settings}, and after {@code reprise.} in a system property. */
    public String key() {
        return name().toLowerCase(Locale.ROOT).replace('_', '.');
    }

    public String variable() {
        return "REPRISE_" + name();
    }

    /** The default, or the empty string if there is none. */
    public String fallback() {
        return fallback;
    }

    /** For a secret, the setting that names a file with it; and for that setting, the secret. */
    Optional<Setting> otherForm() {
        return Optional.ofNullable(
                switch (this) {
                    case TOKEN -> TOKEN_FILE;
                    case TOKEN_FILE -> TOKEN;
                    case TLS_KEY_STORE_PASSWORD -> TLS_KEY_STORE_PASSWORD_FILE;
                    case TLS_KEY_STORE_PASSWORD_FILE -> TLS_KEY_STORE_PASSWORD;
                    case TLS_TRUST_STORE_PASSWORD -> TLS_TRUST_STORE_PASSWORD_FILE;
                    case TLS_TRUST_STORE_PASSWORD_FILE -> TLS_TRUST_STORE_PASSWORD;
                    default -> null;
                });
    }

    Object parse(String text) {
        return parser.apply(text);
    }
}

package dev.reprise.api;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CheckReturnValue;
import java.io.Serializable;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Settings given by the program. Each overrides the system property {@code reprise.name}, which overrides the
 * environment variable {@code REPRISE_NAME}. Names and values are checked on joining. Immutable.
 */
public final class Settings implements Serializable {
    private static final long serialVersionUID = 1;
    private static final Settings DEFAULTS = new Settings(new TreeMap<>(), null);

    /** The overrides, by name. */
    private final TreeMap<String, String> values;

    /** The program's context for TLS, if it gave one. */
    @SuppressWarnings("serial") // Serialising it must fail: without it, the ranks would not check their certificates.
    private final @Nullable SSLContext tls;

    private Settings(TreeMap<String, String> values, @Nullable SSLContext tls) {
        this.values = values;
        this.tls = tls;
    }

    /** {@return settings that override nothing} */
    public static Settings defaults() {
        return DEFAULTS;
    }

    /**
     * {@return these settings and one more}
     *
     * @param name for example {@code transports} or {@code heartbeat.timeout}
     * @param value as it would be written in the environment
     */
    @CheckReturnValue
    public Settings with(String name, String value) {
        TreeMap<String, String> more = new TreeMap<>(values);
        more.put(requireNonNull(name, "name"), requireNonNull(value, "value"));
        return new Settings(more, tls);
    }

    /**
     * {@return these settings, with TLS between hosts from the program's own context} It takes the place of the {@code
     * tls.*} settings. The result cannot be serialised.
     *
     * @param context has this rank's key and certificate, and trusts those of the others
     */
    @CheckReturnValue
    public Settings withTls(SSLContext context) {
        return new Settings(values, requireNonNull(context, "context"));
    }

    /** {@return what {@link #withTls} was given} */
    public Optional<SSLContext> tls() {
        return Optional.ofNullable(tls);
    }

    /** {@return the overrides, by name} */
    public Map<String, String> asMap() {
        return Collections.unmodifiableMap(values);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Settings that && values.equals(that.values) && Objects.equals(tls, that.tls);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    /** {@return the overrides, with the token and the passwords masked} */
    @Override
    public String toString() {
        Map<String, String> shown = new TreeMap<>(values);
        shown.replaceAll((name, value) -> name.matches("(?is).*(token|password)(?!.file$).*") ? "***" : value);
        return shown.toString();
    }
}

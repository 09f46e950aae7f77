package dev.reprise.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import dev.reprise.api.Sync;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the values that people type. Each error quotes the text and says what would do. */
public final class Values {
    public static final ImmutableList<String> TRANSPORTS = ImmutableList.of("shm", "tcp", "ucx");

    private static final Pattern BYTES = Pattern.compile("(\\d{1,18})\\s*(?:b|([kmgt])(?:i|ib|b)?)?");
    private static final Pattern DURATION = Pattern.compile("(\\d{1,7}(?:\\.\\d+)?)\\s*(ms|s|m|min)?");

    private Values() {}

    /** {@code 65536}, {@code 64k}, {@code 64K}, {@code 64KB} and {@code 64KiB} are all the same. */
    public static long bytes(String text) {
        Matcher size = BYTES.matcher(normal(text));
        checkArgument(size.matches(), "'%s' is not a size such as 512, 64KiB or 4M", text);
        int shift = size.group(2) == null ? 0 : 10 * (1 + "kmgt".indexOf(size.group(2)));
        long count = Long.parseLong(size.group(1));
        checkArgument(count <= Long.MAX_VALUE >> shift, "'%s' overflows 64 bits", text);
        return count << shift;
    }

    /** A bare number is in seconds. */
    public static Duration duration(String text) {
        Matcher time = DURATION.matcher(normal(text));
        checkArgument(time.matches(), "'%s' is not a time such as 500ms, 30s or 2m", text);
        double nanosPerUnit = switch (Objects.requireNonNullElse(time.group(2), "s")) {
            case "ms" -> 1e6;
            case "m", "min" -> 60e9;
            default -> 1e9;
        };
        Duration duration = Duration.ofNanos((long) (Double.parseDouble(time.group(1)) * nanosPerUnit));
        checkArgument(duration.isPositive(), "'%s' is not above zero", text);
        return duration;
    }

    public static int natural(String text) {
        checkArgument(normal(text).matches("\\d{1,9}"), "'%s' is not a whole number of 0 or more", text);
        return Integer.parseInt(normal(text));
    }

    public static int positive(String text) {
        checkArgument(normal(text).matches("0*[1-9]\\d{0,8}"), "'%s' is not a whole number of 1 or more", text);
        return Integer.parseInt(normal(text));
    }

    public static Sync sync(String text) {
        return Arrays.stream(Sync.values())
                .filter(sync -> sync.name().equalsIgnoreCase(text.strip()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("'" + text + "' is not auto, pscw or passive"));
    }

    public static String progress(String text) {
        checkArgument(normal(text).matches("off|wake|spin"), "'%s' is not off, wake or spin", text);
        return normal(text);
    }

    public static boolean isOn(String text) {
        checkArgument(normal(text).matches("on|off"), "'%s' is not on or off", text);
        return normal(text).equals("on");
    }

    public static List<String> transports(String text) {
        List<String> names = Splitter.on(',').trimResults().splitToList(normal(text));
        for (String name : names) {
            checkArgument(TRANSPORTS.contains(name), "transport '%s' is not one of %s", name, TRANSPORTS);
        }
        return names;
    }

    private static String normal(String text) {
        return text.strip().toLowerCase(Locale.ROOT);
    }
}

package dev.reprise.cli.tune;

import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Sync;
import dev.reprise.cli.bench.Measurement;
import dev.reprise.spi.Topology;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Picks a winner for each size, and writes rules that claim no more than was measured. */
final class TunedRules {
    /** The winner of one size keeps the next unless it is beaten by more than this, so that noise makes no rules. */
    static final double MARGIN = 1.05;
    /** A winner holds halfway to the next size, on a scale of logarithms. */
    private static final int REACH = 2;
    /** Below this, all sizes cost the same. */
    private static final long TINY_BYTES = 64;

    private final String setting;
    private final Map<Kind, List<SizeRange>> ranges = new LinkedHashMap<>();

    /** Consecutive sizes that one candidate won, the last of them with {@code latest}. */
    private record SizeRange(long firstBytes, Measurement latest) {}

    TunedRules(Topology topology, boolean allocated) {
        setting = "ranks=%s hosts=%s transport=%s allocated=%s"
                .formatted(topology.size(), topology.hosts(), topology.transport(), allocated ? "yes" : "no");
    }

    /**
     * The fastest at a collective's next size, {@link TuneOptions#STEP} times the last, or the last winner if close.
     */
    Measurement favourite(Kind kind, List<Measurement> results) {
        Measurement fastest = Collections.min(results, Comparator.comparingDouble(Measurement::p50));
        return results.stream()
                .filter(result -> continuesRange(kind, result) && result.p50() <= MARGIN * fastest.p50())
                .findFirst()
                .orElse(fastest);
    }

    /** Makes a rule of a winner. Sizes that have none stay with the shipped rules. */
    void add(Kind kind, Measurement winner) {
        boolean continues = continuesRange(kind, winner);
        List<SizeRange> earlier = ranges.computeIfAbsent(kind, _ -> new ArrayList<>());
        earlier.add(new SizeRange(continues ? earlier.removeLast().firstBytes : winner.bytes(), winner));
    }

    private boolean continuesRange(Kind kind, Measurement result) {
        List<SizeRange> earlier = ranges.getOrDefault(kind, List.of());
        return !earlier.isEmpty()
                && isSame(result, earlier.getLast().latest)
                && earlier.getLast().latest.bytes() * TuneOptions.STEP >= result.bytes();
    }

    String text() {
        StringBuilder text = new StringBuilder("reprise rules 1\n");
        text.append(
                "# Measured by 'reprise tune', on doubles. Plans that match no line are left to the shipped rules.\n");
        ranges.forEach((kind, list) -> {
            text.append('\n');
            list.forEach(range -> text.append(rule(kind, range, range.equals(list.getFirst()))));
        });
        return text.toString();
    }

    private String rule(Kind kind, SizeRange range, boolean isFirst) {
        List<String> words = new ArrayList<>(List.of(kind.toString(), setting));
        if (kind != Kind.BARRIER && kind != Kind.BROADCAST) {
            words.add("in-place=no");
        }
        if (!isFirst || range.firstBytes > TINY_BYTES) {
            words.add("bytes>" + size(range.firstBytes / REACH));
        }
        if (kind != Kind.BARRIER) {
            words.add("bytes<=" + size(range.latest.bytes() * REACH));
        }
        return String.join(" ", words) + " -> " + range.latest.algorithm() + " " + word(range.latest.sync()) + "\n";
    }

    static boolean isSame(Measurement one, Measurement other) {
        return one.algorithm().equals(other.algorithm()) && one.sync() == other.sync();
    }

    static String word(Sync sync) {
        return sync.name().toLowerCase(Locale.ROOT);
    }

    /** In the largest unit that divides it. */
    static String size(long bytes) {
        int unit = bytes == 0 ? 0 : Math.min(3, Long.numberOfTrailingZeros(bytes) / 10);
        return (bytes >> (10 * unit)) + List.of("", "KiB", "MiB", "GiB").get(unit);
    }
}

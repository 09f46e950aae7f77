package dev.reprise.internal.profile;

import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The table that ends a profiled job. It adds up the ranks' profiles as they come. */
public final class ProfileTable {
    private static final int MOST_NAMED_RANKS = 16;

    private final int size;
    private final Map<String, Line> lines = new TreeMap<>();
    private final Delays delays = new Delays();
    private final BitSet missing = new BitSet();
    private final BitSet unfinished = new BitSet();
    private long nanos;

    private static final class Line {
        final String name;
        final Delays delays = new Delays();
        long calls;
        long bytes;
        long nanos;
        long waitingNanos;

        /** A name is the user's text, and must neither break the line nor command the terminal. */
        Line(String name) {
            this.name = name.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", " ");
        }

        void add(int rank, RankProfile.Row row) {
            calls += row.calls();
            bytes += row.bytes();
            nanos += row.nanos();
            waitingNanos += row.waitingNanos();
            delays.add(rank, row.waitingNanos(), row.awaited());
        }
    }

    public ProfileTable(int size) {
        this.size = size;
        missing.set(0, size);
    }

    /** Only a rank's first profile counts. */
    public void add(int rank, RankProfile profile) {
        if (!lacks(rank)) {
            return;
        }
        missing.clear(rank);
        unfinished.set(rank, !profile.finished());
        nanos += profile.nanos();
        long waitingNanos = 0;
        Map<Integer, Long> awaited = new HashMap<>();
        for (RankProfile.Row row : profile.rows()) {
            lines.computeIfAbsent(Tallies.keyIn(lines, row.name()), Line::new).add(rank, row);
            waitingNanos += row.waitingNanos();
            row.awaited().forEach((peer, waited) -> awaited.merge(peer, waited, Long::sum));
        }
        delays.add(rank, waitingNanos, awaited);
    }

    public boolean lacks(int rank) {
        return missing.get(rank);
    }

    /** The calls that took longest come first. */
    public String format() {
        List<Line> sorted = lines.values().stream()
                .sorted(Comparator.comparingLong(line -> -line.nanos))
                .toList();
        int width = sorted.stream().mapToInt(line -> line.name.length()).reduce("call".length(), Math::max);
        String columns = "%-" + width + "s  %11s  %17s  %12s  %12s  %s";
        StringJoiner text = new StringJoiner("\n", "", "\n");
        int ranks = size - missing.cardinality();
        text.add("Reprise profile: sums over %s %s, which ran for %s ms in all"
                .formatted(ranks, ranks == 1 ? "rank" : "ranks", millis(nanos)));
        text.add(columns.formatted("call", "count", "bytes", "time ms", "waiting ms", "waited for most"));
        for (Line line : sorted) {
            text.add(columns.formatted(
                    line.name,
                    grouped(line.calls),
                    grouped(line.bytes),
                    millis(line.nanos),
                    millis(line.waitingNanos),
                    line.delays.slowest(missing).map(rank -> "rank " + rank).orElse("-")));
        }
        text.add(delays.slowest(missing).map(this::verdictOn).orElse("No rank waited for another."));
        if (!unfinished.isEmpty()) {
            text.add("Still at work, and counted only so far: " + list(unfinished) + ".");
        }
        if (!missing.isEmpty()) {
            text.add("Failed or did not answer, and not counted: " + list(missing) + ".");
        }
        return text.toString();
    }

    private String verdictOn(int rank) {
        String own = lacks(rank) ? "" : ", and it waited " + millis(delays.waitingNanos(rank)) + " ms itself";
        return "The others waited most for rank %s: up to %s ms each%s."
                .formatted(rank, millis(delays.awaitedNanos(rank)), own);
    }

    private static String list(BitSet ranks) {
        int more = ranks.cardinality() - MOST_NAMED_RANKS;
        return ranks.stream()
                .limit(MOST_NAMED_RANKS)
                .mapToObj(Integer::toString)
                .collect(Collectors.joining(
                        ", ", ranks.cardinality() == 1 ? "rank " : "ranks ", more > 0 ? " and " + more + " more" : ""));
    }

    private static String grouped(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    private static String millis(long nanos) {
        return String.format(Locale.ROOT, "%,.1f", nanos / 1e6);
    }
}

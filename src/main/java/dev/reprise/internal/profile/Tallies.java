package dev.reprise.internal.profile;

import java.util.HashMap;
import java.util.Map;

/** One rank's {@link Tally} for each name. Guarded by the progress lock. */
public final class Tallies {
    private static final int MOST_NAMES = 1024;
    private static final int LONGEST_NAME = 256;
    private static final String OTHERS = "(other names)";

    private final Map<String, Tally> byName = new HashMap<>();
    private final long began = System.nanoTime();

    Tallies() {}

    public Tally of(String name) {
        return byName.computeIfAbsent(keyIn(byName, name), _ -> new Tally());
    }

    public RankProfile snapshot(boolean finished) {
        long now = System.nanoTime();
        return new RankProfile(
                finished,
                now - began,
                byName.entrySet().stream()
                        .map(entry -> entry.getValue().toRow(entry.getKey(), now))
                        .toList());
    }

    /** The key of a name in a map that must stay bounded, even if a program gives each call a name of its own. */
    static String keyIn(Map<String, ?> rows, String name) {
        String key = name.length() <= LONGEST_NAME ? name : name.substring(0, LONGEST_NAME);
        return rows.size() < MOST_NAMES || rows.containsKey(key) ? key : OTHERS;
    }
}

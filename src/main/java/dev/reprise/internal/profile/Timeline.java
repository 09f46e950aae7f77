package dev.reprise.internal.profile;

import java.util.List;
import java.util.stream.LongStream;

/** The latest spans of one rank, in a ring. Adding one allocates nothing. */
final class Timeline {
    static final int CAPACITY = 1 << 16;

    private final long[] begins = new long[CAPACITY];
    private final long[] ends = new long[CAPACITY];
    private final long[] numbers = new long[CAPACITY];
    private final int[] peers = new int[CAPACITY];
    private final String[] names = new String[CAPACITY];
    private final Track[] tracks = new Track[CAPACITY];
    private long added;

    /** One row of the picture. It shows either a plan's replays, or all the {@link Span}s of one name. */
    record Track(int id, String name, boolean ofSpans) {}

    /**
     * Times are {@link System#nanoTime}s.
     *
     * @param number of the replay, or else of a span's bytes
     * @param peer of a span
     */
    record Entry(Track track, String name, long number, int peer, long begin, long end) {}

    void add(Track track, String name, long replay, long begin, long end) {
        add(track, name, replay, 0, begin, end);
    }

    void addCall(Track track, int peer, long bytes, long begin, long end) {
        add(track, track.name, bytes, peer, begin, end);
    }

    private synchronized void add(Track track, String name, long number, int peer, long begin, long end) {
        int at = (int) (added++ % CAPACITY);
        tracks[at] = track;
        names[at] = name;
        numbers[at] = number;
        peers[at] = peer;
        begins[at] = begin;
        ends[at] = end;
    }

    /** Takes out all that is there, oldest first. */
    synchronized List<Entry> drain() {
        List<Entry> entries = LongStream.range(Math.max(0, added - CAPACITY), added)
                .mapToInt(number -> (int) (number % CAPACITY))
                .mapToObj(at -> new Entry(tracks[at], names[at], numbers[at], peers[at], begins[at], ends[at]))
                .toList();
        added = 0;
        return entries;
    }
}

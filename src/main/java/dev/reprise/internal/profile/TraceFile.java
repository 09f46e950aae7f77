package dev.reprise.internal.profile;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.math.BigDecimal;
import java.nio.channels.FileLock;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * One job's trace, in the JSON array format that Perfetto reads. Each rank adds its part, and leaves the array closed.
 *
 * @param origin the {@link System#nanoTime} of the job's start. Viewers read times as doubles, in which microseconds
 *     since 1970 would lose their decimals
 */
record TraceFile(Path path, long origin) {
    private static final String END = "\n]\n";

    void append(int rank, List<Timeline.Entry> entries) throws IOException {
        byte[] events = (describe(rank, entries) + END).getBytes(StandardCharsets.UTF_8);
        // An interrupt would close the channel, and a file lock does not keep out other ranks of this JVM.
        boolean interrupted = Thread.interrupted();
        synchronized (TraceFile.class) {
            try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
                    FileLock _ = file.getChannel().lock()) {
                boolean first = file.length() == 0;
                file.seek(first ? 0 : file.length() - END.length());
                file.writeBytes(first ? "[\n" : ",\n");
                file.write(events);
            } finally {
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
        }
    }

    private String describe(int rank, List<Timeline.Entry> entries) {
        StringJoiner events = new StringJoiner(",\n");
        events.add(title("process_name", rank, 0, "rank " + rank));
        entries.stream()
                .map(Timeline.Entry::track)
                .distinct()
                .forEach(track -> events.add(title("thread_name", rank, track.id(), track.name())));
        Map<Integer, Long> lastEnds = new HashMap<>();
        for (Timeline.Entry entry : entries) {
            Timeline.Track track = entry.track();
            long begin = entry.begin() - origin;
            long end = entry.end() - origin;
            String arguments = "\"replay\":" + entry.number();
            if (track.ofSpans()) {
                // Nonblocking calls overlap, which a viewer cannot draw in one row.
                begin = Math.max(begin, lastEnds.getOrDefault(track.id(), begin));
                lastEnds.put(track.id(), end);
                arguments = "\"peer\":" + entry.peer() + ",\"bytes\":" + entry.number();
            }
            events.add(head("X", entry.name(), rank, track.id()) + ",\"ts\":" + micros(begin) + ",\"dur\":"
                    + micros(end - begin) + ",\"args\":{" + arguments + "}}");
        }
        return events.toString();
    }

    private static String title(String of, int rank, int track, String name) {
        return head("M", of, rank, track) + ",\"args\":{\"name\":" + quote(name) + "}}";
    }

    /** Perfetto takes process 0 for the kernel's idle task, so ranks are shifted by one. */
    private static String head(String phase, String name, int rank, int track) {
        return "{\"ph\":\"" + phase + "\",\"name\":" + quote(name) + ",\"pid\":" + (rank + 1) + ",\"tid\":" + track;
    }

    private static String micros(long nanos) {
        return BigDecimal.valueOf(nanos, 3).toPlainString();
    }

    private static String quote(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"").replaceAll("\\p{Cntrl}", " ") + '"';
    }
}

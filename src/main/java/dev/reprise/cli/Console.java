package dev.reprise.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Merges the output of many processes, so that no line is mixed with another. */
final class Console {
    /** No flag stops a JVM from saying this, and the user did not ask for the module. */
    private static final byte[] INCUBATOR_WARNING = ("WARNING: Using incubator modules: jdk.incubator.vector"
                    + System.lineSeparator())
            .getBytes(StandardCharsets.US_ASCII);

    private static final Pattern UNCAUGHT = Pattern.compile("Exception in thread \"main\" (.+)");

    private static final int LONGEST_LINE = 1 << 20;
    private static final int READ_BYTES = 1 << 13;
    private static final Duration LINGER = Duration.ofSeconds(2);

    private final Sink out;
    private final Sink err;
    private final boolean tagged;
    private final List<Thread> pumps = new ArrayList<>();
    private final AtomicLong writes = new AtomicLong();
    private final Map<Integer, String> uncaught = new ConcurrentHashMap<>();

    /** With {@code tagged}, each line of a rank begins with its number. */
    Console(OutputStream out, OutputStream err, boolean tagged) {
        this.tagged = tagged;
        this.out = new Sink(out);
        this.err = new Sink(err);
    }

    void follow(int rank, InputStream stdout, InputStream stderr) {
        uncaught.remove(rank); // That was the process which this one replaces.
        pumps.add(Thread.ofPlatform().daemon().name("reprise-stdout").start(() -> pump(rank, stdout, out)));
        pumps.add(Thread.ofPlatform().daemon().name("reprise-stderr").start(() -> pump(rank, stderr, err)));
    }

    /** The first line of the exception that ended a rank's main thread, as the JVM printed it. */
    Optional<String> uncaught(int rank) {
        return Optional.ofNullable(uncaught.get(rank));
    }

    private void noteUncaught(int rank, ByteArrayOutputStream line) {
        Matcher found = UNCAUGHT.matcher(line.toString(StandardCharsets.UTF_8));
        if (found.find()) {
            uncaught.put(rank, found.group(1));
        }
    }

    /** Adds a line of the launcher's own. */
    void say(String message) {
        try {
            write(err, ("reprise: " + message + "\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for the last output. A process that a rank left behind may hold a pipe open, so silence ends it too. */
    void drain() {
        for (Thread pump : pumps) {
            while (pump.isAlive()) {
                long before = writes.get();
                Uninterruptibles.joinUninterruptibly(pump, LINGER);
                synchronized (this) { // Waits out a write to a slow reader.
                    if (pump.isAlive() && writes.get() == before) {
                        return;
                    }
                }
            }
        }
    }

    private void pump(int rank, InputStream source, Sink sink) {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        byte[] buffer = new byte[READ_BYTES];
        byte[] tag = (tagged ? "[" + rank + "] " : "").getBytes(StandardCharsets.US_ASCII);
        boolean split = false;
        try (source) {
            for (int count = source.read(buffer); count >= 0; count = source.read(buffer)) {
                int start = 0;
                for (int end = 1; end <= count; end++) {
                    if (buffer[end - 1] == '\n') {
                        line.write(buffer, start, end - start);
                        start = end;
                        if (sink == out || !Arrays.equals(line.toByteArray(), INCUBATOR_WARNING)) {
                            whole.write(tag, 0, split ? 0 : tag.length);
                            line.writeTo(whole);
                        }
                        if (sink == err) {
                            noteUncaught(rank, line);
                        }
                        line.reset();
                        split = false;
                    }
                }
                line.write(buffer, start, count - start);
                if (line.size() > LONGEST_LINE) {
                    whole.write(tag, 0, split ? 0 : tag.length);
                    line.writeTo(whole);
                    line.reset();
                    split = true;
                }
                write(sink, whole.toByteArray());
                whole.reset();
            }
            whole.write(tag, 0, split || line.size() == 0 ? 0 : tag.length);
            line.writeTo(whole);
            write(sink, whole.toByteArray());
        } catch (IOException e) {
            System.getLogger("dev.reprise").log(System.Logger.Level.WARNING, "some of a rank's output is lost: " + e);
        }
    }

    private synchronized void write(Sink sink, byte[] bytes) throws IOException {
        if (bytes.length == 0) {
            return;
        }
        if (sink.inMidLine != null && !sink.inMidLine.equals(Thread.currentThread())) {
            sink.stream.write('\n');
        }
        sink.stream.write(bytes);
        sink.stream.flush();
        sink.inMidLine = bytes[bytes.length - 1] == '\n' ? null : Thread.currentThread();
        writes.incrementAndGet();
    }

    private static final class Sink {
        final OutputStream stream;

        /** The writer whose last line is not ended. */
        @Nullable
        Thread inMidLine;

        Sink(OutputStream stream) {
            this.stream = stream;
        }
    }
}

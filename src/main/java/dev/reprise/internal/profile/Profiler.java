package dev.reprise.internal.profile;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.internal.wire.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One rank's profiling. While neither a trace nor JFR is on, all that it costs is {@link #isOn}. */
public final class Profiler {
    private static final int CLOCK_READINGS = 16;

    private final int rank;
    private final @Nullable Trace trace;
    private int tracks;

    private record Trace(Timeline timeline, TraceFile file, Thread atExit) {}

    /** With a directory, keeps a timeline and writes it there on closing, or when the JVM is told to end. */
    public Profiler(int rank, Optional<Path> directory, String jobId, Instant jobStart) {
        this.rank = rank;
        trace = directory.map(folder -> begin(rank, folder, jobId, jobStart)).orElse(null);
    }

    /** Throws now, rather than when there is something to lose, if a trace could not be written there. */
    public static void prepare(Path directory) {
        try {
            checkArgument(
                    Files.isWritable(Files.createDirectories(directory)),
                    "REPRISE_TRACE: %s is not writable",
                    directory);
        } catch (IOException e) {
            throw new IllegalArgumentException("REPRISE_TRACE: cannot make the directory " + directory + ": " + e, e);
        }
    }

    private static Trace begin(int rank, Path directory, String jobId, Instant jobStart) {
        Timeline timeline = new Timeline();
        TraceFile file = new TraceFile(directory.resolve("reprise-" + jobId + ".json"), nanoTimeAt(jobStart));
        Thread atExit = new Thread(() -> write(rank, timeline, file), "reprise-trace");
        Runtime.getRuntime().addShutdownHook(atExit);
        return new Trace(timeline, file, atExit);
    }

    /**
     * Wall-clock time is what ranks on different hosts have in common. A pause between reading the two clocks would
     * shift this rank against the others. It can only make the result later, so the earliest of a few is taken.
     */
    private static long nanoTimeAt(Instant past) {
        return LongStream.generate(() -> -past.until(Instant.now(), ChronoUnit.NANOS) + System.nanoTime())
                .limit(CLOCK_READINGS)
                .min()
                .orElseThrow();
    }

    public boolean isOn() {
        return trace != null || Events.mayBeRecorded();
    }

    /** Whether single steps are wanted. That never changes. */
    public boolean tracesSteps() {
        return trace != null;
    }

    /** Called under the progress lock. */
    public Probe probe(String work) {
        return new Probe(rank, new Timeline.Track(++tracks, work), trace == null ? null : trace.timeline);
    }

    public void onFailure(String work, String cause) {
        if (Events.mayBeRecorded()) {
            Probe.recordFailure(rank, work, cause);
        }
    }

    public void close() {
        if (trace != null) {
            write(rank, trace.timeline, trace.file);
            try {
                Runtime.getRuntime().removeShutdownHook(trace.atExit);
            } catch (IllegalStateException ending) {
                Log.get()
                        .log(
                                System.Logger.Level.DEBUG,
                                "the JVM is ending, and its hook finds the trace written",
                                ending);
            }
        }
    }

    private static void write(int rank, Timeline timeline, TraceFile file) {
        try {
            file.append(rank, timeline.drain());
        } catch (IOException e) {
            Log.get().log(System.Logger.Level.ERROR, "rank " + rank + " cannot write its trace to " + file.path(), e);
        }
    }
}

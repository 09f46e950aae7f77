package dev.reprise.internal.profile;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.internal.config.Config;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.config.Values;
import dev.reprise.internal.wire.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One rank's profiling. While the trace, the profile and JFR are all off, all that it costs is {@link #isOn}. */
public final class Profiler {
    private static final int CLOCK_READINGS = 16;

    private final int rank;
    private final @Nullable Trace trace;
    private final @Nullable Tallies tallies;
    private final boolean wanted;

    /** By the names of spans, which are few, since users do not choose them. */
    private final Map<String, Span.Activity> activities = new HashMap<>();

    private @Nullable Span brief;
    private int tracks;

    private record Trace(Timeline timeline, TraceFile file, Thread atExit) {}

    /** If a trace is wanted, keeps a timeline and writes it on closing, or when the JVM is told to end. */
    public Profiler(int rank, Config config, String jobId, Instant jobStart) {
        this.rank = rank;
        trace = config.isGiven(Setting.TRACE)
                ? beginTrace(rank, Path.of(config.text(Setting.TRACE)), jobId, jobStart)
                : null;
        tallies = config.isGiven(Setting.PROFILE) && Values.isOn(config.text(Setting.PROFILE)) ? new Tallies() : null;
        wanted = trace != null || tallies != null;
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

    private static Trace beginTrace(int rank, Path directory, String jobId, Instant jobStart) {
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
        return wanted || Events.mayBeRecorded();
    }

    /** Whether single steps are wanted. That never changes. */
    public boolean tracesSteps() {
        return trace != null;
    }

    /** Called under the progress lock. */
    public Probe probe(String work) {
        return new Probe(rank, new Timeline.Track(++tracks, work, false), timeline(), tallyOf(work));
    }

    /**
     * Begins a span that must be ended. Called under the progress lock, and only if {@link #isOn}.
     *
     * @param spare an earlier span that has ended, to be used again
     */
    public Span begin(String name, @Nullable Span spare) {
        Span span = spare == null ? new Span(rank, timeline()) : spare;
        span.begin(activity(name), true);
        return span;
    }

    /** Begins a span that is ended or dropped before the caller gives up the progress lock. Null if none is wanted. */
    public @Nullable Span beginBrief(String name) {
        if (!isOn()) {
            return null;
        }
        brief = brief == null ? new Span(rank, timeline()) : brief;
        brief.begin(activity(name), false);
        return brief;
    }

    /** Counts a call that has no span, and whose time is that of the waits for it. Called under the progress lock. */
    public void count(String name) {
        if (tallies != null) {
            tallies.of(name).addCall();
        }
    }

    /** Null unless the job is to end with a profile. */
    public @Nullable Tallies tallies() {
        return tallies;
    }

    private Span.Activity activity(String name) {
        Span.Activity activity = activities.get(name);
        if (activity == null) {
            activity = new Span.Activity(new Timeline.Track(++tracks, name, true), tallyOf(name));
            activities.put(name, activity);
        }
        return activity;
    }

    private @Nullable Tally tallyOf(String name) {
        return tallies == null ? null : tallies.of(name);
    }

    private @Nullable Timeline timeline() {
        return trace == null ? null : trace.timeline;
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

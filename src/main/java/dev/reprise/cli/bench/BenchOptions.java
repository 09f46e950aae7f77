package dev.reprise.cli.bench;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Datatype;
import dev.reprise.api.Sync;
import dev.reprise.internal.algorithm.Catalog;
import dev.reprise.internal.algorithm.ScheduleFile;
import dev.reprise.internal.algorithm.Words;
import dev.reprise.internal.config.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options of {@code reprise bench}. The command reads them to refuse mistakes early, and each rank to run them. */
public final class BenchOptions {
    private static final String DEFAULT_SIZES = "8:4M";
    private static final long LARGEST_BYTES = 1L << 40;
    private static final Duration TIME_PER_SIZE = Duration.ofMillis(200);

    @Parameters(
            arity = "0..1",
            paramLabel = "COLLECTIVE",
            description = "Any collective, pingpong or sendrecv. Default: allreduce.")
    private @Nullable String collective;

    @Option(
            names = {"-n", "-np", "--ranks"},
            paramLabel = "N",
            description = "The number of ranks. Default: 2.")
    private @Nullable Integer ranks;

    @Option(
            names = {"-m", "--sizes"},
            paramLabel = "MIN:MAX",
            description = "Bytes in the buffer, or in each block; they double. Default: " + DEFAULT_SIZES + ".")
    private @Nullable String sizes;

    @Option(
            names = {"-i", "--iterations"},
            paramLabel = "N",
            description = "Timed replays of each size. Default: as many as fit in 0.2 s.")
    private @Nullable Integer replays;

    @Option(
            names = {"-x", "--warmup"},
            paramLabel = "N",
            description = "Untimed replays of each size. Default: 0.1 s of them, after 2 s for the JIT.")
    private @Nullable Integer warmUps;

    @Option(
            names = "--type",
            paramLabel = "TYPE",
            description = "byte, short, int, long, float, double (default), float16 or bfloat16.")
    private Datatype type = Datatype.DOUBLE;

    @Option(names = "--sync", paramLabel = "MODE", description = "auto (default), pscw or passive.")
    private Sync sync = Sync.AUTO;

    @Option(
            names = "--algorithm",
            paramLabel = "NAME",
            description = "One that 'reprise algorithms' lists. Default: by the rules.")
    private @Nullable String algorithm;

    @Option(
            names = "--schedule",
            paramLabel = "FILE",
            description = "A .sched file, which also gives the collective and the number of ranks.")
    private @Nullable Path schedule;

    @Option(names = "--buffers", paramLabel = "KIND", description = "shared (default; from allocate), heap or native.")
    private Buffers buffers = Buffers.SHARED;

    @Option(
            names = "--counts",
            paramLabel = "FILE",
            description = "An alltoallv's counts, as CSV: row i, column j is the elements from rank i to rank j.")
    private @Nullable Path counts;

    @Option(names = "--blocking", description = "Time one-shot calls, and not the replays of a plan.")
    private boolean blocking;

    @Option(names = "--csv", description = "Print CSV.")
    private boolean csv;

    @Option(names = "--plot", paramLabel = "FILE.svg", description = "Draw time and bandwidth against size.")
    private @Nullable Path plot;

    /** Checks every option, and returns the number of ranks to launch. */
    public int check() throws IOException {
        CountMatrix matrix = trials().getFirst().counts();
        int size = ranks != null ? ranks : matrix != null ? matrix.ranks() : 2;
        if (schedule != null) {
            ScheduleFile file = ScheduleFile.load(schedule);
            checkArgument(
                    ranks == null || ranks == file.ranks(), "-n is %s, but the schedule is %s", ranks, file.summary());
            size = file.ranks();
        }
        checkFits(size, matrix);
        return size;
    }

    void checkFits(int size, @Nullable CountMatrix matrix) {
        checkArgument(ranks == null || ranks == size, "-n is %s, but the job has %s ranks", ranks, size);
        checkArgument(
                !calls().areMessages() || size % 2 == 0,
                "%s pairs the ranks, so it needs an even number, not %s",
                calls(),
                size);
        if (matrix != null) {
            checkArgument(matrix.ranks() == size, "%s has counts for %s ranks, not %s", counts, matrix.ranks(), size);
        }
    }

    /** One for each size, ascending. */
    List<Trial> trials() throws IOException {
        Kind kind = kind();
        checkArgument(replays == null || replays > 0, "-i is %s, but must be 1 or more", replays);
        checkArgument(warmUps == null || warmUps >= 0, "-x is %s, but must be 0 or more", warmUps);
        checkArgument(
                kind != Kind.BARRIER || (sizes == null && plot == null), "a barrier has no size for -m or --plot");
        if (plot != null) {
            checkPlot(plot);
        }
        String name = algorithm == null
                ? null
                : Catalog.load(Optional.empty()).named(kind, algorithm).name();
        if (counts != null) {
            checkArgument(kind == Kind.ALLTOALLV, "--counts is for alltoallv, not %s", kind);
            checkArgument(sizes == null, "--counts gives the sizes, so leave out -m");
            CountMatrix matrix = CountMatrix.read(counts);
            return List.of(
                    new Trial(kind, matrix.largest() * type.byteSize(), type, buffers, name, sync, matrix, null));
        }
        return (kind == Kind.BARRIER ? LongStream.of(0) : sizes(sizes == null ? DEFAULT_SIZES : sizes))
                .mapToObj(bytes -> new Trial(kind, bytes, type, buffers, name, sync, null, schedule))
                .toList();
    }

    Calls calls() {
        return Arrays.stream(Calls.values())
                .filter(calls -> calls.areMessages() && calls.name().equalsIgnoreCase(collective))
                .findFirst()
                .orElse(blocking ? Calls.BLOCKING : Calls.PERSISTENT);
    }

    private Kind kind() {
        if (calls().areMessages()) {
            checkArgument(
                    algorithm == null && schedule == null && counts == null && sync == Sync.AUTO,
                    "%s has no algorithm, schedule, counts or sync mode",
                    calls());
            return Kind.ALLREDUCE;
        }
        if (schedule == null) {
            return collective != null ? Words.collective(collective) : counts != null ? Kind.ALLTOALLV : Kind.ALLREDUCE;
        }
        checkArgument(algorithm == null, "--schedule and --algorithm exclude each other");
        ScheduleFile file = ScheduleFile.load(schedule);
        Kind kind = file.collectives().iterator().next();
        checkArgument(
                collective == null || Words.collective(collective) == kind,
                "no schedule for %s: %s",
                collective,
                file.summary());
        checkArgument(file.root() == 0, "bench has its root at rank 0, unlike %s", file.summary());
        return kind;
    }

    ReplayTimer.Effort effort() {
        return new ReplayTimer.Effort(TIME_PER_SIZE, optional(warmUps), optional(replays));
    }

    Table table() {
        return csv ? Table.CSV : Table.TEXT;
    }

    Optional<Path> plot() {
        return Optional.ofNullable(plot);
    }

    /** A size alone is both ends. */
    private LongStream sizes(String range) {
        List<String> ends = Splitter.on(':').trimResults().splitToList(range);
        checkArgument(ends.size() <= 2, "-m '%s' is not MIN:MAX or one size", range);
        long min = Values.bytes(ends.getFirst());
        long max = Values.bytes(ends.getLast());
        checkArgument(min <= max, "-m '%s' begins above its end", range);
        checkArgument(max <= LARGEST_BYTES, "-m '%s' is above the limit of 1 TiB", range);
        // 1:4M is what people are used to typing, whatever the type.
        long first = min > 0 && min < type.byteSize() && max >= type.byteSize() ? type.byteSize() : min;
        return LongStream.iterate(first, bytes -> bytes <= max, bytes -> Math.max(type.byteSize(), 2 * bytes));
    }

    private static void checkPlot(Path file) {
        checkArgument(
                file.toString().toLowerCase(Locale.ROOT).endsWith(".svg"),
                "--plot writes SVG, so '%s' must end in .svg",
                file);
        Path folder = requireNonNull(file.toAbsolutePath().getParent());
        checkArgument(Files.isDirectory(folder), "--plot: there is no folder %s", folder);
        checkArgument(
                !Files.isDirectory(file) && Files.isWritable(Files.exists(file) ? file : folder),
                "--plot: cannot write %s",
                file);
    }

    private static OptionalInt optional(@Nullable Integer number) {
        return number == null ? OptionalInt.empty() : OptionalInt.of(number);
    }
}

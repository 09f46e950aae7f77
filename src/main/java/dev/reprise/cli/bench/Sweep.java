package dev.reprise.cli.bench;

import dev.reprise.api.Communicator;
import dev.reprise.internal.kernel.Kernels;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** One rank's run of {@code reprise bench}: measures size after size, while rank 0 prints each row as it comes. */
final class Sweep {
    /** Sizes that take the different paths of a replay, which the JIT should see before anything is timed. */
    private static final long[] WARM_UP_BYTES = {8, 1 << 10, 64 << 10};

    private static final Duration WARM_UP_EACH = Duration.ofMillis(500);

    private Sweep() {}

    static void run(Communicator world, BenchOptions options, PrintWriter out) throws IOException {
        List<Trial> trials = options.trials();
        Trial first = trials.getFirst();
        options.checkFits(world.size(), first.counts());
        boolean reports = world.rank() == 0;
        String title = title(first, options.calls(), world.size());
        Table table = options.table();
        if (reports && table == Table.TEXT) {
            out.println("# " + title + "; " + Kernels.describe());
        }

        List<Measurement> rows = new ArrayList<>();
        try (ReplayTimer timer = new ReplayTimer(world, options.calls())) {
            if (options.effort().warmUps().isEmpty()) {
                warmUp(timer, trials);
            }
            if (reports) {
                out.println(table.header());
            }
            for (Trial trial : trials) {
                rows.add(timer.measure(trial, options.effort()));
                if (reports) {
                    out.println(table.row(rows.getLast()));
                }
            }
        }
        Optional<Path> plot = options.plot();
        if (reports && plot.isPresent()) {
            Files.writeString(plot.get(), Plot.svg(title, rows));
        }
    }

    /** Uses only sizes that were asked for, since a named algorithm may apply to no others. */
    private static void warmUp(ReplayTimer timer, List<Trial> trials) {
        for (long bytes : WARM_UP_BYTES) {
            timer.warmUp(
                    trials.stream()
                            .filter(trial -> trial.bytes() >= bytes)
                            .findFirst()
                            .orElse(trials.getLast()),
                    WARM_UP_EACH);
        }
        timer.warmUp(trials.getFirst(), WARM_UP_EACH);
    }

    private static String title(Trial trial, Calls calls, int ranks) {
        return "%s, %s %s, %s, %s buffers"
                .formatted(
                        calls.areMessages() ? calls : (calls == Calls.BLOCKING ? "blocking " : "") + trial.kind(),
                        ranks,
                        ranks == 1 ? "rank" : "ranks",
                        trial.type().name().toLowerCase(Locale.ROOT),
                        trial.buffers());
    }
}

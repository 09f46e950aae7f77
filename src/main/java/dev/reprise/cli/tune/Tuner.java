package dev.reprise.cli.tune;

import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Communicator;
import dev.reprise.api.Sync;
import dev.reprise.cli.bench.Buffers;
import dev.reprise.cli.bench.Measurement;
import dev.reprise.cli.bench.ReplayTimer;
import dev.reprise.cli.bench.Trial;
import dev.reprise.internal.algorithm.Catalog;
import dev.reprise.internal.algorithm.EqualBlocks;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.internal.schedule.Compiler;
import dev.reprise.internal.schedule.RmaSchedule;
import dev.reprise.spi.Algorithm;
import dev.reprise.spi.Topology;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One rank's run of {@code reprise tune}: times every candidate at every size, while rank 0 reports the winners. */
final class Tuner {
    private static final String ROW = "%-9s %-16s %8s  %-24s %-8s %12s %12s%n";
    private static final int PASSES = 3;

    /** Chance gives one of two equals so many wins in a row less than once in a hundred times. */
    private static final int DUELS = 7;

    /** On so few ranks, many algorithms come to the same schedule, and only the first of them is timed. */
    private static final int FEW_RANKS = 8;

    private final Catalog catalog = Catalog.load(Optional.empty());
    private final ReplayTimer timer;
    private final TuneOptions options;
    private final Topology topology;
    private final PrintWriter out;
    private final int trials;
    private int trial;

    private Tuner(ReplayTimer timer, TuneOptions options, Topology topology, PrintWriter out) {
        this.timer = timer;
        this.options = options;
        this.topology = topology;
        this.out = out;
        this.trials = options.collectives().stream()
                .mapToInt(kind -> options.sizes(kind).size())
                .sum();
    }

    static void run(Communicator world, TuneOptions options, PrintWriter out) throws IOException {
        boolean reports = world.rank() == 0;
        options.checkFits(world.size());
        if (reports) {
            options.checkOutput();
        }
        Topology topology = Placement.of(world);
        TunedRules rules = new TunedRules(topology, options.buffers() == Buffers.SHARED);
        try (ReplayTimer timer = new ReplayTimer(world)) {
            new Tuner(timer, options, topology, reports ? out : new PrintWriter(Writer.nullWriter())).play(rules);
        }
        if (reports) {
            Files.writeString(options.output(), rules.text());
            out.println("Wrote the rules. To use them: export REPRISE_RULES="
                    + options.output().toAbsolutePath());
        }
    }

    private void play(TunedRules rules) {
        out.printf(
                "Warming up %d ranks over %s. Times are medians in microseconds.%n",
                topology.size(), topology.transport());
        for (Kind kind : options.collectives()) {
            // The JIT should have seen every path before any is timed, or the first candidates would lose.
            for (long bytes : options.sizes(kind)) {
                candidates(kind, bytes)
                        .forEach(trial -> timer.warmUp(trial, options.time().dividedBy(4)));
            }
        }
        out.printf(ROW, "", "collective", "bytes", "winner", "sync", "time", "untuned");
        for (Kind kind : options.collectives()) {
            options.sizes(kind).forEach(bytes -> playHeat(kind, bytes, rules));
        }
    }

    private void playHeat(Kind kind, long bytes, TunedRules rules) {
        Trial byRules = trial(kind, bytes);
        Measurement untuned = timer.measure(byRules, options.time().dividedBy(PASSES));
        Measurement winner = rules.favourite(kind, bestOfPasses(candidates(kind, bytes)));
        Trial challenger = byRules.withAlgorithm(winner.algorithm()).withSync(winner.sync());
        if (!TunedRules.isSame(winner, untuned) && leadsBeyondNoise(() -> median(challenger), () -> median(byRules))) {
            rules.add(kind, winner);
        } else {
            winner = untuned;
        }
        out.printf(
                ROW,
                ++trial + "/" + trials,
                kind,
                TunedRules.size(bytes),
                winner.algorithm(),
                TunedRules.word(winner.sync()),
                String.format(Locale.ROOT, "%.2f", winner.p50()),
                String.format(Locale.ROOT, "%.2f", untuned.p50()));
    }

    /** The fastest of many is partly the luckiest, so it must beat the default afresh, and every time. */
    static boolean leadsBeyondNoise(DoubleSupplier challenger, DoubleSupplier standing) {
        return IntStream.range(0, DUELS)
                .allMatch(_ -> TunedRules.MARGIN * challenger.getAsDouble() < standing.getAsDouble());
    }

    private double median(Trial trial) {
        return timer.measure(trial, options.time().dividedBy(PASSES)).p50();
    }

    /** Taking turns keeps a spell of other work on the machine from deciding against one candidate. */
    private List<Measurement> bestOfPasses(List<Trial> trials) {
        Map<Trial, Measurement> best = new LinkedHashMap<>();
        for (int pass = 0; pass < PASSES; pass++) {
            for (Trial trial : trials) {
                Measurement result = timer.measure(trial, options.time().dividedBy(PASSES));
                best.merge(trial, result, BinaryOperator.minBy(Comparator.comparingDouble(Measurement::p50)));
            }
        }
        return new ArrayList<>(best.values());
    }

    private List<Trial> candidates(Kind kind, long bytes) {
        boolean allocated = options.buffers() == Buffers.SHARED;
        AgreedFacts facts = new AgreedFacts(kind, bytes, Double.BYTES, true, 0, false, allocated, topology);
        Set<List<RmaSchedule>> seen = new HashSet<>();
        Predicate<Algorithm> isNew = algorithm -> facts.size() > FEW_RANKS
                || seen.add(Compiler.compileAll(algorithm, facts, EqualBlocks.shapes(facts), Sync.PASSIVE));
        return catalog.algorithms(kind).stream()
                .filter(algorithm -> algorithm.appliesTo(facts))
                .filter(isNew)
                .map(algorithm -> trial(kind, bytes).withAlgorithm(algorithm.name()))
                .flatMap(trial -> Stream.of(trial.withSync(Sync.PASSIVE), trial.withSync(Sync.PSCW)))
                .toList();
    }

    private Trial trial(Kind kind, long bytes) {
        return Trial.of(kind, bytes).withBuffers(options.buffers());
    }
}

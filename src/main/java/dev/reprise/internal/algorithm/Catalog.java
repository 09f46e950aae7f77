package dev.reprise.internal.algorithm;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Sync;
import dev.reprise.internal.wire.Hashes;
import dev.reprise.spi.Algorithm;
import dev.reprise.spi.Facts;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The algorithms that a rank knows, and the choice among them. Immutable. */
public final class Catalog {
    private static final String SHIPPED_RULES = "schedules/default.rules";

    /** Up to so many ranks, whose buffers together are this small, each may as well combine them all. */
    private static final int MOST_DIRECT_RANKS = 16;

    private static final long MOST_DIRECT_BYTES = 32 << 10;

    private final Registry registry;
    private final Map<Kind, List<Algorithm>> outside = new EnumMap<>(Kind.class);
    private final Rules users;
    private final long fingerprint;

    Catalog(List<Algorithm> outsiders, Optional<Path> rules) {
        registry = new Registry(outsiders);
        for (Kind kind : Kind.values()) {
            outside.put(
                    kind,
                    registry.algorithms(kind).stream()
                            .filter(outsiders::contains)
                            .toList());
        }
        users = rules.map(file -> Rules.parse(TextFile.read(file), registry)).orElse(Rules.NONE);
        fingerprint = Hashes.mix(Hashes.mix(registry.fingerprint(), users.fingerprint()), Shipped.fingerprint());
    }

    /** A collective's rules are parsed at its first use in a JVM, since all of them would slow every join. */
    private static final class Shipped {
        private static final List<TextFile.Line> LINES =
                TextFile.resource(SHIPPED_RULES).body("rules");
        private static final Registry BUILT_IN = new Registry(List.of());
        private static final Map<Kind, Rules> PARSED = new ConcurrentHashMap<>();

        static Rules of(Kind kind) {
            return PARSED.computeIfAbsent(kind, wanted -> Rules.parseFor(wanted, LINES, BUILT_IN));
        }

        static long fingerprint() {
            long hash = 0;
            for (TextFile.Line line : LINES) {
                hash = Hashes.mix(hash, line.text().hashCode());
            }
            return hash;
        }
    }

    /** Finds the algorithms of other jars, and reads the user's rules, if there are any. */
    public static Catalog load(Optional<Path> rules) {
        return new Catalog(ImmutableList.copyOf(ServiceLoader.load(Algorithm.class)), rules);
    }

    /** An algorithm's cost and limits, or where it comes from, in a line. */
    public static String summary(Algorithm algorithm) {
        return switch (algorithm) {
            case BuiltIn builtIn -> builtIn.summary();
            case ScheduleFile file -> file.summary();
            default -> "from " + algorithm.getClass().getName();
        };
    }

    /** Equal on ranks that have the same algorithms and rules, however those are laid out and wherever they lie. */
    public long fingerprint() {
        return fingerprint;
    }

    public List<Algorithm> algorithms(Kind kind) {
        return registry.algorithms(kind);
    }

    public Algorithm named(Kind kind, String name) {
        return registry.named(kind, name);
    }

    /** Reads and verifies a schedule file. The algorithm's name is a hash of what the file says. */
    public Algorithm fromFile(Kind kind, Path file) {
        ScheduleFile schedule = ScheduleFile.load(file);
        checkArgument(schedule.collectives().contains(kind), "no schedule for %s: %s", kind, schedule.summary());
        return schedule;
    }

    /**
     * Chooses what was asked for; else by the user's rules; else by the priorities of outside algorithms; else by the
     * shipped rules.
     */
    public Selection select(Facts facts, @Nullable Algorithm asked, Sync sync) {
        if (asked != null) {
            if (!asked.collectives().contains(facts.kind()) || !asked.appliesTo(facts)) {
                throw new IllegalArgumentException("algorithm '%s' (%s) does not apply to %s"
                        .formatted(asked.name(), summary(asked), describe(facts)));
            }
            return selection(facts, asked, sync, "asked for");
        }
        Rule rule = users.choose(facts);
        if (rule == null) {
            Algorithm keenest = keenest(facts);
            if (keenest != null) {
                return selection(facts, keenest, sync, "priority " + keenest.priority(facts));
            }
            rule = requireNonNull(Shipped.of(facts.kind()).choose(facts), "the shipped rules cover every plan");
        }
        return selection(facts, requireNonNull(rule.algorithm()), sync, rule.origin());
    }

    /**
     * Chooses among the algorithms that {@linkplain #foldsAtOnce fold at once}. They all give the same bits, and only
     * an allreduce has two: one saves a round, and the other saves bytes.
     */
    public Selection selectFoldingAtOnce(Facts facts, Sync sync) {
        boolean small = facts.size() <= MOST_DIRECT_RANKS && facts.bytes() * facts.size() <= MOST_DIRECT_BYTES;
        String name = facts.kind() == Kind.ALLREDUCE && !small ? "two-shot" : "direct";
        return selection(facts, named(facts.kind(), name), sync, "16-bit values are summed as FLOAT");
    }

    /** Whether each result is made on one rank, from all inputs in rank order, so that no partial result travels. */
    public static boolean foldsAtOnce(Algorithm algorithm) {
        return algorithm instanceof DirectAllreduce
                || algorithm instanceof TwoShotAllreduce
                || algorithm instanceof DirectReduce
                || algorithm instanceof DirectReduceScatter;
    }

    public static boolean isBuiltIn(Algorithm algorithm) {
        return algorithm instanceof BuiltIn;
    }

    /** Whether the shipped rules alone choose for a collective. */
    public boolean usesShippedRules(Kind kind) {
        return !users.namesAlgorithmFor(kind)
                && requireNonNull(outside.get(kind)).isEmpty();
    }

    private @Nullable Algorithm keenest(Facts facts) {
        Algorithm keenest = null;
        int highest = 0;
        for (Algorithm candidate : requireNonNull(outside.get(facts.kind()))) {
            int priority = candidate.appliesTo(facts) ? candidate.priority(facts) : 0;
            if (priority > highest) {
                keenest = candidate;
                highest = priority;
            }
        }
        return keenest;
    }

    private Selection selection(Facts facts, Algorithm algorithm, Sync asked, String reason) {
        Sync sync = asked == Sync.AUTO ? users.sync(facts, algorithm) : asked;
        return new Selection(
                algorithm, sync == Sync.AUTO ? Shipped.of(facts.kind()).sync(facts, algorithm) : sync, reason);
    }

    private static String describe(Facts facts) {
        return "%s of %s bytes on %s ranks%s%s%s"
                .formatted(
                        facts.kind(),
                        facts.bytes(),
                        facts.size(),
                        facts.root() == 0 ? "" : " with root " + facts.root(),
                        facts.inPlace() ? ", in place" : "",
                        facts.commutative() ? "" : ", with an operation that is not commutative");
    }

    /** Whether it is a built-in algorithm that combines the ranks' values from the lowest rank to the highest. */
    public static boolean foldsInRankOrder(@Nullable Algorithm algorithm) {
        return algorithm instanceof DirectReduceScatter;
    }
}

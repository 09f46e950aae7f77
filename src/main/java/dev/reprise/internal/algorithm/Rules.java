package dev.reprise.internal.algorithm;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Sync;
import dev.reprise.internal.config.Values;
import dev.reprise.internal.wire.Hashes;
import dev.reprise.spi.Algorithm;
import dev.reprise.spi.Facts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A rules file. Each line is {@code collectives conditions -> algorithm [sync]}, and the first that fits a plan wins.
 */
final class Rules {
    static final Rules NONE = new Rules();

    private static final String ANY = "*";
    private static final Pattern SPACE_AROUND_SIGN = Pattern.compile(" ?([<>=,]) ?");
    private static final Pattern SPACE_BEFORE_UNIT = Pattern.compile("(?<=\\d) (?=(b|[kmgt]i?b?)( |$))");
    private static final Pattern SCHEDULE = Pattern.compile("(?i)-> ?([\"']?)(.+\\.sched)\\1((?: .*)?)$");
    private static final Splitter WORDS = Splitter.on(' ').omitEmptyStrings();

    private final Map<Kind, List<Rule>> byKind = new EnumMap<>(Kind.class);

    private Rules() {}

    static Rules parse(TextFile file, Registry registry) {
        return parse(file.body("rules"), registry);
    }

    /** Parses only the lines that could concern one collective. */
    static Rules parseFor(Kind kind, List<TextFile.Line> lines, Registry registry) {
        String name = kind.toString().toLowerCase(Locale.ROOT);
        return parse(
                lines.stream()
                        .filter(line ->
                                line.text().startsWith(ANY) || line.text().contains(name))
                        .toList(),
                registry);
    }

    private static Rules parse(List<TextFile.Line> lines, Registry registry) {
        Rules rules = new Rules();
        for (TextFile.Line line : lines) {
            line.parse(text -> rules.add(text, line, registry));
        }
        return rules;
    }

    private void add(String text, TextFile.Line line, Registry registry) {
        List<String> sides = Splitter.on("->").splitToList(text);
        checkArgument(sides.size() == 2, "a rule has one '->', as in 'allreduce bytes<=64KiB -> ring passive'");
        String tight = SPACE_AROUND_SIGN.matcher(sides.get(0)).replaceAll("$1");
        List<String> when = WORDS.splitToList(SPACE_BEFORE_UNIT.matcher(tight).replaceAll(""));
        Matcher file = SCHEDULE.matcher(line.typed());
        ScheduleFile schedule =
                file.find() ? ScheduleFile.load(Path.of(line.file()).resolveSibling(file.group(2))) : null;
        List<String> then = WORDS.splitToList(schedule == null ? sides.get(1) : schedule.name() + file.group(3));
        checkArgument(!when.isEmpty(), "a rule begins with its collectives, or with *");
        checkArgument(then.size() == 1 || then.size() == 2, "'->' is followed by an algorithm and at most a sync mode");

        List<Kind> kinds = collectives(when.getFirst());
        List<RuleCondition> conditions =
                when.stream().skip(1).map(RuleCondition::parse).toList();
        String name = then.getFirst();
        Sync sync = then.size() == 2 ? Values.sync(then.get(1)) : Sync.AUTO;
        checkArgument(!name.equals(ANY) || sync != Sync.AUTO, "the rule chooses neither an algorithm nor a sync mode");
        for (Kind kind : kinds) {
            if (schedule != null) {
                checkArgument(
                        schedule.collectives().contains(kind), "no schedule for %s: %s", kind, schedule.summary());
            }
            Algorithm algorithm = schedule != null || name.equals(ANY) ? schedule : registry.named(kind, name);
            byKind.computeIfAbsent(kind, _ -> new ArrayList<>())
                    .add(new Rule(conditions, algorithm, sync, line.origin()));
        }
    }

    private static List<Kind> collectives(String word) {
        return word.equals(ANY)
                ? List.of(Kind.values())
                : Splitter.on(',').splitToStream(word).map(Words::collective).toList();
    }

    /** The first rule that matches and names an algorithm that applies. */
    @Nullable
    Rule choose(Facts facts) {
        for (Rule rule : of(facts.kind())) {
            Algorithm algorithm = rule.algorithm();
            if (algorithm != null && rule.matches(facts) && algorithm.appliesTo(facts)) {
                return rule;
            }
        }
        return null;
    }

    /**
     * Returns the sync mode of the first matching rule that gives one for this algorithm or for any. Returns {@link
     * Sync#AUTO} if there is no such rule.
     */
    Sync sync(Facts facts, Algorithm algorithm) {
        for (Rule rule : of(facts.kind())) {
            Algorithm named = rule.algorithm();
            if (rule.sync() != Sync.AUTO
                    && (named == null || named.name().equals(algorithm.name()))
                    && rule.matches(facts)) {
                return rule.sync();
            }
        }
        return Sync.AUTO;
    }

    boolean namesAlgorithmFor(Kind kind) {
        return of(kind).stream().anyMatch(rule -> rule.algorithm() != null);
    }

    long fingerprint() {
        long hash = 0;
        for (Kind kind : Kind.values()) {
            for (Rule rule : of(kind)) {
                Algorithm algorithm = rule.algorithm();
                hash = Hashes.mix(Hashes.mix(hash, kind.ordinal()), rule.sync().ordinal());
                hash = Hashes.mix(hash, algorithm == null ? 0 : algorithm.name().hashCode());
                for (RuleCondition condition : rule.conditions()) {
                    hash = Hashes.mix(hash, condition.fingerprint());
                }
            }
        }
        return hash;
    }

    private List<Rule> of(Kind kind) {
        return byKind.getOrDefault(kind, List.of());
    }
}

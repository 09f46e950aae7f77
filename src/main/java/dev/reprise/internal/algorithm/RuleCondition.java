package dev.reprise.internal.algorithm;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.internal.config.Values;
import dev.reprise.internal.wire.Hashes;
import dev.reprise.spi.Facts;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A test of a plan's facts, such as {@code bytes<=64KiB}: one quantity must lie in a closed interval. */
record RuleCondition(Quantity quantity, long min, long max) {
    private static final Pattern FORM = Pattern.compile("([a-z_-]+)(<=|>=|<|>|=)(.*)");
    private static final List<String> NO_YES = List.of("no", "yes");
    private static final List<String> TRANSPORTS = List.of("shm", "tcp", "ucx");

    /** What a condition may test. A word stands for its place in the list of words. */
    enum Quantity {
        RANKS,
        BYTES,
        HOSTS,
        RANKS_PER_HOST,
        TRANSPORT,
        MAPPED,
        IN_PLACE,
        ALLOCATED,
        COMMUTATIVE;

        long of(Facts facts) {
            return switch (this) {
                case RANKS -> facts.size();
                case BYTES -> facts.bytes();
                case HOSTS -> facts.topology().hosts();
                case RANKS_PER_HOST ->
                    Math.ceilDiv(facts.size(), facts.topology().hosts());
                case TRANSPORT -> TRANSPORTS.indexOf(facts.topology().transport());
                case MAPPED -> facts.topology().isMapped() ? 1 : 0;
                case IN_PLACE -> facts.inPlace() ? 1 : 0;
                case ALLOCATED -> facts.allocated() ? 1 : 0;
                case COMMUTATIVE -> facts.commutative() ? 1 : 0;
            };
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    static RuleCondition parse(String text) {
        Matcher form = FORM.matcher(text);
        checkArgument(form.matches(), "'%s' is not a condition such as ranks<=8 or in-place=yes", text);
        Quantity quantity = Words.oneOf(form.group(1), List.of(Quantity.values()), "condition");
        String relation = form.group(2);
        long value = switch (quantity) {
            case BYTES -> Values.bytes(form.group(3));
            case RANKS, HOSTS, RANKS_PER_HOST -> Values.positive(form.group(3));
            case TRANSPORT, MAPPED, IN_PLACE, ALLOCATED, COMMUTATIVE -> {
                checkArgument(relation.equals("="), "%s takes '=', not '%s'", quantity, relation);
                List<String> words = quantity == Quantity.TRANSPORT ? TRANSPORTS : NO_YES;
                yield words.indexOf(Words.oneOf(form.group(3), words, quantity.toString()));
            }
        };
        return switch (relation) {
            case "<" -> new RuleCondition(quantity, 0, value - 1);
            case "<=" -> new RuleCondition(quantity, 0, value);
            case ">" -> new RuleCondition(quantity, value + 1, Long.MAX_VALUE);
            case ">=" -> new RuleCondition(quantity, value, Long.MAX_VALUE);
            default -> new RuleCondition(quantity, value, value);
        };
    }

    boolean holds(Facts facts) {
        long value = quantity.of(facts);
        return min <= value && value <= max;
    }

    long fingerprint() {
        return Hashes.mix(Hashes.mix(quantity.ordinal(), min), max);
    }
}

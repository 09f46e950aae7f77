package dev.reprise.internal.algorithm;

import dev.reprise.api.Sync;
import dev.reprise.spi.Algorithm;
import dev.reprise.spi.Facts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line of a rules file, for one collective.
 *
 * @param algorithm null in a rule that only gives the sync mode, of whichever algorithm
 * @param sync {@link Sync#AUTO} in a rule that leaves it to later ones
 * @param origin the file and line
 */
record Rule(List<RuleCondition> conditions, @Nullable Algorithm algorithm, Sync sync, String origin) {
    boolean matches(Facts facts) {
        for (RuleCondition condition : conditions) {
            if (!condition.holds(facts)) {
                return false;
            }
        }
        return true;
    }
}

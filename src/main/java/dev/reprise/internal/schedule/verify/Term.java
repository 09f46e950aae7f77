package dev.reprise.internal.schedule.verify;

import com.google.common.base.Ascii;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** What a run of bytes holds, apart from which bytes of the inputs it stems from. Equal trees are the same object. */
final class Term {
    static final Term UNDEFINED = garbage("undefined data");

    private static final int LONGEST_TEXT = 200;

    private final Supplier<String> text;
    private final int replay;
    private final BitSet ranks;
    private final boolean inRankOrder;
    private List<Term> operands = List.of();
    private final Map<Term, Term> combinations = new HashMap<>();

    private Term(Supplier<String> text, int replay, BitSet ranks, boolean inRankOrder) {
        this.text = text;
        this.replay = replay;
        this.ranks = ranks;
        this.inRankOrder = inRankOrder;
    }

    static Term input(int rank, int replay) {
        BitSet ranks = new BitSet();
        ranks.set(rank);
        return new Term(() -> "in" + rank, replay, ranks, true);
    }

    /** Data that no result may be made of. Padding may carry it around, so it is no flaw by itself. */
    static Term garbage(String description) {
        return new Term(() -> description, 0, new BitSet(), false);
    }

    boolean isGarbage() {
        return ranks.isEmpty();
    }

    /** This as the left operand, combined with a right one. Neither is garbage. */
    Term combine(Term right) {
        return combinations.computeIfAbsent(right, this::newCombination);
    }

    private Term newCombination(Term right) {
        if (replay != right.replay) {
            return garbage("a mix of " + this + " and " + right);
        }
        if (ranks.intersects(right.ranks)) {
            return garbage("a combination that counts a rank twice, of " + this + " and " + right);
        }
        BitSet both = (BitSet) ranks.clone();
        both.or(right.ranks);
        boolean ordered = inRankOrder && right.inRankOrder && ranks.length() <= right.ranks.nextSetBit(0);
        Term combination = new Term(() -> "(" + text.get() + " " + right.text.get() + ")", replay, both, ordered);
        combination.operands = List.of(this, right);
        return combination;
    }

    /** Whether it is made of just these ranks' inputs to a replay, once each. */
    boolean isMadeOf(int firstRank, int lastRank, int ofReplay) {
        return replay == ofReplay
                && ranks.nextSetBit(0) == firstRank
                && ranks.length() == lastRank + 1
                && ranks.cardinality() == lastRank + 1 - firstRank;
    }

    /** Whether the two are the same tree but for which operands come first. */
    boolean isBracketedAs(Term other) {
        return ranks.equals(other.ranks)
                && operands.stream().allMatch(mine -> other.operands.stream().anyMatch(mine::isBracketedAs));
    }

    boolean isInRankOrder() {
        return inRankOrder;
    }

    @Override
    public String toString() {
        return isGarbage() ? text.get() : Ascii.truncate(text.get(), LONGEST_TEXT, "...") + " of replay " + replay;
    }
}

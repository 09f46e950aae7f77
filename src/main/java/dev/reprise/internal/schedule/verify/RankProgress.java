package dev.reprise.internal.schedule.verify;

import java.util.Arrays;

/**
 * How far one rank is known to have come: through all turns before one, and in that one up to a mark in some strands.
 */
final class RankProgress {
    private static final int ORDINAL_BITS = 40;

    private final int turn;
    /** Each is a strand's index above its latest ordinal. Sorted, and one to a strand. */
    private final long[] marks;

    private RankProgress(int turn, long... marks) {
        this.turn = turn;
        this.marks = marks;
    }

    static RankProgress before(int turn) {
        return new RankProgress(turn);
    }

    static RankProgress through(Event event) {
        return new RankProgress(event.chain().turn(), markOf(event));
    }

    boolean isInLaterTurnThan(RankProgress other) {
        return turn > other.turn;
    }

    boolean covers(Event event) {
        if (turn != event.chain().turn()) {
            return turn > event.chain().turn();
        }
        long mark = markOf(event);
        int found = Arrays.binarySearch(marks, mark);
        int next = found >= 0 ? found : -found - 1;
        return next < marks.length && sameStrand(marks[next], mark);
    }

    /** Returns an operand where it can, so that most later sums are of a thing with itself. */
    RankProgress plus(RankProgress other) {
        if (turn != other.turn) {
            return turn > other.turn ? this : other;
        }
        if (equals(other) || includes(marks, other.marks)) {
            return this;
        }
        return includes(other.marks, marks) ? other : new RankProgress(turn, merge(marks, other.marks));
    }

    private static boolean includes(long[] all, long[] some) {
        if (some.length > all.length) {
            return false;
        }
        int next = 0;
        for (long mark : some) {
            while (next < all.length && all[next] < mark) {
                next++;
            }
            if (next == all.length || !sameStrand(all[next], mark)) {
                return false;
            }
        }
        return true;
    }

    private static long[] merge(long[] a, long[] b) {
        long[] merged = new long[a.length + b.length];
        int count = 0;
        int i = 0;
        int j = 0;
        while (i < a.length || j < b.length) {
            long mark = j == b.length || (i < a.length && a[i] < b[j]) ? a[i++] : b[j++];
            boolean supersedes = count > 0 && sameStrand(merged[count - 1], mark);
            merged[supersedes ? count - 1 : count++] = mark;
        }
        return count == merged.length ? merged : Arrays.copyOf(merged, count);
    }

    private static long markOf(Event event) {
        return ((long) event.chain().index() << ORDINAL_BITS) | event.ordinal();
    }

    private static boolean sameStrand(long mark, long other) {
        return mark >>> ORDINAL_BITS == other >>> ORDINAL_BITS;
    }
}

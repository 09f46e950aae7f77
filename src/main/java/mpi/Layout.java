package mpi;

import java.util.ArrayList;
import java.util.List;

/**
 * Where the values of a datatype lie, in bytes. Immutable.
 *
 * @param runs in the order in which they are sent, with neighbours merged
 * @param lowerSet whether the lower bound was given, and so holds in every type that is made from this one
 */
record Layout(List<Run> runs, long size, long lower, long upper, boolean lowerSet, boolean upperSet) {
    static final Layout EMPTY = new Layout(List.of(), 0, 0, 0, false, false);

    /** Consecutive values of one kind. */
    record Run(long offset, long bytes, Element element) {}

    static Layout of(Element element) {
        return new Layout(List.of(new Run(0, element.bytes, element)), element.bytes, 0, element.bytes, false, false);
    }

    long extent() {
        return upper - lower;
    }

    // Every program makes the predefined types as it starts, so what that runs has loops: a lambda takes long to link.
    long trueLower() {
        long least = runs.isEmpty() ? 0 : Long.MAX_VALUE;
        for (Run run : runs) {
            least = Math.min(least, run.offset);
        }
        return least;
    }

    long trueUpper() {
        long most = runs.isEmpty() ? 0 : Long.MIN_VALUE;
        for (Run run : runs) {
            most = Math.max(most, run.offset + run.bytes);
        }
        return most;
    }

    /** Whether any number of these are one run. */
    boolean isDense() {
        return runs.size() == 1 && size == extent();
    }

    /** Joins blocks of other layouts. */
    static final class Builder {
        private final List<Run> runs = new ArrayList<>();
        private final Bound lower = new Bound();
        private final Bound negatedUpper = new Bound();
        private long size;
        private int widest = 1;

        /** The least of the bounds that were given, or else of the others. */
        private static final class Bound {
            long value = Long.MAX_VALUE;
            boolean set;

            void add(long candidate, boolean given) {
                value = given == set ? Math.min(value, candidate) : given ? candidate : value;
                set |= given;
            }

            long orZero() {
                return value == Long.MAX_VALUE ? 0 : value;
            }
        }

        void add(Layout block, int count, long offset) {
            if (count < 0) {
                throw MPIException.of(MPI.ERR_COUNT, "the block length %d is negative", count);
            }
            if (count == 0 || (block.size == 0 && !block.lowerSet && !block.upperSet)) {
                return;
            }
            long last = (count - 1) * block.extent();
            lower.add(offset + block.lower + Math.min(0, last), block.lowerSet);
            negatedUpper.add(-(offset + block.upper + Math.max(0, last)), block.upperSet);
            size += count * block.size;
            for (int i = 0; i < (block.isDense() ? 1 : count); i++) {
                for (Run run : block.runs) {
                    append(
                            offset + i * block.extent() + run.offset,
                            block.isDense() ? count * run.bytes : run.bytes,
                            run.element);
                }
            }
        }

        private void append(long offset, long bytes, Element element) {
            widest = Math.max(widest, element.bytes);
            Run last = runs.isEmpty() ? null : runs.getLast();
            if (last != null && last.element == element && last.offset + last.bytes == offset) {
                runs.set(runs.size() - 1, new Run(last.offset, last.bytes + bytes, element));
            } else {
                runs.add(new Run(offset, bytes, element));
            }
        }

        /** As in C, the extent is padded to the alignment of its widest value. */
        Layout build() {
            long upper = -negatedUpper.orZero();
            int alignment = negatedUpper.set ? 1 : widest;
            return new Layout(
                    List.copyOf(runs),
                    size,
                    lower.orZero(),
                    upper + Math.floorMod(lower.orZero() - upper, alignment),
                    lower.set,
                    negatedUpper.set);
        }
    }
}

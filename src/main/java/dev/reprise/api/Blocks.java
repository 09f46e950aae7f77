package dev.reprise.api;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.Arrays;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where each rank's block lies in a buffer: a count and a displacement, both in elements. Immutable. */
public final class Blocks {

    /** The running sum of the counts, which is all that packed blocks need. */
    private final long[] sums;

    /** Null if, and only if, the blocks are packed. */
    private final long @Nullable [] displacements;

    private Blocks(long[] sums, long @Nullable [] displacements) {
        this.sums = sums;
        this.displacements = displacements;
    }

    /** Takes over the array. */
    private static Blocks ofOwn(long[] counts) {
        long sum = 0;
        for (int rank = 0; rank < counts.length; rank++) {
            sum = end(sum, counts[rank], rank);
            counts[rank] = sum;
        }
        return new Blocks(counts, null);
    }

    /** Takes over the arrays. */
    private static Blocks ofOwn(long[] counts, long[] displacements) {
        checkArgument(
                counts.length == displacements.length,
                "%s counts need as many displacements, not %s",
                counts.length,
                displacements.length);
        boolean packed = true;
        long sum = 0;
        for (int rank = 0; rank < counts.length; rank++) {
            long displacement = displacements[rank];
            checkArgument(displacement >= 0, "displacement %s of block %s is negative", displacement, rank);
            end(displacement, counts[rank], rank);
            packed &= displacement == sum;
            sum = end(sum, counts[rank], rank);
            counts[rank] = sum;
        }
        return new Blocks(counts, packed ? null : displacements);
    }

    private static long end(long start, long count, int rank) {
        checkArgument(count >= 0, "count %s of block %s is negative", count, rank);
        checkArgument(count <= Long.MAX_VALUE - start, "count %s of block %s overflows 64 bits", count, rank);
        return start + count;
    }

    /**
     * {@return blocks that follow each other in rank order, with no gaps}
     *
     * @param counts one for each rank; copied
     */
    public static Blocks packed(long... counts) {
        return ofOwn(counts.clone());
    }

    /**
     * {@return blocks that follow each other in rank order, with no gaps}
     *
     * @param counts one for each rank; copied
     */
    public static Blocks packed(int[] counts) {
        return ofOwn(widen(counts));
    }

    /**
     * {@return blocks in any order, with any gaps}
     *
     * @param counts one for each rank; copied
     * @param displacements one for each rank; copied
     */
    public static Blocks of(long[] counts, long[] displacements) {
        return ofOwn(counts.clone(), displacements.clone());
    }

    /**
     * {@return blocks in any order, with any gaps}
     *
     * @param counts one for each rank; copied
     * @param displacements one for each rank; copied
     */
    public static Blocks of(int[] counts, int[] displacements) {
        return arePacked(counts, displacements) ? packed(counts) : ofOwn(widen(counts), widen(displacements));
    }

    /** Spares the usual case a copy that would not be kept. */
    private static boolean arePacked(int[] counts, int[] displacements) {
        boolean packed = counts.length == displacements.length;
        long sum = 0;
        for (int rank = 0; packed && rank < counts.length; rank++) {
            packed = displacements[rank] == sum;
            sum += counts[rank];
        }
        return packed;
    }

    private static long[] widen(int[] values) {
        long[] wide = new long[values.length];
        for (int i = 0; i < wide.length; i++) {
            wide[i] = values[i];
        }
        return wide;
    }

    /** {@return the number of blocks} */
    public int size() {
        return sums.length;
    }

    /**
     * {@return the number of elements in one block}
     *
     * @param rank whose block
     */
    public long count(int rank) {
        return sums[rank] - sumBefore(rank);
    }

    /**
     * {@return the index of one block's first element}
     *
     * @param rank whose block
     */
    public long displacement(int rank) {
        return displacements == null ? sums[rank] - count(rank) : displacements[rank];
    }

    private long sumBefore(int rank) {
        return rank == 0 ? 0 : sums[rank - 1];
    }

    /** {@return the sum of the counts} */
    public long total() {
        return sumBefore(sums.length);
    }

    /** {@return how many elements a buffer needs to hold every block that is not empty} */
    public long extent() {
        if (displacements == null) {
            return total();
        }
        long extent = 0;
        for (int rank = 0; rank < sums.length; rank++) {
            if (count(rank) > 0) {
                extent = Math.max(extent, displacements[rank] + count(rank));
            }
        }
        return extent;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Blocks that
                && Arrays.equals(sums, that.sums)
                && Arrays.equals(displacements, that.displacements);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(sums) + Arrays.hashCode(displacements);
    }

    @Override
    public String toString() {
        return "counts " + list(this::count) + " at " + list(this::displacement);
    }

    private String list(IntToLongFunction ofRank) {
        return Arrays.toString(IntStream.range(0, size()).mapToLong(ofRank).toArray());
    }
}

package dev.reprise.internal.datatype;

import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * Equal runs in nested loops. Level 0 is the bytes of one run, with a stride of 1, and each further level repeats the
 * one before. No level could be merged with the next.
 */
public final class StridedMap implements Typemap {
    private final long offset;
    private final long[] counts;
    private final long[] strides;

    /** Takes levels from the innermost, and merges them where it can. */
    StridedMap(long offset, long[] levelCounts, long[] levelStrides) {
        long[] merged = levelCounts.clone();
        long[] steps = levelStrides.clone();
        int last = 0;
        for (int level = 1; level < merged.length; level++) {
            if (levelStrides[level] == merged[last] * steps[last]) {
                merged[last] *= levelCounts[level];
            } else if (levelCounts[level] > 1) {
                merged[++last] = levelCounts[level];
                steps[last] = levelStrides[level];
            }
        }
        this.offset = offset;
        counts = Arrays.copyOf(merged, last + 1);
        strides = Arrays.copyOf(steps, last + 1);
    }

    public static StridedMap contiguous(long offset, long bytes) {
        return new StridedMap(offset, new long[] {bytes}, new long[] {1});
    }

    /** Takes dimensions from the outermost, and their strides in elements. */
    static StridedMap of(long offset, int elementBytes, long[] shape, long[] elementStrides) {
        long[] counts = new long[shape.length + 1];
        long[] strides = new long[counts.length];
        Arrays.setAll(counts, level -> level == 0 ? elementBytes : shape[shape.length - level]);
        Arrays.setAll(strides, level -> level == 0 ? 1 : elementStrides[shape.length - level] * elementBytes);
        return new StridedMap(offset, counts, strides);
    }

    public static StridedMap read(WireReader in) {
        return new StridedMap(in.getLong(), in.getLongs(), in.getLongs());
    }

    public void write(WireWriter out) {
        out.putLong(offset).putLongs(counts).putLongs(strides);
    }

    @Override
    public long bytes() {
        return counts[0] * runs();
    }

    @Override
    public long runs() {
        long runs = 1;
        for (int level = 1; level < counts.length; level++) {
            runs *= counts[level];
        }
        return runs;
    }

    @Override
    public long offset() {
        return offset;
    }

    /** Slicing and transposing an array never name an element twice. */
    @Override
    public boolean repeats() {
        return false;
    }

    int levels() {
        return counts.length;
    }

    long count(int level) {
        return counts[level];
    }

    long stride(int level) {
        return strides[level];
    }

    @Override
    public RunIterator ascending() {
        int[] order = IntStream.range(0, levels())
                .boxed()
                .sorted(Comparator.comparingLong(this::stride))
                .mapToInt(Integer::intValue)
                .toArray();
        return new Odometer(new StridedMap(
                offset,
                Arrays.stream(order).mapToLong(this::count).toArray(),
                Arrays.stream(order).mapToLong(this::stride).toArray()));
    }

    private static final class Odometer extends RunIterator {
        private final StridedMap map;
        private final long[] digits;
        private long left;
        private long following;

        Odometer(StridedMap map) {
            this.map = map;
            digits = new long[map.levels()];
            left = map.bytes() == 0 ? 0 : map.runs();
            following = map.offset;
        }

        @Override
        boolean next() {
            start = following;
            end = start + map.counts[0];
            for (int level = 1; level < digits.length; level++) {
                following += map.strides[level];
                if (++digits[level] < map.counts[level]) {
                    break;
                }
                digits[level] = 0;
                following -= map.counts[level] * map.strides[level];
            }
            return left-- > 0;
        }
    }
}

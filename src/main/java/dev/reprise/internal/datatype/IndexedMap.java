package dev.reprise.internal.datatype;

import dev.reprise.api.View;
import java.util.Arrays;

/** Two or more runs, of any lengths and in any order. */
final class IndexedMap implements Typemap {
    /** Where each run begins in the memory. */
    final long[] offsets;

    /** Where each run begins when they are packed, and then where the last one ends. */
    final long[] positions;

    private IndexedMap(long[] offsets, long[] positions) {
        this.offsets = offsets;
        this.positions = positions;
    }

    /** For an indexed view that is not empty. */
    static Typemap of(View view) {
        int count = Math.toIntExact(view.count());
        long elementBytes = view.type().byteSize();
        long[] offsets = new long[count];
        long[] positions = new long[count + 1];
        int runs = 0;
        for (int i = 0; i < count; i++) {
            if (i == 0 || view.index(i) != view.index(i - 1) + 1) {
                offsets[runs] = view.index(i) * elementBytes;
                positions[runs++] = i * elementBytes;
            }
        }
        positions[runs] = view.byteSize();
        return runs == 1
                ? StridedMap.contiguous(offsets[0], view.byteSize())
                : new IndexedMap(Arrays.copyOf(offsets, runs), Arrays.copyOf(positions, runs + 1));
    }

    @Override
    public long bytes() {
        return positions[offsets.length];
    }

    @Override
    public long runs() {
        return offsets.length;
    }

    @Override
    public long offset() {
        return offsets[0];
    }

    /** The run that holds a position; for the position after the last, the number of runs. */
    int runAt(long position) {
        int found = Arrays.binarySearch(positions, position);
        return found >= 0 ? found : -found - 2;
    }

    @Override
    public boolean repeats() {
        long reached = 0;
        for (RunIterator run = ascending(); run.next(); reached = run.end) {
            if (run.start < reached) {
                return true;
            }
        }
        return false;
    }

    /** Starts and ends are sorted apart, which covers each byte as often as before. */
    @Override
    public RunIterator ascending() {
        long[] starts = offsets.clone();
        long[] ends = new long[starts.length];
        Arrays.setAll(ends, run -> offsets[run] + positions[run + 1] - positions[run]);
        Arrays.sort(starts);
        Arrays.sort(ends);
        return new RunIterator() {
            private int run;

            @Override
            boolean next() {
                if (run == starts.length) {
                    return false;
                }
                start = starts[run];
                end = ends[run++];
                return true;
            }
        };
    }
}

package dev.reprise.cli.bench;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.reprise.api.Datatype;
import dev.reprise.internal.kernel.Copies;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;

/**
 * The periodic input of one rank, or the sum of those of several. Its values are whole numbers so small that every sum
 * is exact, in any order. It is written and compared by bulk copies, which keeps the time between replays short.
 */
final class TestPattern {
    /** A prime, so that a block that lands in the wrong place differs. */
    private static final int PERIOD = 251;

    private static final int RUN = 8 * PERIOD;

    private final int elementBytes;

    /** A run, and one more period so that it can begin at any phase. */
    private final MemorySegment values;

    /** The sum over the ranks from {@code first} up to, but not including, {@code end}. */
    TestPattern(Datatype type, int ranks, int first, int end) {
        elementBytes = type.byteSize();
        values = MemorySegment.ofArray(new long[RUN + PERIOD]);
        int largestSum = elementBytes <= Short.BYTES ? Byte.MAX_VALUE : 1 << 24;
        int largestValue = Math.max(1, largestSum / ranks);
        for (int index = 0; index < PERIOD; index++) {
            int sum = 0;
            for (int rank = first; rank < Math.min(end, largestSum); rank++) {
                sum += new SplittableRandom((long) rank * PERIOD + index).nextInt(largestValue + 1);
            }
            set(type, index, sum);
        }
        long periodBytes = (long) PERIOD * elementBytes;
        for (int period = 1; period <= RUN / PERIOD; period++) {
            MemorySegment.copy(values, 0, values, period * periodBytes, periodBytes);
        }
    }

    private void set(Datatype type, int index, int value) {
        switch (type) {
            case BYTE -> values.setAtIndex(JAVA_BYTE, index, (byte) value);
            case SHORT -> values.setAtIndex(JAVA_SHORT, index, (short) value);
            case INT -> values.setAtIndex(JAVA_INT, index, value);
            case LONG -> values.setAtIndex(JAVA_LONG, index, value);
            case FLOAT -> values.setAtIndex(JAVA_FLOAT, index, (float) value);
            case DOUBLE -> values.setAtIndex(JAVA_DOUBLE, index, value);
            case FLOAT16 -> values.setAtIndex(JAVA_SHORT, index, Float.floatToFloat16((float) value));
            case BFLOAT16 -> values.setAtIndex(JAVA_SHORT, index, (short) (Float.floatToIntBits((float) value) >>> 16));
        }
    }

    /** Fills a buffer with the values from index {@code phase} on. */
    void write(MemorySegment buffer, long phase) {
        long runBytes = (long) RUN * elementBytes;
        for (long at = 0; at < buffer.byteSize(); at += runBytes) {
            Copies.copy(values, phase % PERIOD * elementBytes, buffer, at, Math.min(runBytes, buffer.byteSize() - at));
        }
    }

    /** The first element that is not as {@link #write} would leave it, or -1. */
    long mismatch(MemorySegment buffer, long phase) {
        long runBytes = (long) RUN * elementBytes;
        for (long at = 0; at < buffer.byteSize(); at += runBytes) {
            long bytes = Math.min(runBytes, buffer.byteSize() - at);
            long wrong = values.asSlice(phase % PERIOD * elementBytes, bytes).mismatch(buffer.asSlice(at, bytes));
            if (wrong >= 0) {
                return (at + wrong) / elementBytes;
            }
        }
        return -1;
    }
}

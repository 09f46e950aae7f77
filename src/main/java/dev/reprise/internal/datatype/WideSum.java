package dev.reprise.internal.datatype;

import dev.reprise.api.Datatype;
import dev.reprise.internal.kernel.Scaling;
import org.jspecify.annotations.Nullable;

/**
 * Combines 16-bit operands as floats, and rounds once. The algorithm folds the operands of all p ranks in one
 * operation, which both executors lower to p-1 steps from left to right. The partial result that those steps would
 * hand on in 16 bits stays in {@link #sums} instead.
 */
final class WideSum {
    final FlatBuffer sums = new FlatBuffer();

    private final Arithmetic arithmetic;
    private final long pieceBytes;
    private final HalfConverter total;
    private final HalfConverter term;
    private final @Nullable Scaling ofTerms;
    private final @Nullable Scaling ofTotal;

    /** How many steps have been bound, over all folds. */
    private int steps;

    WideSum(Arithmetic arithmetic, long pieceBytes) {
        this.arithmetic = arithmetic;
        this.pieceBytes = pieceBytes;
        total = new HalfConverter(arithmetic.wireType(), pieceBytes);
        term = new HalfConverter(arithmetic.wireType(), pieceBytes);
        // BFLOAT16 has the range of FLOAT, so even the wide sum of a mean could overflow.
        ofTerms = arithmetic.factor() == 1 ? null : Scaling.times(Datatype.FLOAT, arithmetic.factor(), pieceBytes);
        ofTotal = arithmetic.divisor() == 1 ? null : Scaling.over(Datatype.FLOAT, arithmetic.divisor(), pieceBytes);
    }

    PackedMove nextStep(PackedBuffer left, PackedBuffer right, PackedBuffer out) {
        int stepsOfFold = arithmetic.ranks() - 1;
        boolean first = steps % stepsOfFold == 0;
        boolean last = ++steps % stepsOfFold == 0;
        return (leftAt, rightAt, outAt, sumAt, bytes) -> {
            for (long done = 0; done < bytes; done += pieceBytes) {
                long length = Math.min(pieceBytes, bytes - done);
                if (first) {
                    load(left, leftAt + done, total, length);
                } else {
                    sums.read(2 * (sumAt + done), total.floats, 0, 2 * length);
                }
                load(right, rightAt + done, term, length);
                arithmetic.kernel().combine(total.floats, 0, term.floats, 0, total.floats, 0, 2 * length);
                if (last) {
                    store(out, outAt + done, length);
                } else {
                    sums.write(2 * (sumAt + done), total.floats, 0, 2 * length);
                }
            }
        };
    }

    private void load(PackedBuffer from, long position, HalfConverter piece, long bytes) {
        from.read(position, piece.halves, 0, bytes);
        piece.widen(bytes);
        if (ofTerms != null) {
            ofTerms.apply(piece.floats, 0, piece.floats, 0, 2 * bytes);
        }
    }

    private void store(PackedBuffer to, long position, long bytes) {
        if (ofTotal != null) {
            ofTotal.apply(total.floats, 0, total.floats, 0, 2 * bytes);
        }
        total.narrow(bytes);
        to.write(position, total.halves, 0, bytes);
    }
}

package dev.reprise.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.reprise.api.Datatype;
import dev.reprise.internal.jit.Boundary;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;

/**
 * The {@link Template} of the loops that take one element at a time. They define the results. They allocate nothing,
 * but for the {@code Optional} around each array until they are compiled. The JIT folds away every test of a constant.
 */
final class ScalarLoop extends Loop {
    private static final Recipe RECIPE = Template.constants(MethodHandles.lookup(), Recipe.class);
    private static final Datatype TYPE = RECIPE.type();
    private static final int SIZE = TYPE.byteSize();
    private static final boolean INTEGRAL = TYPE.isIntegral();
    private static final boolean UNROLLED = RECIPE.bulk() && RECIPE.isRaw();
    private static final boolean ON_ARRAYS = RECIPE.bulk() && RECIPE.isOnArrays();
    private static final LongBinaryOperator ON_INTEGERS = RECIPE.operator().onIntegers;
    private static final DoubleBinaryOperator ON_FLOATS = RECIPE.operator().onFloats;

    /** A stride that is no constant keeps the JIT from unrolling, whose setup takes longer than a few elements do. */
    private final int opaqueSize = SIZE;

    @Override
    @Boundary
    void run(
            MemorySegment left,
            long leftAt,
            MemorySegment right,
            long rightAt,
            MemorySegment out,
            long outAt,
            long bytes) {
        if (ON_ARRAYS && tryOnArrays(left, leftAt, right, rightAt, out, outAt, bytes)) {
            return;
        }
        for (long i = 0; i < bytes; i += UNROLLED ? SIZE : opaqueSize) {
            MemorySegment l = RECIPE.left().pin(left);
            MemorySegment r = RECIPE.right().pin(right);
            MemorySegment o = RECIPE.out().pin(out);
            if (SIZE == Long.BYTES) {
                long bits = apply(l.get(JAVA_LONG_UNALIGNED, leftAt + i), r.get(JAVA_LONG_UNALIGNED, rightAt + i));
                o.set(JAVA_LONG_UNALIGNED, outAt + i, bits);
            } else if (SIZE == Integer.BYTES) {
                long bits = apply(l.get(JAVA_INT_UNALIGNED, leftAt + i), r.get(JAVA_INT_UNALIGNED, rightAt + i));
                o.set(JAVA_INT_UNALIGNED, outAt + i, (int) bits);
            } else if (SIZE == Short.BYTES) {
                long bits = apply(l.get(JAVA_SHORT_UNALIGNED, leftAt + i), r.get(JAVA_SHORT_UNALIGNED, rightAt + i));
                o.set(JAVA_SHORT_UNALIGNED, outAt + i, (short) bits);
            } else {
                o.set(JAVA_BYTE, outAt + i, (byte) apply(l.get(JAVA_BYTE, leftAt + i), r.get(JAVA_BYTE, rightAt + i)));
            }
        }
    }

    /** Goes past the segments to their arrays, in a loop that can be unrolled. Returns false if one withholds it. */
    @Boundary
    private static boolean tryOnArrays(
            MemorySegment left,
            long leftAt,
            MemorySegment right,
            long rightAt,
            MemorySegment out,
            long outAt,
            long bytes) {
        Object lefts = Elements.arrayOf(RECIPE.left(), left, leftAt, bytes, SIZE);
        Object rights = Elements.arrayOf(RECIPE.right(), right, rightAt, bytes, SIZE);
        Object results = Elements.arrayOf(RECIPE.out(), out, outAt, bytes, SIZE);
        if (lefts == null || rights == null || results == null) {
            return false;
        }
        long l = Elements.startOf(RECIPE.left(), left, leftAt, SIZE);
        long r = Elements.startOf(RECIPE.right(), right, rightAt, SIZE);
        long o = Elements.startOf(RECIPE.out(), out, outAt, SIZE);
        for (int i = 0, count = (int) (bytes / SIZE); i < count; i++) {
            long bits = apply(
                    Elements.get(RECIPE.left(), lefts, l, i, SIZE), Elements.get(RECIPE.right(), rights, r, i, SIZE));
            Elements.set(RECIPE.out(), results, o, i, SIZE, bits);
        }
        return true;
    }

    /** From the bits of two elements to the bits of the result. */
    private static long apply(long left, long right) {
        return INTEGRAL
                ? ON_INTEGERS.applyAsLong(left, right)
                : narrow(ON_FLOATS.applyAsDouble(widen(left), widen(right)));
    }

    private static double widen(long bits) {
        if (TYPE == Datatype.DOUBLE) {
            return Double.longBitsToDouble(bits);
        } else if (TYPE == Datatype.FLOAT) {
            return Float.intBitsToFloat((int) bits);
        }
        return TYPE == Datatype.FLOAT16 ? Float.float16ToFloat((short) bits) : Halves.fromBfloat16((short) bits);
    }

    /** Each of these conversions makes a NaN canonical. Doing so first keeps the value in its register. */
    private static long narrow(double value) {
        if (TYPE == Datatype.DOUBLE) {
            return Double.doubleToRawLongBits(Double.isNaN(value) ? Double.NaN : value);
        } else if (TYPE == Datatype.FLOAT) {
            return Float.floatToRawIntBits(Double.isNaN(value) ? Float.NaN : (float) value);
        }
        return TYPE == Datatype.FLOAT16 ? Halves.toFloat16((float) value) : Halves.toBfloat16((float) value);
    }
}

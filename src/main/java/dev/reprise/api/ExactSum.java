package dev.reprise.api;

import static com.google.common.base.Preconditions.checkArgument;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.types.MemoryTypes;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A sum of doubles that is rounded only when it is read, so that their order does not matter and nothing overflows on
 * the way. Infinities, NaN and the sign of zero follow IEEE 754. One thread uses it at a time.
 *
 * @see Communicator#exactSum(ExactSum)
 */
public final class ExactSum {
    private static final int FRACTION_BITS = 52;
    private static final long FRACTION = (1L << FRACTION_BITS) - 1;
    private static final int NOT_FINITE = 0x7ff;
    private static final int LEAST_EXPONENT = Double.MIN_EXPONENT - FRACTION_BITS;
    private static final long DIGIT = 0xffff_ffffL;

    /** Enough for 2^63 times the largest double. */
    private static final int DIGITS = 67;

    /** A term changes a digit by 2^52 at most, so this many fit a long. */
    private static final int TERMS_PER_CARRY = 1024;

    // The words after the digits, each above 0 if there was such a term.
    private static final int NAN = DIGITS;
    private static final int PLUS_INFINITY = DIGITS + 1;
    private static final int MINUS_INFINITY = DIGITS + 2;
    private static final int NOT_MINUS_ZERO = DIGITS + 3;
    private static final int MINUS_ZERO = DIGITS + 4;

    /** A multiple of the least double, in base 2^32 from the lowest digit, with carries put off. Then the flags. */
    private final long[] words = new long[MINUS_ZERO + 1];

    private int termsSinceCarry;

    /** Makes a sum of no terms, which is 0. */
    public ExactSum() {}

    /**
     * Adds a term.
     *
     * @param term any double
     * @return this sum
     */
    @CanIgnoreReturnValue
    public ExactSum add(double term) {
        accumulate(words, term);
        if (++termsSinceCarry == TERMS_PER_CARRY) {
            carry();
        }
        return this;
    }

    /**
     * Adds each element of a buffer.
     *
     * @param doubles the terms
     * @return this sum
     * @throws IllegalArgumentException if the buffer does not hold doubles
     */
    @CanIgnoreReturnValue
    public ExactSum add(MemorySegment doubles) {
        checkArgument(
                doubles.byteSize() % Double.BYTES == 0,
                "%s bytes are not a whole number of DOUBLE elements",
                doubles.byteSize());
        MemoryTypes.check("terms'", doubles, Datatype.DOUBLE);
        long count = doubles.byteSize() / Double.BYTES;
        // The loop reads an array, so its speed does not depend on the kinds of segment that a program uses.
        double[] batch = new double[(int) Math.min(count, TERMS_PER_CARRY)];
        carry();
        for (long done = 0; done < count; done += batch.length) {
            int length = (int) Math.min(batch.length, count - done);
            MemorySegment.copy(doubles, JAVA_DOUBLE_UNALIGNED, done * Double.BYTES, batch, 0, length);
            accumulate(words, batch, length);
            carry();
        }
        return this;
    }

    /**
     * Adds all terms of another sum.
     *
     * @param other keeps its value
     * @return this sum
     */
    @CanIgnoreReturnValue
    public ExactSum add(ExactSum other) {
        long[] theirs = other.words();
        for (int i = 0; i < words.length; i++) {
            words[i] = i < DIGITS ? words[i] + theirs[i] : words[i] | theirs[i];
        }
        carry();
        return this;
    }

    /** Forgets all terms. */
    public void reset() {
        Arrays.fill(words, 0);
        termsSinceCarry = 0;
    }

    /** {@return the double nearest to the sum, with ties to even} */
    public double value() {
        if (words[NAN] > 0 || (words[PLUS_INFINITY] > 0 && words[MINUS_INFINITY] > 0)) {
            return Double.NaN;
        } else if (words[PLUS_INFINITY] > 0 || words[MINUS_INFINITY] > 0) {
            return words[PLUS_INFINITY] > 0 ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY;
        }
        carry();
        ByteBuffer digits = ByteBuffer.allocate((DIGITS + 1) * Integer.BYTES).putLong(words[DIGITS - 1]);
        for (int i = DIGITS - 2; i >= 0; i--) {
            digits.putInt((int) words[i]);
        }
        BigInteger sum = new BigInteger(digits.array());
        if (sum.signum() == 0) {
            return words[MINUS_ZERO] > 0 && words[NOT_MINUS_ZERO] == 0 ? -0.0 : 0.0;
        }
        // The lowest bit that is kept stands for all those dropped, so that converting to double rounds rightly.
        BigInteger magnitude = sum.abs();
        int dropped = Math.max(0, magnitude.bitLength() - (Long.SIZE - 1));
        long kept = magnitude.shiftRight(dropped).longValue() | (magnitude.getLowestSetBit() < dropped ? 1 : 0);
        return sum.signum() * Math.scalb((double) kept, dropped + LEAST_EXPONENT);
    }

    /** Its state itself. Adding up to 2^31 of these, word by word, gives the state of their sum. */
    long[] words() {
        carry();
        return words;
    }

    private static void accumulate(long[] words, double[] terms, int length) {
        for (int i = 0; i < length; i++) {
            accumulate(words, terms[i]);
        }
    }

    private static void accumulate(long[] words, double term) {
        long bits = Double.doubleToRawLongBits(term);
        int exponent = (int) (bits >>> FRACTION_BITS) & NOT_FINITE;
        long sign = bits >> (Long.SIZE - 1);
        if (exponent == 0 || exponent == NOT_FINITE) {
            accumulateUnusual(words, term, bits);
            return;
        }
        long significand = (((bits & FRACTION) | (FRACTION + 1)) ^ sign) - sign;
        int digit = (exponent - 1) >>> 5;
        int shift = (exponent - 1) & 31;
        words[digit] += (significand << shift) & DIGIT;
        words[digit + 1] += significand >> (Integer.SIZE - shift);
        words[NOT_MINUS_ZERO] = 1;
    }

    /** Zeros, subnormals, infinities and NaN. */
    private static void accumulateUnusual(long[] words, double term, long bits) {
        words[bits == Long.MIN_VALUE ? MINUS_ZERO : NOT_MINUS_ZERO] = 1;
        if (Double.isFinite(term)) {
            words[0] += bits < 0 ? -(bits & FRACTION) : bits;
        } else {
            words[Double.isNaN(term) ? NAN : term > 0 ? PLUS_INFINITY : MINUS_INFINITY] = 1;
        }
    }

    /** Leaves each digit but the highest, which has the sign, in 0..2^32-1. */
    private void carry() {
        long carry = 0;
        for (int i = 0; i < DIGITS - 1; i++) {
            long digit = words[i] + carry;
            words[i] = digit & DIGIT;
            carry = digit >> Integer.SIZE;
        }
        words[DIGITS - 1] += carry;
        termsSinceCarry = 0;
    }

    @Override
    public String toString() {
        return Double.toString(value());
    }
}

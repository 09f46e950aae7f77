package dev.reprise.internal.kernel;

import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;

/**
 * The built-in operations on single elements. Integers are widened to {@code long} and floats to {@code double}, which
 * has over twice the digits of {@code float}: rounding its sum or product again gives exactly the narrow result.
 */
enum Operator {
    SUM(Long::sum, Double::sum),
    PRODUCT((a, b) -> a * b, (a, b) -> a * b),
    /** No {@code Op} names it: it turns a sum into a mean. */
    QUOTIENT((a, b) -> a / b, (a, b) -> a / b),
    MIN(Math::min, Math::min),
    MAX(Math::max, Math::max),
    AND((a, b) -> a & b, Operator::undefined),
    OR((a, b) -> a | b, Operator::undefined),
    XOR((a, b) -> a ^ b, Operator::undefined);

    @SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
    final LongBinaryOperator onIntegers;

    @SuppressWarnings("ImmutableEnumChecker")
    final DoubleBinaryOperator onFloats;

    Operator(LongBinaryOperator onIntegers, DoubleBinaryOperator onFloats) {
        this.onIntegers = onIntegers;
        this.onFloats = onFloats;
    }

    boolean isBitwise() {
        return this == AND || this == OR || this == XOR;
    }

    private static double undefined(double left, double right) {
        throw new AssertionError("a bitwise operation on the floats " + left + " and " + right);
    }
}

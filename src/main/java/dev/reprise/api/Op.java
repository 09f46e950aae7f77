package dev.reprise.api;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a reduction combines two elements. Arithmetic is Java's: integers wrap, and {@link #MIN} and {@link #MAX} follow
 * {@link Math}. A NaN result is stored as the canonical NaN.
 */
public final class Op implements Serializable {
    /** Addition. */
    public static final Op SUM = builtIn("SUM", true);
    /**
     * The mean over the ranks, for floating types; in a scan, over the ranks that the result covers. A mean that fits
     * its type never overflows on the way. Exchanges and windows refuse it, since they combine one pair at a time.
     */
    public static final Op AVERAGE = builtIn("AVERAGE", true);
    /** Multiplication. */
    public static final Op PRODUCT = builtIn("PRODUCT", true);
    /** The lesser. */
    public static final Op MIN = builtIn("MIN", true);
    /** The greater. */
    public static final Op MAX = builtIn("MAX", true);
    /** Bitwise and, for integer types. */
    public static final Op AND = builtIn("AND", true);
    /** Bitwise or, for integer types. */
    public static final Op OR = builtIn("OR", true);
    /** Bitwise exclusive or, for integer types. */
    public static final Op XOR = builtIn("XOR", true);
    /** The right operand. Only windows accept it. */
    public static final Op REPLACE = builtIn("REPLACE", false);

    private static final long serialVersionUID = 1;
    private static final int MAX_WIDTH = 1 << 13;

    /** What ranks compare, and messages show. */
    private final String name;

    /** The elements in one operand. */
    private final int width;

    /** Whether operands may change places. */
    private final boolean commutative;

    /** Null for a built-in operation. */
    private final @Nullable Combiner combiner;

    private Op(String name, int width, boolean commutative, @Nullable Combiner combiner) {
        this.name = name;
        this.width = width;
        this.commutative = commutative;
        this.combiner = combiner;
    }

    /** The code of a program's own operation. It may run on any thread, and must not call Reprise. */
    @FunctionalInterface
    public interface Combiner extends Serializable {
        /**
         * Combines equally long runs of elements. The segments are valid during this call only.
         *
         * @param left the operands of the lower ranks, unless the operation is commutative
         * @param right the other operands
         * @param out where the results go; it may be the same memory as either input
         */
        void combine(MemorySegment left, MemorySegment right, MemorySegment out);
    }

    /**
     * {@return an associative operation of the program's own}
     *
     * @param name what all ranks call it; they must agree
     * @param width how many elements make one value, at most 8,192: buffers are cut only at its multiples
     * @param commutative whether the operands may be swapped
     * @param combiner the code
     */
    public static Op of(String name, int width, boolean commutative, Combiner combiner) {
        checkArgument(!name.isBlank(), "an operation needs a name");
        checkArgument(width >= 1 && width <= MAX_WIDTH, "width %s of '%s' is not in 1..%s", width, name, MAX_WIDTH);
        return new Op(name, width, commutative, requireNonNull(combiner, "combiner"));
    }

    private static Op builtIn(String name, boolean commutative) {
        return new Op(name, 1, commutative, null);
    }

    /** {@return the name} */
    public String name() {
        return name;
    }

    /** {@return how many elements make one value} */
    public int width() {
        return width;
    }

    /** {@return whether the operands may be swapped} */
    public boolean isCommutative() {
        return commutative;
    }

    /** {@return the code of a program's own operation, or nothing for a built-in one} */
    public Optional<Combiner> combiner() {
        return Optional.ofNullable(combiner);
    }

    @Override
    public String toString() {
        return name;
    }

    /** {@return the constant, if this is a built-in operation} Keeps the built-in operations comparable by identity. */
    private Object readResolve() {
        return Stream.of(SUM, AVERAGE, PRODUCT, MIN, MAX, AND, OR, XOR, REPLACE)
                .filter(op -> combiner == null && op.name.equals(name))
                .findFirst()
                .orElseGet(() -> new Op(name, width, commutative, combiner));
    }
}

package mpi;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A predefined operation, for the cases that Reprise has no loop of its own for. It works on packed items. */
enum Operator {
    MAX(dev.reprise.api.Op.MAX),
    MIN(dev.reprise.api.Op.MIN),
    UNSIGNED_MAX(null),
    UNSIGNED_MIN(null),
    SUM(dev.reprise.api.Op.SUM),
    PROD(dev.reprise.api.Op.PRODUCT),
    LAND(null),
    BAND(dev.reprise.api.Op.AND),
    LOR(null),
    BOR(dev.reprise.api.Op.OR),
    LXOR(null),
    BXOR(dev.reprise.api.Op.XOR),
    MINLOC(null),
    MAXLOC(null),
    REPLACE(dev.reprise.api.Op.REPLACE),
    NO_OP(null);

    @SuppressWarnings("ImmutableEnumChecker") // Reprise's built-in operations have no state.
    final dev.reprise.api.@Nullable Op own;

    Operator(dev.reprise.api.@Nullable Op own) {
        this.own = own;
    }

    /** Throws unless the standard defines this operation for a type. */
    void check(Datatype type) {
        Datatype unit = type.unit;
        Element element = unit == null ? null : unit.element;
        boolean number = element != null && element != Element.BOOLEAN && element != Element.OBJECT;
        boolean defined = switch (this) {
            case SUM, PROD -> number;
            case MAX, MIN, UNSIGNED_MAX, UNSIGNED_MIN -> number && !isComplex(type);
            case LAND, LOR, LXOR, BAND, BOR, BXOR ->
                element != null && element != Element.OBJECT && !element.isFloating();
            case MINLOC, MAXLOC ->
                unit != null
                        && (element == null || (number && !isComplex(type) && type.size() % (2L * element.bytes) == 0));
            case REPLACE, NO_OP -> false;
        };
        if (!defined) {
            throw MPIException.of(MPI.ERR_OP, "a reduction by %s is not defined for %s", this, type);
        }
    }

    /** Whether it gives the same bytes whatever order a value has them in. */
    boolean isBytewise() {
        return this == BAND || this == BOR || this == BXOR || this == REPLACE || this == NO_OP;
    }

    /** Reprise's own operation, if it does the same to this type. */
    dev.reprise.api.@Nullable Op ownFor(Datatype type) {
        return type.element == null || type.element.own == null || (this == PROD && isComplex(type)) ? null : own;
    }

    private static boolean isComplex(Datatype type) {
        return MPI.FLOAT_COMPLEX.equals(type.unit) || MPI.DOUBLE_COMPLEX.equals(type.unit);
    }

    /** The bytes that are combined at a time. */
    int grain(Datatype type) {
        Element first = firstOf(type);
        return first.bytes + (this == MINLOC || this == MAXLOC || isComplex(type) ? secondOf(type).bytes : 0);
    }

    private static Element firstOf(Datatype type) {
        return requireNonNull(type.unit).layout.runs().getFirst().element();
    }

    private static Element secondOf(Datatype type) {
        return requireNonNull(type.unit).layout.runs().getLast().element();
    }

    /** {@code out} may be either operand. */
    void combine(Datatype type, MemorySegment left, MemorySegment right, MemorySegment out) {
        Element first = firstOf(type);
        Element second = secondOf(type);
        int grain = grain(type);
        for (long at = 0; at < out.byteSize(); at += grain) {
            long a = first.read(left, at);
            long b = first.read(right, at);
            if (grain == first.bytes) {
                first.write(out, at, apply(first, a, b));
                continue;
            }
            long c = second.read(left, at + first.bytes);
            long d = second.read(right, at + first.bytes);
            if (this == MINLOC || this == MAXLOC) {
                int order = compare(first, a, b) * (this == MINLOC ? 1 : -1);
                boolean leftWins = order < 0 || (order == 0 && compare(second, c, d) <= 0);
                first.write(out, at, leftWins ? a : b);
                second.write(out, at + first.bytes, leftWins ? c : d);
            } else if (this == PROD) {
                first.write(
                        out,
                        at,
                        first.toBits(first.toDouble(a) * first.toDouble(b) - first.toDouble(c) * first.toDouble(d)));
                first.write(
                        out,
                        at + first.bytes,
                        first.toBits(first.toDouble(a) * first.toDouble(d) + first.toDouble(c) * first.toDouble(b)));
            } else {
                first.write(out, at, apply(first, a, b));
                first.write(out, at + first.bytes, apply(first, c, d));
            }
        }
    }

    private static int compare(Element element, long a, long b) {
        // Adding 0 makes the two zeros equal.
        return element.isFloating()
                ? Double.compare(element.toDouble(a) + 0.0, element.toDouble(b) + 0.0)
                : Long.compare(a, b);
    }

    private long apply(Element element, long a, long b) {
        boolean floating = element.isFloating();
        return switch (this) {
            case MAX -> floating ? element.toBits(Math.max(element.toDouble(a), element.toDouble(b))) : Math.max(a, b);
            case MIN -> floating ? element.toBits(Math.min(element.toDouble(a), element.toDouble(b))) : Math.min(a, b);
            case UNSIGNED_MAX -> Long.compareUnsigned(a, b) >= 0 ? a : b;
            case UNSIGNED_MIN -> Long.compareUnsigned(a, b) <= 0 ? a : b;
            case SUM -> floating ? element.toBits(element.toDouble(a) + element.toDouble(b)) : a + b;
            case PROD -> floating ? element.toBits(element.toDouble(a) * element.toDouble(b)) : a * b;
            case LAND -> a != 0 && b != 0 ? 1 : 0;
            case LOR -> a != 0 || b != 0 ? 1 : 0;
            case LXOR -> (a != 0) != (b != 0) ? 1 : 0;
            case BAND -> a & b;
            case BOR -> a | b;
            case BXOR -> a ^ b;
            case MINLOC, MAXLOC, REPLACE, NO_OP ->
                throw new IllegalStateException(this + " does not combine single values");
        };
    }
}

package dev.reprise.internal.datatype;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.math.IntMath;
import dev.reprise.api.Collective;
import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.internal.kernel.Kernel;
import dev.reprise.internal.kernel.Kernels;

/**
 * What one rank computes in a reduction that has tensors, a wire type or a mean. Its schedule is an ordinary one, in
 * packed bytes of the wire type, and {@link PackedMoves} does the rest as it binds that.
 *
 * <p><b>A mean</b> is a sum of terms that are first divided by the power of two at or above the number of ranks, so no
 * partial sum overflows. That division is exact, unless its result is subnormal, and a last one makes up the
 * difference. So any algorithm serves, and the bits are those of the plain sum divided by the number of terms.
 *
 * <p><b>A wide sum</b> takes 16-bit operands, adds them as floats and rounds once. It needs an algorithm in which one
 * rank gets all operands of a result, since a partial sum would be rounded to travel.
 *
 * @param kernel for two operands: of the wire type, or floats in a wide sum
 * @param factor what each term is multiplied by
 * @param divisor what the sum is divided by
 */
public record Arithmetic(
        Datatype type,
        Datatype wireType,
        Op op,
        Kernel kernel,
        int ranks,
        boolean wide,
        double factor,
        double divisor) {
    /** BFLOAT16 holds every whole number up to this, so its divisor is exact and its sums round without overflow. */
    private static final int MOST_RANKS_OF_NARROW_MEAN = 256;

    /** Whether a call needs more than a kernel on two plain buffers. An exchange's kernel refuses a mean. */
    public static boolean isNeeded(Collective call) {
        return call.tensors().isPresent()
                || call.wireType() != call.type()
                || (Op.AVERAGE.equals(call.op().orElse(null)) && call.edges().isEmpty());
    }

    /**
     * Checks a call that {@linkplain #isNeeded needs it}.
     *
     * @param mayBeWide false if the call asks for an algorithm whose partial sums travel
     */
    public static Arithmetic of(Collective call, int rank, int size, boolean mayBeWide) {
        Datatype type = call.type();
        Datatype wireType = call.wireType();
        if (wireType != type) {
            checkWireType(call, mayBeWide);
        }
        Op op = call.op().orElseThrow();
        if (!op.equals(Op.AVERAGE)) {
            return new Arithmetic(type, wireType, op, Kernels.of(type, op), size, wireType != type, 1, 1);
        }
        checkArgument(!type.isIntegral(), "AVERAGE needs a floating type, not %s", type);
        if (isHalf(type)) {
            checkArgument(!isScan(call), "a scan with AVERAGE needs FLOAT or DOUBLE, not %s", type);
            checkArgument(
                    mayBeWide || size <= MOST_RANKS_OF_NARROW_MEAN,
                    "on more than %s ranks, an AVERAGE of %s must be summed as FLOAT: name no algorithm or schedule",
                    MOST_RANKS_OF_NARROW_MEAN,
                    type);
        }
        boolean wide = isHalf(wireType) && mayBeWide;
        double factor = 1.0 / IntMath.ceilingPowerOfTwo(size);
        int terms = switch (call.kind()) {
            case SCAN -> rank + 1;
            case EXCLUSIVE_SCAN -> rank;
            default -> size;
        };
        Kernel sum = Kernels.of(wide ? Datatype.FLOAT : type, Op.SUM);
        return new Arithmetic(type, wireType, op, sum, size, wide, factor, terms * factor);
    }

    private static void checkWireType(Collective call, boolean mayBeWide) {
        Op op = call.op().orElse(null);
        if (op == null || isScan(call) || call.edges().isPresent()) {
            throw new IllegalArgumentException(
                    "a wire type is for an allreduce, a reduce or a reduce-scatter, not for " + call);
        }
        checkArgument(isHalf(call.wireType()), "a wire type is BFLOAT16 or FLOAT16, not %s", call.wireType());
        checkArgument(call.type() == Datatype.FLOAT, "a wire type needs FLOAT buffers, not %s", call.type());
        checkArgument(op.combiner().isEmpty(), "a wire type needs a built-in operation, not '%s'", op);
        checkArgument(
                mayBeWide,
                "a wire type needs the algorithm 'direct'%s: any other would round partial sums to 16 bits",
                call.kind() == Kind.ALLREDUCE ? " or 'two-shot'" : "");
    }

    private static boolean isHalf(Datatype type) {
        return type == Datatype.FLOAT16 || type == Datatype.BFLOAT16;
    }

    private static boolean isScan(Collective call) {
        return call.kind() == Kind.SCAN || call.kind() == Kind.EXCLUSIVE_SCAN;
    }

    /** The memory for the partial sums of a fold that covers so many bytes at a time. Two ranks have none. */
    public long sumBytes(long foldBytes) {
        return wide && ranks > 2 ? 2 * foldBytes : 0;
    }

    /** Whether the buffers hold floats that the schedule sees as 16-bit ones. */
    public boolean narrows() {
        return wireType != type;
    }

    /** Whether the schedule reads other values from the input than lie there. */
    public boolean convertsInput() {
        return narrows() || (!wide && factor != 1);
    }
}

package dev.reprise.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.reprise.api.Datatype;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.NativeBuffer;
import java.lang.foreign.MemorySegment;

/**
 * Multiplies or divides floating elements by a constant. The constant is laid out as a short right operand, which stays
 * in the nearest cache, so the loops of the reductions do the work.
 */
public final class Scaling {
    private final Kernel kernel;
    private final NativeBuffer constants;

    private Scaling(Datatype type, Operator operator, double constant, long pieceBytes) {
        kernel = Kernels.builtIn(type, operator);
        constants = new NativeBuffer(pieceBytes);
        MemorySegment memory = constants.segment();
        for (long at = 0; at < pieceBytes; at += type.byteSize()) {
            switch (type) {
                case DOUBLE -> memory.set(JAVA_DOUBLE, at, constant);
                case FLOAT -> memory.set(JAVA_FLOAT, at, (float) constant);
                case FLOAT16 -> memory.set(JAVA_SHORT, at, Halves.toFloat16((float) constant));
                case BFLOAT16 -> memory.set(JAVA_SHORT, at, Halves.toBfloat16((float) constant));
                default -> throw new AssertionError("a scaling of " + type);
            }
        }
    }

    /** The type must hold the factor exactly. It works on {@code pieceBytes} at a time. */
    public static Scaling times(Datatype type, double factor, long pieceBytes) {
        return new Scaling(type, Operator.PRODUCT, factor, pieceBytes);
    }

    /** The same for a divisor. Multiplying by its reciprocal would round twice. */
    public static Scaling over(Datatype type, double divisor, long pieceBytes) {
        return new Scaling(type, Operator.QUOTIENT, divisor, pieceBytes);
    }

    /** The two ranges are the same or do not overlap. */
    public void apply(MemorySegment from, long fromAt, MemorySegment to, long toAt, long bytes) {
        for (long done = 0; done < bytes; done += constants.bytes()) {
            long length = Math.min(constants.bytes(), bytes - done);
            kernel.combine(from, fromAt + done, NativeAccess.ALL, constants.address(), to, toAt + done, length);
        }
    }
}

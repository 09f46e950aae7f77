package mpi;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/** One complex number in a buffer of doubles. */
public final class DoubleComplex {
    private final DoubleBuffer buffer;
    private final int offset;

    private DoubleComplex(DoubleBuffer buffer, int index) {
        this.buffer = buffer;
        offset = 2 * index;
    }

    /** {@return the first number} */
    public static DoubleComplex get(DoubleBuffer buffer) {
        return get(buffer, 0);
    }

    /** {@return the number at an index} */
    public static DoubleComplex get(DoubleBuffer buffer, int index) {
        return new DoubleComplex(buffer, index);
    }

    /** {@return the first number} */
    public static DoubleComplex get(double[] buffer) {
        return get(buffer, 0);
    }

    /** {@return the number at an index} */
    public static DoubleComplex get(double[] buffer, int index) {
        return new DoubleComplex(DoubleBuffer.wrap(buffer), index);
    }

    /** {@return the first number} */
    public static DoubleComplex get(ByteBuffer buffer) {
        return get(buffer, 0);
    }

    /** {@return the number at an index} */
    public static DoubleComplex get(ByteBuffer buffer, int index) {
        return new DoubleComplex(buffer.asDoubleBuffer(), index);
    }

    /** {@return the real part} */
    public double getReal() {
        return buffer.get(offset);
    }

    /** {@return the imaginary part} */
    public double getImag() {
        return buffer.get(offset + 1);
    }

    /** Sets the real part. */
    public void putReal(double real) {
        buffer.put(offset, real);
    }

    /** Sets the imaginary part. */
    public void putImag(double imag) {
        buffer.put(offset + 1, imag);
    }

    /** {@return the buffer, from this number on} */
    public DoubleBuffer getBuffer() {
        return MPI.slice(buffer, offset);
    }
}

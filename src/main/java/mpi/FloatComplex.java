package mpi;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** One complex number in a buffer of floats. */
public final class FloatComplex {
    private final FloatBuffer buffer;
    private final int offset;

    private FloatComplex(FloatBuffer buffer, int index) {
        this.buffer = buffer;
        offset = 2 * index;
    }

    /** {@return the first number} */
    public static FloatComplex get(FloatBuffer buffer) {
        return get(buffer, 0);
    }

    /** {@return the number at an index} */
    public static FloatComplex get(FloatBuffer buffer, int index) {
        return new FloatComplex(buffer, index);
    }

    /** {@return the first number} */
    public static FloatComplex get(float[] buffer) {
        return get(buffer, 0);
    }

    /** {@return the number at an index} */
    public static FloatComplex get(float[] buffer, int index) {
        return new FloatComplex(FloatBuffer.wrap(buffer), index);
    }

    /** {@return the first number} */
    public static FloatComplex get(ByteBuffer buffer) {
        return get(buffer, 0);
    }

    /** {@return the number at an index} */
    public static FloatComplex get(ByteBuffer buffer, int index) {
        return new FloatComplex(buffer.asFloatBuffer(), index);
    }

    /** {@return the real part} */
    public float getReal() {
        return buffer.get(offset);
    }

    /** {@return the imaginary part} */
    public float getImag() {
        return buffer.get(offset + 1);
    }

    /** Sets the real part. */
    public void putReal(float real) {
        buffer.put(offset, real);
    }

    /** Sets the imaginary part. */
    public void putImag(float imag) {
        buffer.put(offset + 1, imag);
    }

    /** {@return the buffer, from this number on} */
    public FloatBuffer getBuffer() {
        return MPI.slice(buffer, offset);
    }
}

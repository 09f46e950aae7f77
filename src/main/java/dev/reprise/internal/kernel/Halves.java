package dev.reprise.internal.kernel;

import dev.reprise.api.Datatype;

/** Conversions of the 16-bit floats. Narrowing rounds to nearest even, and gives the canonical NaN for any NaN. */
public final class Halves {
    static final short FLOAT16_NAN = 0x7e00;
    static final short BFLOAT16_NAN = 0x7fc0;

    private Halves() {}

    /** Widens the first elements of an array, which is exact. */
    public static void widen(Datatype type, short[] from, float[] to, int count) {
        if (type == Datatype.FLOAT16) {
            for (int i = 0; i < count; i++) {
                to[i] = Float.float16ToFloat(from[i]);
            }
        } else {
            for (int i = 0; i < count; i++) {
                to[i] = fromBfloat16(from[i]);
            }
        }
    }

    /** Narrows the first elements of an array. A NaN may keep its payload, which lets the JIT vectorise. */
    public static void narrow(Datatype type, float[] from, short[] to, int count) {
        if (type == Datatype.FLOAT16) {
            for (int i = 0; i < count; i++) {
                to[i] = Float.floatToFloat16(from[i]);
            }
        } else {
            for (int i = 0; i < count; i++) {
                to[i] = toBfloat16(from[i]);
            }
        }
    }

    static short toFloat16(float value) {
        return Float.isNaN(value) ? FLOAT16_NAN : Float.floatToFloat16(value);
    }

    static float fromBfloat16(short bits) {
        return Float.intBitsToFloat(bits << 16);
    }

    static short toBfloat16(float value) {
        int bits = Float.floatToIntBits(value);
        return (short) ((bits + 0x7fff + (bits >>> 16 & 1)) >>> 16);
    }
}

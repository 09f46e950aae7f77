package dev.reprise.api;

/**
 * The type of a buffer's elements. Data is in native byte order. An array or allocated memory is refused as any type
 * but its own, unless one of the two is {@link #BYTE}, or it holds shorts and the call names a 16-bit float.
 */
public enum Datatype {
    /** Signed, 8 bits. */
    BYTE(1),
    /** Signed, 16 bits. */
    SHORT(2),
    /** Signed, 32 bits. */
    INT(4),
    /** Signed, 64 bits. */
    LONG(8),
    /** IEEE 754 binary32. */
    FLOAT(4),
    /** IEEE 754 binary64. */
    DOUBLE(8),
    /** IEEE 754 binary16. Each operation widens to {@code float} and rounds to nearest even. */
    FLOAT16(2),
    /** The upper half of a {@code float}. Each operation widens to {@code float} and rounds to nearest even. */
    BFLOAT16(2);

    private final int byteSize;

    Datatype(int byteSize) {
        this.byteSize = byteSize;
    }

    /** {@return the size of one element in bytes} */
    public int byteSize() {
        return byteSize;
    }

    /** {@return whether this is one of the four integer types, to which the bitwise operations apply} */
    public boolean isIntegral() {
        return this == BYTE || this == SHORT || this == INT || this == LONG;
    }
}

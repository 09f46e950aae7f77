package dev.reprise.internal.kernel;

import static jdk.incubator.vector.VectorOperators.GE;
import static jdk.incubator.vector.VectorOperators.GT;
import static jdk.incubator.vector.VectorOperators.I2S;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.LT;
import static jdk.incubator.vector.VectorOperators.S2I;

import dev.reprise.api.Datatype;
import dev.reprise.internal.jit.Boundary;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.nio.ByteOrder;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * The {@link Template} of the loops over whole vectors of 16-bit floats. The Vector API cannot convert them, so this
 * does what {@link Halves} does, on their bits. It is one long method for the reason that {@link VectorLoop} gives.
 */
final class HalfVectorLoop extends Loop {
    private static final Recipe RECIPE = Template.constants(MethodHandles.lookup(), Recipe.class);
    private static final boolean BFLOAT = RECIPE.type() == Datatype.BFLOAT16;
    private static final VectorOperators.Binary OPERATOR = Lanes.operator(RECIPE.operator());
    private static final VectorSpecies<Short> NARROW =
            Lanes.species(RECIPE.type()).check(short.class);
    private static final VectorSpecies<Integer> WIDE =
            Lanes.species(Datatype.INT).check(int.class);
    private static final boolean UNROLLED = RECIPE.isRaw();
    private static final int STRIDE = NARROW.vectorByteSize();
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();

    private static final int SIGN = 0x8000_0000;
    private static final int INFINITY = 0x7f80_0000;
    private static final int FLOAT16_INFINITY = 0x7c00;
    private static final int FLOAT16_FIELDS = 0x8fff_e000;
    private static final int FLOAT16_MIN_NORMAL = Float.floatToRawIntBits(0x1p-14f);

    /** The fraction of a float is longer than that of a float16 by this many bits. */
    private static final int EXTRA_BITS = 13;

    /** The difference between their exponents' biases, in a float's position. */
    private static final int EXTRA_BIAS = (127 - 15) << 23;

    private final int opaqueStride = STRIDE;

    @Override
    @Boundary
    void run(
            MemorySegment left,
            long leftAt,
            MemorySegment right,
            long rightAt,
            MemorySegment out,
            long outAt,
            long bytes) {
        if (bytes == 0) {
            return; // As in VectorLoop.
        }
        for (long i = 0; i < bytes; i += UNROLLED ? STRIDE : opaqueStride) {
            MemorySegment lefts = RECIPE.left().pin(left);
            MemorySegment rights = RECIPE.right().pin(right);
            MemorySegment results = RECIPE.out().pin(out);
            IntVector l = (IntVector)
                    NARROW.fromMemorySegment(lefts, leftAt + i, ORDER).convertShape(S2I, WIDE, 0);
            IntVector r = (IntVector)
                    NARROW.fromMemorySegment(rights, rightAt + i, ORDER).convertShape(S2I, WIDE, 0);

            if (BFLOAT) {
                l = l.lanewise(LSHL, 16);
                r = r.lanewise(LSHL, 16);
            } else {
                // With sign and fraction in a float's places, scaling rebiases normals and subnormals alike.
                l = l.lanewise(LSHL, EXTRA_BITS).and(FLOAT16_FIELDS);
                r = r.lanewise(LSHL, EXTRA_BITS).and(FLOAT16_FIELDS);
                l = l.reinterpretAsFloats()
                        .mul(0x1p112f)
                        .reinterpretAsInts()
                        .blend(l.or(INFINITY), l.and(~SIGN).compare(GE, FLOAT16_INFINITY << EXTRA_BITS));
                r = r.reinterpretAsFloats()
                        .mul(0x1p112f)
                        .reinterpretAsInts()
                        .blend(r.or(INFINITY), r.and(~SIGN).compare(GE, FLOAT16_INFINITY << EXTRA_BITS));
            }

            IntVector wide = l.reinterpretAsFloats()
                    .lanewise(OPERATOR, r.reinterpretAsFloats())
                    .reinterpretAsInts();
            IntVector magnitude = wide.and(~SIGN);

            IntVector narrow;
            if (BFLOAT) {
                narrow = wide.add(0x7fff).add(wide.lanewise(LSHR, 16).and(1)).lanewise(LSHR, 16);
            } else {
                // The last bit of 0.5f weighs as much as that of a subnormal, so this addition does the rounding.
                IntVector subnormal = magnitude
                        .reinterpretAsFloats()
                        .add(0.5f)
                        .reinterpretAsInts()
                        .and(0x7ff);
                narrow = magnitude
                        .add((1 << (EXTRA_BITS - 1)) - 1 - EXTRA_BIAS)
                        .add(magnitude.lanewise(LSHR, EXTRA_BITS).and(1))
                        .lanewise(LSHR, EXTRA_BITS)
                        .min(FLOAT16_INFINITY)
                        .blend(subnormal, magnitude.compare(LT, FLOAT16_MIN_NORMAL))
                        .or(wide.and(SIGN).lanewise(LSHR, 16));
            }
            narrow.blend(BFLOAT ? Halves.BFLOAT16_NAN : Halves.FLOAT16_NAN, magnitude.compare(GT, INFINITY))
                    .convertShape(I2S, NARROW, 0)
                    .intoMemorySegment(results, outAt + i, ORDER);
        }
    }
}

package dev.reprise.internal.kernel;

import dev.reprise.api.Datatype;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.Vector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;
import org.jspecify.annotations.Nullable;

/** Datatypes and operators in the Vector API's terms. Loaded only where its module is present. */
final class Lanes {
    private Lanes() {}

    static int vectorBytes() {
        return VectorShape.preferredShape().vectorBitSize() / Byte.SIZE;
    }

    static VectorSpecies<?> species(Datatype type) {
        return switch (type) {
            case BYTE -> VectorSpecies.ofPreferred(byte.class);
            case SHORT -> VectorSpecies.ofPreferred(short.class);
            // Half a vector, which widens to a whole one of floats.
            case FLOAT16, BFLOAT16 ->
                VectorSpecies.of(short.class, VectorShape.forBitSize(vectorBytes() * Byte.SIZE / 2));
            case INT -> VectorSpecies.ofPreferred(int.class);
            case LONG -> VectorSpecies.ofPreferred(long.class);
            case FLOAT -> VectorSpecies.ofPreferred(float.class);
            case DOUBLE -> VectorSpecies.ofPreferred(double.class);
        };
    }

    static VectorOperators.Binary operator(Operator operator) {
        return switch (operator) {
            case SUM -> VectorOperators.ADD;
            case PRODUCT -> VectorOperators.MUL;
            case QUOTIENT -> VectorOperators.DIV;
            case MIN -> VectorOperators.MIN;
            case MAX -> VectorOperators.MAX;
            case AND -> VectorOperators.AND;
            case OR -> VectorOperators.OR;
            case XOR -> VectorOperators.XOR;
        };
    }

    /** The canonical NaN in every lane, or null for a type that has none. */
    static @Nullable Vector<?> nan(Datatype type) {
        return switch (type) {
            case FLOAT -> FloatVector.broadcast(FloatVector.SPECIES_PREFERRED, Float.NaN);
            case DOUBLE -> DoubleVector.broadcast(DoubleVector.SPECIES_PREFERRED, Double.NaN);
            default -> null;
        };
    }
}

package dev.reprise.internal.kernel;

import dev.reprise.internal.jit.Boundary;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.nio.ByteOrder;
import jdk.incubator.vector.Vector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Template} of the loops over whole vectors of a primitive type. The Vector API uses up the JIT's budget for
 * inlining, and a vector that crosses a call is allocated. So no method of ours is called after the first load.
 */
@SuppressWarnings("unchecked") // Each copy has one element type, for which Object stands.
final class VectorLoop extends Loop {
    private static final Recipe RECIPE = Template.constants(MethodHandles.lookup(), Recipe.class);
    private static final VectorSpecies<Object> SPECIES = (VectorSpecies<Object>) Lanes.species(RECIPE.type());
    private static final @Nullable Vector<Object> NAN = (Vector<Object>) Lanes.nan(RECIPE.type());
    private static final VectorOperators.Binary OPERATOR = Lanes.operator(RECIPE.operator());
    private static final boolean UNROLLED = RECIPE.isRaw();
    private static final int STRIDE = SPECIES.vectorByteSize();
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();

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
            return; // The empty calls of the warmer must not make this look like a short loop to the JIT.
        }
        // Pinning inside the loop costs nothing, and also holds for code that is compiled while the loop runs.
        for (long i = 0; i < bytes; i += UNROLLED ? STRIDE : opaqueStride) {
            MemorySegment lefts = RECIPE.left().pin(left);
            MemorySegment rights = RECIPE.right().pin(right);
            MemorySegment results = RECIPE.out().pin(out);
            Vector<Object> l = SPECIES.fromMemorySegment(lefts, leftAt + i, ORDER);
            Vector<Object> r = SPECIES.fromMemorySegment(rights, rightAt + i, ORDER);
            Vector<Object> result = l.lanewise(OPERATOR, r);
            if (NAN != null) {
                result = result.blend(NAN, result.compare(VectorOperators.NE, result));
            }
            result.intoMemorySegment(results, outAt + i, ORDER);
        }
    }
}

package dev.reprise.internal.kernel;

import dev.reprise.api.Datatype;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The loops for one datatype and operator, each defined when its kinds of segment first meet. */
final class LoopTable {
    /** The index for three operands that go by address. */
    static final int ALL_RAW = 0;

    /** By now a plain sum has lost a second or more. Starting the log stalls the rank for a quarter of that. */
    static final long BYTES_BEFORE_ADVICE = 32L << 30;

    /** Warming the Vector API takes over a tenth of a second, which a job that reduces fewer than these never pays. */
    static final long ELEMENTS_BEFORE_VECTORS = 32 << 20;

    private static final int KINDS = SegmentKind.COUNT;
    private static final Template<Loop> SCALAR = new Template<>(Loop.class, "ScalarLoop");

    private final Datatype type;
    private final Operator operator;
    private final Style style;

    /** Read without a lock: a thread that sees null asks again under the lock, and any loop that it sees will do. */
    private final @Nullable Loop[] loops = new Loop[KINDS * KINDS * KINDS];

    enum Style {
        /** For a few elements. */
        SHORT,
        PLAIN,
        VECTOR,
        /** Plain at first, and vectors once they are compiled. */
        TIERED,
        /** Plain, with advice on vectors once they would have mattered. */
        ADVISING
    }

    LoopTable(Datatype type, Operator operator, Style style) {
        this.type = type;
        this.operator = operator;
        this.style = style;
    }

    static int indexOf(MemorySegment left, MemorySegment right, MemorySegment out) {
        return (SegmentKind.numberOf(left) * KINDS + SegmentKind.numberOf(right)) * KINDS + SegmentKind.numberOf(out);
    }

    Loop at(int index) {
        Loop loop = loops[index];
        return loop != null ? loop : define(index);
    }

    private synchronized Loop define(int index) {
        Loop loop = loops[index];
        if (loop == null) {
            SegmentKind left = SegmentKind.numbered(index / KINDS / KINDS);
            SegmentKind right = SegmentKind.numbered(index / KINDS % KINDS);
            SegmentKind out = SegmentKind.numbered(index % KINDS);
            Loop.Recipe recipe = new Loop.Recipe(type, operator, style != Style.SHORT, left, right, out);
            loop = loopFor(recipe, index);
            loops[index] = loop;
        }
        return loop;
    }

    private Loop loopFor(Loop.Recipe recipe, int index) {
        if (style == Style.ADVISING) {
            return new CountingLoop(SCALAR.specialise(recipe), BYTES_BEFORE_ADVICE, Kernels::adviseVectors);
        }

        if (style == Style.SHORT || style == Style.PLAIN || !recipe.suitsVectors()) {
            return SCALAR.specialise(recipe);
        }
        if (style == Style.VECTOR) {
            return vectorLoop(recipe);
        }
        Loop plain = SCALAR.specialise(recipe);
        Runnable warm = () -> loops[index] = warmVectorLoop(recipe).orElse(plain);
        return new CountingLoop(
                plain,
                ELEMENTS_BEFORE_VECTORS * type.byteSize(),
                () -> Thread.ofPlatform().name("reprise-warmer").daemon().start(warm));
    }

    private Optional<Loop> warmVectorLoop(Loop.Recipe recipe) {
        return VectorModule.vectorBytes() == 0
                ? Optional.empty()
                : Optional.of(vectorLoop(recipe)).filter(loop -> VectorWarmer.warm(loop, recipe));
    }

    private Loop vectorLoop(Loop.Recipe recipe) {
        boolean halves = type == Datatype.FLOAT16 || type == Datatype.BFLOAT16;
        return new Template<>(Loop.class, halves ? "HalfVectorLoop" : "VectorLoop").specialise(recipe);
    }
}

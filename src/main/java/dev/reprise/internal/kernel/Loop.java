package dev.reprise.internal.kernel;

import dev.reprise.api.Datatype;
import java.lang.foreign.MemorySegment;
import java.util.stream.Stream;

/** A copy of a {@link Template} that applies one operator to one datatype in three given kinds of segment. */
abstract class Loop {
    /**
     * What is constant in a loop.
     *
     * @param bulk whether it is for long runs, and so worth unrolling
     */
    record Recipe(
            Datatype type, Operator operator, boolean bulk, SegmentKind left, SegmentKind right, SegmentKind out) {

        /** Whether no access is checked. Only then may the JIT {@linkplain SegmentKind know the stride}. */
        boolean isRaw() {
            return left.isRaw() && right.isRaw() && out.isRaw();
        }

        /** Whether some operands are arrays of the datatype's own elements, and the rest go by address. */
        boolean isOnArrays() {
            return !isRaw()
                    && Stream.of(left, right, out).allMatch(kind -> kind.isRaw() || kind.element() == element());
        }

        boolean suitsVectors() {
            return left.suits(element()) && right.suits(element()) && out.suits(element());
        }

        private Class<?> element() {
            return switch (type) {
                case BYTE -> byte.class;
                case SHORT, FLOAT16, BFLOAT16 -> short.class;
                case INT -> int.class;
                case LONG -> long.class;
                case FLOAT -> float.class;
                case DOUBLE -> double.class;
            };
        }
    }

    abstract void run(
            MemorySegment left,
            long leftAt,
            MemorySegment right,
            long rightAt,
            MemorySegment out,
            long outAt,
            long bytes);
}

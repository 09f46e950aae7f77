package dev.reprise.internal.datatype;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.api.View;

/**
 * Where the bytes of a view lie in its memory, with neighbours merged into runs. A <em>position</em> counts bytes in
 * the view's order, as if they were packed; an <em>offset</em> counts them in the memory. Immutable.
 */
public sealed interface Typemap permits StridedMap, IndexedMap {
    static Typemap of(View view) {
        int elementBytes = view.type().byteSize();
        if (view.count() == 0) {
            return StridedMap.contiguous(0, 0);
        }
        long[] strides = view.strides().orElse(null);
        return strides == null
                ? IndexedMap.of(view)
                : StridedMap.of(view.index(0) * elementBytes, elementBytes, view.shape(), strides);
    }

    /** For a view that is to be overwritten. */
    static Typemap ofDestination(View view) {
        Typemap map = of(view);
        checkArgument(!map.repeats(), "%s names an element twice, so it cannot be overwritten", view);
        return map;
    }

    long bytes();

    long runs();

    default boolean isContiguous() {
        return runs() == 1;
    }

    /** The offset of the byte at position 0. */
    long offset();

    /** Whether a byte is in it twice. */
    boolean repeats();

    /** The same bytes, in runs whose offsets never fall. */
    RunIterator ascending();

    /** Goes through runs. It begins before the first. */
    abstract class RunIterator {
        long start;
        long end;

        abstract boolean next();
    }
}

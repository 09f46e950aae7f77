package dev.reprise.api;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Some elements of a buffer, in an order: a block, a face or a column of an array, or any list of its elements. The
 * last dimension varies fastest. A view is immutable, and holds no copy of the data.
 */
public final class View {
    private final MemorySegment memory;
    private final Datatype type;
    private final long[] shape;
    private final long[] strides;

    /** Where the first element is: in {@link #indices} if there are any, and otherwise in the memory. */
    private final long first;

    private final long @Nullable [] indices;
    private final long count;

    private View(
            MemorySegment memory, Datatype type, long[] shape, long[] strides, long first, long @Nullable [] indices) {
        this.memory = memory;
        this.type = type;
        this.shape = shape;
        this.strides = strides;
        this.first = first;
        this.indices = indices;
        count = product(shape);
    }

    /**
     * {@return a row-major array at the start of some memory}
     *
     * @param memory where it lies
     * @param type the type of its elements
     * @param shape the length of each dimension; with none, the view is all of the memory in a line
     * @throws IllegalArgumentException if the array does not fit the memory
     */
    public static View of(MemorySegment memory, Datatype type, long... shape) {
        long room = room(memory, type);
        checkArgument(
                shape.length > 0 || memory.byteSize() % type.byteSize() == 0,
                "%s bytes are not a whole number of %s elements",
                memory.byteSize(),
                type);
        long[] lengths = shape.length == 0 ? new long[] {room} : shape.clone();
        long[] strides = new long[lengths.length];
        long stride = 1;
        for (int dimension = lengths.length - 1; dimension >= 0; dimension--) {
            checkArgument(
                    lengths[dimension] >= 0, "length %s of dimension %s is negative", lengths[dimension], dimension);
            strides[dimension] = stride;
            stride = LongMath.saturatedMultiply(stride, lengths[dimension]);
        }
        if (stride > room) {
            throw new IllegalArgumentException("a view of %s needs %s elements, but its buffer holds %d of %s"
                    .formatted(
                            Longs.join(" x ", lengths), stride == Long.MAX_VALUE ? "over 2^63" : stride, room, type));
        }
        return new View(memory, type, lengths, strides, 0, null);
    }

    /**
     * {@return a row-major view of an array}
     *
     * @param array the elements, which are not copied
     * @param shape the length of each dimension; with none, the view is all of the array in a line
     * @throws IllegalArgumentException if the shape does not fit the array
     */
    public static View of(double[] array, long... shape) {
        return of(MemorySegment.ofArray(array), Datatype.DOUBLE, shape);
    }

    /**
     * {@return a row-major view of an array}
     *
     * @param array the elements, which are not copied
     * @param shape the length of each dimension; with none, the view is all of the array in a line
     * @throws IllegalArgumentException if the shape does not fit the array
     */
    public static View of(float[] array, long... shape) {
        return of(MemorySegment.ofArray(array), Datatype.FLOAT, shape);
    }

    /**
     * {@return a row-major view of an array}
     *
     * @param array the elements, which are not copied
     * @param shape the length of each dimension; with none, the view is all of the array in a line
     * @throws IllegalArgumentException if the shape does not fit the array
     */
    public static View of(long[] array, long... shape) {
        return of(MemorySegment.ofArray(array), Datatype.LONG, shape);
    }

    /**
     * {@return a row-major view of an array}
     *
     * @param array the elements, which are not copied
     * @param shape the length of each dimension; with none, the view is all of the array in a line
     * @throws IllegalArgumentException if the shape does not fit the array
     */
    public static View of(int[] array, long... shape) {
        return of(MemorySegment.ofArray(array), Datatype.INT, shape);
    }

    /**
     * {@return a row-major view of an array} For the bits of 16-bit floats, use the form that names a type.
     *
     * @param array the elements, which are not copied
     * @param shape the length of each dimension; with none, the view is all of the array in a line
     * @throws IllegalArgumentException if the shape does not fit the array
     */
    public static View of(short[] array, long... shape) {
        return of(MemorySegment.ofArray(array), Datatype.SHORT, shape);
    }

    /**
     * {@return a row-major view of an array} Its elements count as signed shorts.
     *
     * @param array the elements, which are not copied
     * @param shape the length of each dimension; with none, the view is all of the array in a line
     * @throws IllegalArgumentException if the shape does not fit the array
     */
    public static View of(char[] array, long... shape) {
        return of(MemorySegment.ofArray(array), Datatype.SHORT, shape);
    }

    /**
     * {@return a row-major view of an array}
     *
     * @param array the elements, which are not copied
     * @param shape the length of each dimension; with none, the view is all of the array in a line
     * @throws IllegalArgumentException if the shape does not fit the array
     */
    public static View of(byte[] array, long... shape) {
        return of(MemorySegment.ofArray(array), Datatype.BYTE, shape);
    }

    /**
     * {@return some elements of a buffer, in a line}
     *
     * @param memory where they lie
     * @param type their type
     * @param indices the index of each, in any order; copied. They may repeat, unless the view is to be overwritten
     * @throws IllegalArgumentException if an index lies outside the memory
     */
    public static View indexed(MemorySegment memory, Datatype type, long... indices) {
        long room = room(memory, type);
        long[] copy = indices.clone();
        for (int i = 0; i < copy.length; i++) {
            if (copy[i] < 0 || copy[i] >= room) {
                throw new IllegalArgumentException(
                        "index %d, at place %d of the list, is outside a buffer of %d %s elements"
                                .formatted(copy[i], i, room, type));
            }
        }
        return new View(memory, type, new long[] {copy.length}, new long[] {1}, 0, copy);
    }

    private static long room(MemorySegment memory, Datatype type) {
        return requireNonNull(memory, "memory").byteSize()
                / requireNonNull(type, "type").byteSize();
    }

    private static long product(long[] lengths) {
        long product = 1;
        for (long length : lengths) {
            product *= length;
        }
        return product;
    }

    /**
     * {@return the part of this view within a range of one dimension}
     *
     * @param dimension which, from 0
     * @param from the first index that is kept
     * @param to the index after the last
     * @throws IllegalArgumentException if there is no such dimension, or the range leaves it
     */
    public View slice(int dimension, long from, long to) {
        checkArgument(
                dimension >= 0 && dimension < shape.length,
                "dimension %s is not in 0..%s",
                dimension,
                shape.length - 1);
        if (from < 0 || to < from || to > shape[dimension]) {
            throw new IllegalArgumentException("the slice from %d to %d does not lie within dimension %d, of length %d"
                    .formatted(from, to, dimension, shape[dimension]));
        }
        long[] lengths = shape.clone();
        lengths[dimension] = to - from;
        return new View(memory, type, lengths, strides, first + from * strides[dimension], indices);
    }

    /**
     * {@return the same elements, with the dimensions in another order}
     *
     * @param order new dimension {@code i} is old dimension {@code order[i]}
     * @throws IllegalArgumentException unless it names each dimension once
     */
    public View transpose(int... order) {
        checkArgument(
                Arrays.equals(
                        IntStream.of(order).sorted().toArray(),
                        IntStream.range(0, shape.length).toArray()),
                "the order %s does not name each of the dimensions 0..%s once",
                Arrays.toString(order),
                shape.length - 1);
        long[] lengths = IntStream.of(order).mapToLong(old -> shape[old]).toArray();
        long[] steps = IntStream.of(order).mapToLong(old -> strides[old]).toArray();
        return new View(memory, type, lengths, steps, first, indices);
    }

    /** The layer on one side of a grid's array, so far in from its border. {@link Grid#halo} has checked the width. */
    View layer(int[] side, int width, int inset) {
        long[] lengths = shape.clone();
        long start = first;
        for (int dimension = 0; dimension < side.length; dimension++) {
            long from = side[dimension] == 0 ? width : side[dimension] < 0 ? inset : shape[dimension] - inset - width;
            lengths[dimension] = side[dimension] == 0 ? shape[dimension] - 2L * width : width;
            start += from * strides[dimension];
        }
        return new View(memory, type, lengths, strides, start, indices);
    }

    /** {@return the buffer that its elements lie in} */
    public MemorySegment memory() {
        return memory;
    }

    /** {@return the type of its elements} */
    public Datatype type() {
        return type;
    }

    /** {@return the length of each dimension} */
    public long[] shape() {
        return shape.clone();
    }

    /** {@return for each dimension, how many elements apart its neighbours lie; nothing for an indexed view} */
    public Optional<long[]> strides() {
        return indices == null ? Optional.of(strides.clone()) : Optional.empty();
    }

    /** {@return the number of elements} */
    public long count() {
        return count;
    }

    /** {@return the size of its elements when they are packed} */
    public long byteSize() {
        return count * type.byteSize();
    }

    /**
     * {@return an element's index in the buffer}
     *
     * @param element its number in this view's order, from 0
     */
    public long index(long element) {
        Objects.checkIndex(element, count);
        if (indices != null) {
            return indices[(int) (first + element)];
        }
        long index = first;
        long rest = element;
        for (int dimension = shape.length - 1; rest > 0; dimension--) {
            index += rest % shape[dimension] * strides[dimension];
            rest /= shape[dimension];
        }
        return index;
    }

    @Override
    public String toString() {
        return (indices == null ? "a view of " : "an indexed view of ") + Longs.join(" x ", shape) + " " + type;
    }
}

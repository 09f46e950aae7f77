package dev.reprise.internal.values;

import static java.nio.ByteOrder.BIG_ENDIAN;

import dev.reprise.api.Codec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.util.stream.Stream;

/**
 * Writes an array as its length and its elements. All lengths are read here, and none is believed: a {@link Decoder}
 * must have that many bytes left. Unless that proves the length, the array grows only as its elements arrive.
 */
abstract class ArrayCodec implements Codec<Object> {
    static final ArrayCodec BYTES = new OfBytes();

    /** How many elements are converted at a time, and allocated on trust. */
    private static final int PIECE = 1024;

    private final Class<?> element;
    private final long leastElementBytes;

    private ArrayCodec(Class<?> element, long leastElementBytes) {
        this.element = element;
        this.leastElementBytes = leastElementBytes;
    }

    /** Primitives are moved in bulk, and not by the elements' codec. */
    static ArrayCodec of(Class<?> element, Codec<Object> elements) {
        if (!element.isPrimitive()) {
            return new OfObjects(element, elements);
        }
        return element == boolean.class ? new OfBooleans() : element == byte.class ? BYTES : ofNumbers(element);
    }

    static ArrayCodec ofNumbers(Class<?> element) {
        return new OfNumbers(Stream.<ValueLayout>of(
                        ValueLayout.JAVA_CHAR,
                        ValueLayout.JAVA_SHORT,
                        ValueLayout.JAVA_INT,
                        ValueLayout.JAVA_LONG,
                        ValueLayout.JAVA_FLOAT,
                        ValueLayout.JAVA_DOUBLE)
                .filter(layout -> layout.carrier() == element)
                .findFirst()
                .orElseThrow()
                .withOrder(BIG_ENDIAN)
                .withByteAlignment(1));
    }

    abstract void writePiece(Object array, int from, int count, DataOutput out) throws IOException;

    abstract void readPiece(Object array, int from, int count, DataInput in) throws IOException;

    @Override
    public final void write(Object array, DataOutput out) throws IOException {
        int length = Array.getLength(array);
        out.writeInt(length);
        for (int done = 0; done < length; ) {
            int count = Math.min(PIECE, length - done);
            writePiece(array, done, count, out);
            done += count;
        }
    }

    @Override
    public final Object read(DataInput in) throws IOException {
        int length = in.readInt();
        if (length < 0) {
            throw new IOException("the length " + length + " is negative");
        }
        int capacity = Math.min(length, PIECE);
        if (in instanceof Decoder decoder) {
            decoder.require(length * leastElementBytes);
            // Arrays of objects nest, and each level could claim the same bytes.
            capacity = element.isPrimitive() ? length : capacity;
        }
        Object array = Array.newInstance(element, capacity);
        for (int done = 0; done < length; ) {
            if (done == capacity) {
                capacity = (int) Math.min(length, 2L * capacity);
                Object grown = Array.newInstance(element, capacity);
                System.arraycopy(array, 0, grown, 0, done);
                array = grown;
            }
            int count = Math.min(PIECE, capacity - done);
            readPiece(array, done, count, in);
            done += count;
        }
        return array;
    }

    private static final class OfBytes extends ArrayCodec {
        OfBytes() {
            super(byte.class, 1);
        }

        @Override
        void writePiece(Object array, int from, int count, DataOutput out) throws IOException {
            out.write((byte[]) array, from, count);
        }

        @Override
        void readPiece(Object array, int from, int count, DataInput in) throws IOException {
            in.readFully((byte[]) array, from, count);
        }
    }

    private static final class OfNumbers extends ArrayCodec {
        private final ValueLayout layout;

        OfNumbers(ValueLayout layout) {
            super(layout.carrier(), layout.byteSize());
            this.layout = layout;
        }

        @Override
        void writePiece(Object array, int from, int count, DataOutput out) throws IOException {
            byte[] bytes = new byte[count * (int) layout.byteSize()];
            MemorySegment.copy(array, from, MemorySegment.ofArray(bytes), layout, 0, count);
            out.write(bytes);
        }

        @Override
        void readPiece(Object array, int from, int count, DataInput in) throws IOException {
            byte[] bytes = new byte[count * (int) layout.byteSize()];
            in.readFully(bytes);
            MemorySegment.copy(MemorySegment.ofArray(bytes), layout, 0, array, from, count);
        }
    }

    private static final class OfBooleans extends ArrayCodec {
        OfBooleans() {
            super(boolean.class, 1);
        }

        @Override
        void writePiece(Object array, int from, int count, DataOutput out) throws IOException {
            for (int i = from; i < from + count; i++) {
                out.writeBoolean(((boolean[]) array)[i]);
            }
        }

        @Override
        void readPiece(Object array, int from, int count, DataInput in) throws IOException {
            for (int i = from; i < from + count; i++) {
                ((boolean[]) array)[i] = in.readBoolean();
            }
        }
    }

    /** Each element takes at least the byte that tells whether it is null. */
    private static final class OfObjects extends ArrayCodec {
        private final Codec<Object> elements;

        OfObjects(Class<?> element, Codec<Object> elements) {
            super(element, 1);
            this.elements = elements;
        }

        @Override
        void writePiece(Object array, int from, int count, DataOutput out) throws IOException {
            for (int i = from; i < from + count; i++) {
                elements.write(((Object[]) array)[i], out);
            }
        }

        @Override
        void readPiece(Object array, int from, int count, DataInput in) throws IOException {
            for (int i = from; i < from + count; i++) {
                ((Object[]) array)[i] = elements.read(in);
            }
        }
    }
}

package mpi;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.common.primitives.Ints;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Describes a record in a byte buffer, field by field, and makes its {@link Datatype}. */
@SuppressWarnings("TypeParameterUnusedInFormals") // These are the signatures that programs use.
public abstract class Struct {
    private final List<Integer> lengths = new ArrayList<>();
    private final List<Integer> offsets = new ArrayList<>();
    private final List<Datatype> types = new ArrayList<>();
    private int end;
    private @Nullable Datatype type;

    /** With no fields yet. */
    public Struct() {}

    /** {@return the datatype} No field can be added after this. */
    public final Datatype getType() {
        if (type == null) {
            type = Datatype.createStruct(Ints.toArray(lengths), Ints.toArray(offsets), types.toArray(Datatype[]::new));
        }
        return type;
    }

    /** {@return a new accessor, of the subclass's own kind} */
    protected abstract Data newData();

    /** {@return the bytes from one record to the next} */
    public final int getExtent() {
        return getType().getExtent();
    }

    /** {@return the first record in a buffer} */
    public final <T extends Data> T getData(ByteBuffer buffer) {
        return getData(buffer, 0);
    }

    /** {@return a record in a buffer} */
    public final <T extends Data> T getData(ByteBuffer buffer, int index) {
        return dataAt(buffer, index * getExtent());
    }

    /** {@return the first record in an array} */
    public final <T extends Data> T getData(byte[] array) {
        return getData(array, 0);
    }

    /** {@return a record in an array} */
    public final <T extends Data> T getData(byte[] array, int index) {
        return getData(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()), index);
    }

    @SuppressWarnings("unchecked") // The caller names the class that newData makes.
    private <T extends Data> T dataAt(ByteBuffer buffer, int offset) {
        Data data = newData();
        data.buffer = buffer;
        data.offset = offset;
        return (T) data;
    }

    /** {@return this struct, whose next field begins at an offset} */
    public final Struct setOffset(int offset) {
        checkArgument(offset >= end, "the offset %s lies before the end of the last field, %s", offset, end);
        end = offset;
        return this;
    }

    /** {@return the offset of a new field} */
    public final int addByte() {
        return addByte(1);
    }

    /** {@return the offset of a new array} */
    public final int addByte(int length) {
        return addData(MPI.BYTE, length);
    }

    /** {@return the offset of a new field} */
    public final int addChar() {
        return addChar(1);
    }

    /** {@return the offset of a new array} */
    public final int addChar(int length) {
        return addData(MPI.CHAR, length);
    }

    /** {@return the offset of a new field} */
    public final int addShort() {
        return addShort(1);
    }

    /** {@return the offset of a new array} */
    public final int addShort(int length) {
        return addData(MPI.SHORT, length);
    }

    /** {@return the offset of a new field} */
    public final int addInt() {
        return addInt(1);
    }

    /** {@return the offset of a new array} */
    public final int addInt(int length) {
        return addData(MPI.INT, length);
    }

    /** {@return the offset of a new field} */
    public final int addLong() {
        return addLong(1);
    }

    /** {@return the offset of a new array} */
    public final int addLong(int length) {
        return addData(MPI.LONG, length);
    }

    /** {@return the offset of a new field} */
    public final int addFloat() {
        return addFloat(1);
    }

    /** {@return the offset of a new array} */
    public final int addFloat(int length) {
        return addData(MPI.FLOAT, length);
    }

    /** {@return the offset of a new field} */
    public final int addDouble() {
        return addDouble(1);
    }

    /** {@return the offset of a new array} */
    public final int addDouble(int length) {
        return addData(MPI.DOUBLE, length);
    }

    /** {@return the offset of a new nested record} */
    public final int addStruct(Struct struct) {
        return addStruct(struct, 1);
    }

    /** {@return the offset of a new array of records} */
    public final int addStruct(Struct struct, int length) {
        return addData(struct.getType(), length);
    }

    /** {@return the offset of a new field} */
    public final int addData(Datatype fieldType) {
        return addData(fieldType, 1);
    }

    /** {@return the offset of a new array} */
    public final int addData(Datatype fieldType, int length) {
        checkState(type == null, "the struct has been used, so it takes no more fields");
        int offset = end;
        lengths.add(length);
        offsets.add(offset);
        types.add(fieldType);
        end += Math.toIntExact(length * fieldType.extent());
        return offset;
    }

    /** Reads and writes one record. A field is named by its offset. */
    @SuppressWarnings("ClassCanBeStatic") // Subclasses are written as inner classes.
    public abstract class Data {
        private ByteBuffer buffer = ByteBuffer.allocate(0);
        private int offset;

        /** Of no record yet. */
        public Data() {}

        /** {@return the buffer, from this record on} */
        public final ByteBuffer getBuffer() {
            return MPI.slice(buffer, offset);
        }

        /** {@return a field} */
        protected final byte getByte(int field) {
            return getByte(field, 0);
        }

        /** {@return an element of an array} */
        protected final byte getByte(int field, int index) {
            return buffer.get(offset + field + index);
        }

        /** Sets a field. */
        protected final void putByte(int field, byte value) {
            putByte(field, 0, value);
        }

        /** Sets an element of an array. */
        protected final void putByte(int field, int index, byte value) {
            buffer.put(offset + field + index, value);
        }

        /** {@return a field} */
        protected final char getChar(int field) {
            return getChar(field, 0);
        }

        /** {@return an element of an array} */
        protected final char getChar(int field, int index) {
            return buffer.getChar(offset + field + index * 2);
        }

        /** Sets a field. */
        protected final void putChar(int field, char value) {
            putChar(field, 0, value);
        }

        /** Sets an element of an array. */
        protected final void putChar(int field, int index, char value) {
            buffer.putChar(offset + field + index * 2, value);
        }

        /** {@return a field} */
        protected final short getShort(int field) {
            return getShort(field, 0);
        }

        /** {@return an element of an array} */
        protected final short getShort(int field, int index) {
            return buffer.getShort(offset + field + index * 2);
        }

        /** Sets a field. */
        protected final void putShort(int field, short value) {
            putShort(field, 0, value);
        }

        /** Sets an element of an array. */
        protected final void putShort(int field, int index, short value) {
            buffer.putShort(offset + field + index * 2, value);
        }

        /** {@return a field} */
        protected final int getInt(int field) {
            return getInt(field, 0);
        }

        /** {@return an element of an array} */
        protected final int getInt(int field, int index) {
            return buffer.getInt(offset + field + index * 4);
        }

        /** Sets a field. */
        protected final void putInt(int field, int value) {
            putInt(field, 0, value);
        }

        /** Sets an element of an array. */
        protected final void putInt(int field, int index, int value) {
            buffer.putInt(offset + field + index * 4, value);
        }

        /** {@return a field} */
        protected final long getLong(int field) {
            return getLong(field, 0);
        }

        /** {@return an element of an array} */
        protected final long getLong(int field, int index) {
            return buffer.getLong(offset + field + index * 8);
        }

        /** Sets a field. */
        protected final void putLong(int field, long value) {
            putLong(field, 0, value);
        }

        /** Sets an element of an array. */
        protected final void putLong(int field, int index, long value) {
            buffer.putLong(offset + field + index * 8, value);
        }

        /** {@return a field} */
        protected final float getFloat(int field) {
            return getFloat(field, 0);
        }

        /** {@return an element of an array} */
        protected final float getFloat(int field, int index) {
            return buffer.getFloat(offset + field + index * 4);
        }

        /** Sets a field. */
        protected final void putFloat(int field, float value) {
            putFloat(field, 0, value);
        }

        /** Sets an element of an array. */
        protected final void putFloat(int field, int index, float value) {
            buffer.putFloat(offset + field + index * 4, value);
        }

        /** {@return a field} */
        protected final double getDouble(int field) {
            return getDouble(field, 0);
        }

        /** {@return an element of an array} */
        protected final double getDouble(int field, int index) {
            return buffer.getDouble(offset + field + index * 8);
        }

        /** Sets a field. */
        protected final void putDouble(int field, double value) {
            putDouble(field, 0, value);
        }

        /** Sets an element of an array. */
        protected final void putDouble(int field, int index, double value) {
            buffer.putDouble(offset + field + index * 8, value);
        }

        /** {@return a nested record} */
        protected final <S extends Struct, D extends Data> D getData(S struct, int field) {
            return getData(struct, field, 0);
        }

        /** {@return one of an array of records} */
        protected final <S extends Struct, D extends Data> D getData(S struct, int field, int index) {
            return ((Struct) struct).dataAt(buffer, offset + field + index * struct.getExtent());
        }

        /** {@return the buffer, from a field on} */
        protected final ByteBuffer getBuffer(Datatype fieldType, int field) {
            return getBuffer(fieldType, field, 0);
        }

        /** {@return the buffer, from an element of an array on} */
        protected final ByteBuffer getBuffer(Datatype fieldType, int field, int index) {
            return MPI.slice(buffer, offset + field + Math.toIntExact(index * fieldType.extent()));
        }
    }
}

package dev.reprise.internal.values;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.ByteOrder.BIG_ENDIAN;

import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Collects the bytes for one peer. Unlike a {@link DataOutputStream} over an array, it takes no lock, stores a number
 * in one access, and grows by chunks, so that it never copies itself and can pass 2 GiB.
 */
final class Encoder extends OutputStream implements DataOutput {
    /** A shuffle has an encoder for each rank, so they start small. */
    private static final int FIRST_CHUNK_BYTES = 64;

    /** Larger arrays would be humongous to G1, which allocates those slowly. */
    private static final int MOST_CHUNK_BYTES = 256 << 10;

    private static final VarHandle SHORT = MethodHandles.byteArrayViewVarHandle(short[].class, BIG_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, BIG_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, BIG_ENDIAN);

    private final List<MemorySegment> full = new ArrayList<>();
    private long fullBytes;
    private byte[] chunk = new byte[FIRST_CHUNK_BYTES];
    private int position;

    long size() {
        return fullBytes + position;
    }

    void copyTo(MemorySegment target) {
        long offset = 0;
        for (MemorySegment earlier : full) {
            MemorySegment.copy(earlier, 0, target, offset, earlier.byteSize());
            offset += earlier.byteSize();
        }
        MemorySegment.copy(chunk, 0, target, JAVA_BYTE, offset, position);
    }

    /** Takes room for a number, and returns its offset. That may change the chunk, so read the field afterwards. */
    private int take(int bytes) {
        if (position > chunk.length - bytes) {
            nextChunk();
        }
        position += bytes;
        return position - bytes;
    }

    private void nextChunk() {
        full.add(MemorySegment.ofArray(chunk).asSlice(0, position));
        fullBytes += position;
        chunk = new byte[Math.min(2 * chunk.length, MOST_CHUNK_BYTES)];
        position = 0;
    }

    @Override
    public void write(int value) {
        writeByte(value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        for (int done = 0; done < length; ) {
            if (position == chunk.length) {
                nextChunk();
            }
            int piece = Math.min(length - done, chunk.length - position);
            System.arraycopy(bytes, offset + done, chunk, position, piece);
            position += piece;
            done += piece;
        }
    }

    @Override
    public void writeBoolean(boolean value) {
        writeByte(value ? 1 : 0);
    }

    @Override
    public void writeByte(int value) {
        int offset = take(Byte.BYTES);
        chunk[offset] = (byte) value;
    }

    @Override
    public void writeShort(int value) {
        int offset = take(Short.BYTES);
        SHORT.set(chunk, offset, (short) value);
    }

    @Override
    public void writeChar(int value) {
        writeShort(value);
    }

    @Override
    public void writeInt(int value) {
        int offset = take(Integer.BYTES);
        INT.set(chunk, offset, value);
    }

    @Override
    public void writeLong(long value) {
        int offset = take(Long.BYTES);
        LONG.set(chunk, offset, value);
    }

    @Override
    public void writeFloat(float value) {
        writeInt(Float.floatToRawIntBits(value));
    }

    @Override
    public void writeDouble(double value) {
        writeLong(Double.doubleToRawLongBits(value));
    }

    @Override
    public void writeBytes(String text) throws IOException {
        new DataOutputStream(this).writeBytes(text);
    }

    @Override
    public void writeChars(String text) throws IOException {
        new DataOutputStream(this).writeChars(text);
    }

    @Override
    public void writeUTF(String text) throws IOException {
        new DataOutputStream(this).writeUTF(text);
    }
}

package dev.reprise.internal.values;

import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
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

    private final List<ByteBuffer> full = new ArrayList<>();
    private ByteBuffer chunk = ByteBuffer.allocate(FIRST_CHUNK_BYTES);

    long size() {
        long size = chunk.position();
        for (ByteBuffer earlier : full) {
            size += earlier.position();
        }
        return size;
    }

    void copyTo(MemorySegment target) {
        long offset = 0;
        for (ByteBuffer earlier : full) {
            offset += copy(earlier, target, offset);
        }
        copy(chunk, target, offset);
    }

    private static int copy(ByteBuffer chunk, MemorySegment target, long offset) {
        MemorySegment.copy(MemorySegment.ofBuffer(chunk.duplicate().flip()), 0, target, offset, chunk.position());
        return chunk.position();
    }

    /** The chunk in which the next few bytes fit. */
    private ByteBuffer room(int bytes) {
        if (chunk.remaining() < bytes) {
            full.add(chunk);
            chunk = ByteBuffer.allocate(Math.min(2 * chunk.capacity(), MOST_CHUNK_BYTES));
        }
        return chunk;
    }

    @Override
    public void write(int value) {
        writeByte(value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        for (int done = 0; done < length; ) {
            int piece = Math.min(length - done, room(1).remaining());
            chunk.put(bytes, offset + done, piece);
            done += piece;
        }
    }

    @Override
    public void writeBoolean(boolean value) {
        writeByte(value ? 1 : 0);
    }

    @Override
    public void writeByte(int value) {
        room(Byte.BYTES).put((byte) value);
    }

    @Override
    public void writeShort(int value) {
        room(Short.BYTES).putShort((short) value);
    }

    @Override
    public void writeChar(int value) {
        writeShort(value);
    }

    @Override
    public void writeInt(int value) {
        room(Integer.BYTES).putInt(value);
    }

    @Override
    public void writeLong(long value) {
        room(Long.BYTES).putLong(value);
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

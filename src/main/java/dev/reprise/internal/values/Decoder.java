package dev.reprise.internal.values;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.ByteOrder.BIG_ENDIAN;

import java.io.DataInput;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/** Reads what one peer's {@link Encoder} collected. It knows where that ends, so a codec cannot read past it. */
final class Decoder implements DataInput {
    private static final ValueLayout.OfShort SHORT = ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(BIG_ENDIAN);
    private static final ValueLayout.OfInt INT = ValueLayout.JAVA_INT_UNALIGNED.withOrder(BIG_ENDIAN);
    private static final ValueLayout.OfLong LONG = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(BIG_ENDIAN);

    private final MemorySegment data;
    private long position;

    Decoder(MemorySegment data) {
        this.data = data;
    }

    long remaining() {
        return data.byteSize() - position;
    }

    void require(long bytes) throws EOFException {
        if (bytes > remaining()) {
            throw new EOFException("the codec asks for " + bytes + " bytes, but only " + remaining() + " are left");
        }
    }

    /** A codec that reads less than it wrote has probably misread its values too. */
    void requireEnd() throws IOException {
        if (remaining() > 0) {
            throw new IOException("the codec left " + remaining() + " of " + data.byteSize() + " bytes unread");
        }
    }

    /** Takes some bytes, and returns the offset of the first. */
    private long take(int bytes) throws EOFException {
        require(bytes);
        position += bytes;
        return position - bytes;
    }

    @Override
    public void readFully(byte[] bytes) throws IOException {
        readFully(bytes, 0, bytes.length);
    }

    @Override
    public void readFully(byte[] bytes, int offset, int length) throws IOException {
        MemorySegment.copy(data, JAVA_BYTE, take(length), bytes, offset, length);
    }

    @Override
    public int skipBytes(int count) {
        int skipped = (int) Math.clamp(count, 0, remaining());
        position += skipped;
        return skipped;
    }

    @Override
    public boolean readBoolean() throws IOException {
        return readByte() != 0;
    }

    @Override
    public byte readByte() throws IOException {
        return data.get(JAVA_BYTE, take(Byte.BYTES));
    }

    @Override
    public int readUnsignedByte() throws IOException {
        return Byte.toUnsignedInt(readByte());
    }

    @Override
    public short readShort() throws IOException {
        return data.get(SHORT, take(Short.BYTES));
    }

    @Override
    public int readUnsignedShort() throws IOException {
        return Short.toUnsignedInt(readShort());
    }

    @Override
    public char readChar() throws IOException {
        return (char) readShort();
    }

    @Override
    public int readInt() throws IOException {
        return data.get(INT, take(Integer.BYTES));
    }

    @Override
    public long readLong() throws IOException {
        return data.get(LONG, take(Long.BYTES));
    }

    @Override
    public float readFloat() throws IOException {
        return Float.intBitsToFloat(readInt());
    }

    @Override
    public double readDouble() throws IOException {
        return Double.longBitsToDouble(readLong());
    }

    @Override
    public @Nullable String readLine() throws IOException {
        if (remaining() == 0) {
            return null;
        }
        StringBuilder line = new StringBuilder();
        while (remaining() > 0) {
            int next = readUnsignedByte();
            if (next == '\r' && remaining() > 0 && data.get(JAVA_BYTE, position) == '\n') {
                position++;
            }
            if (next == '\r' || next == '\n') {
                break;
            }
            line.append((char) next);
        }
        return line.toString();
    }

    @Override
    public String readUTF() throws IOException {
        return DataInputStream.readUTF(this);
    }
}

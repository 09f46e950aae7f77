package dev.reprise.internal.rma;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.hash.Hashing;
import dev.reprise.api.Datatype;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * All that a member needs to know of a region.
 *
 * @param window the number that the window's members drew for it
 * @param id never used twice by one owner
 * @param skew how far its first byte lies past a multiple of 8
 * @param elementType what it holds; {@code BYTE} if that may be anything
 * @param keys for each transport; empty unless the memory is allocated
 */
record Descriptor(long window, int owner, long id, long bytes, int skew, Datatype elementType, byte[] keys) {
    private static final List<Datatype> TYPES = List.of(Datatype.values());

    /** The bytes pass through the user's hands, and a damaged key would send a put anywhere. So they are summed. */
    static Descriptor parse(byte[] bytes) {
        int length = bytes.length - Long.BYTES;
        checkArgument(
                length > 0 && ByteBuffer.wrap(bytes).getLong(length) == checksum(bytes, length),
                "these %s bytes are not from Region.toBytes, or were changed since",
                bytes.length);
        WireReader in = new WireReader(bytes);
        return new Descriptor(
                in.getLong(), in.getInt(), in.getLong(), in.getLong(), in.getByte(), in.getEnum(TYPES), in.getBytes());
    }

    byte[] toBytes() {
        WireWriter out = new WireWriter().putLong(window).putInt(owner).putLong(id);
        byte[] body = out.putLong(bytes)
                .putByte(skew)
                .putEnum(elementType)
                .putBytes(keys)
                .toBytes();
        return ByteBuffer.allocate(body.length + Long.BYTES)
                .put(body)
                .putLong(checksum(body, body.length))
                .array();
    }

    boolean isAllocated() {
        return keys.length > 0;
    }

    private static long checksum(byte[] bytes, int length) {
        return Hashing.farmHashFingerprint64().hashBytes(bytes, 0, length).asLong();
    }
}

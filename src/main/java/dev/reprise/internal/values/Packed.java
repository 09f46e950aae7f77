package dev.reprise.internal.values;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.api.Blocks;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Blocks of bytes that follow each other, as a collective sends or receives them. They lie on the heap, where the
 * collector feels them, and in an array of longs, which holds eight times as much as one of bytes.
 */
record Packed(MemorySegment data, Blocks blocks) {
    private static final long MOST_BYTES = Long.BYTES * (Integer.MAX_VALUE - 8L);

    static Packed allocate(long[] sizes) {
        Blocks blocks = Blocks.packed(sizes);
        long bytes = blocks.total();
        checkArgument(bytes <= MOST_BYTES, "the values take %s bytes, and one call moves at most 16 GiB", bytes);
        long[] words = new long[(int) Math.ceilDiv(bytes, Long.BYTES)];
        return new Packed(MemorySegment.ofArray(words).asSlice(0, bytes), blocks);
    }

    static Packed empty(int blocks) {
        return allocate(new long[blocks]);
    }

    static Packed of(Encoder... encoders) {
        long[] sizes = new long[encoders.length];
        Arrays.setAll(sizes, i -> encoders[i].size());
        Packed packed = allocate(sizes);
        for (int i = 0; i < encoders.length; i++) {
            encoders[i].copyTo(packed.block(i));
        }
        return packed;
    }

    MemorySegment block(int index) {
        return data.asSlice(blocks.displacement(index), blocks.count(index));
    }

    long[] sizes() {
        long[] sizes = new long[blocks.size()];
        Arrays.setAll(sizes, blocks::count);
        return sizes;
    }
}

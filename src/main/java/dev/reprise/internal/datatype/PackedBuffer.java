package dev.reprise.internal.datatype;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A buffer as a schedule sees it: one run of bytes, counted by position. Behind it may be a list of tensors, or values
 * that are converted on their way. Positions and lengths are whole elements. One thread uses it at a time, and nothing
 * here allocates.
 */
public abstract class PackedBuffer {
    /** Where the bytes that {@link #seek} found lie, or null if only {@link #read} and {@link #write} reach them. */
    @Nullable
    MemorySegment segment;

    long offset;

    PackedBuffer() {}

    /** Sets {@link #segment} and {@link #offset} for a position, and returns for how many bytes they hold. */
    long seek(long position) {
        return Long.MAX_VALUE;
    }

    abstract void read(long position, MemorySegment to, long toAt, long bytes);

    abstract void write(long position, MemorySegment from, long fromAt, long bytes);

    /** A copier that takes its bytes from this buffer, whatever source it is given. */
    public final MapCopier packing() {
        return new MapCopier() {
            @Override
            public void copy(
                    MemorySegment from, long fromBase, MemorySegment to, long toBase, long position, long bytes) {
                read(position, to, toBase + position, bytes);
            }
        };
    }
}

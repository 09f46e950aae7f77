package dev.reprise.internal.datatype;

import dev.reprise.internal.kernel.Scaling;
import java.lang.foreign.MemorySegment;

/** A {@link PackedBuffer} that scales the values of another as they are read. */
final class ScaledBuffer extends PackedBuffer {
    private final PackedBuffer values;
    private final Scaling scaling;

    ScaledBuffer(PackedBuffer values, Scaling scaling) {
        this.values = values;
        this.scaling = scaling;
    }

    @Override
    void read(long position, MemorySegment to, long toAt, long bytes) {
        long length;
        for (long done = 0; done < bytes; done += length) {
            length = Math.min(bytes - done, values.seek(position + done));
            if (values.segment == null) {
                values.read(position + done, to, toAt + done, length);
                scaling.apply(to, toAt + done, to, toAt + done, length);
            } else {
                scaling.apply(values.segment, values.offset, to, toAt + done, length);
            }
        }
    }

    @Override
    void write(long position, MemorySegment from, long fromAt, long bytes) {
        throw new AssertionError("a schedule writes to its input");
    }
}

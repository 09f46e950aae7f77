package dev.reprise.internal.coll;

import dev.reprise.internal.msg.MessageBuffer;
import java.lang.foreign.MemorySegment;

/** Some bytes of one of a call's buffers. Uneven blocks get their offset and length anew in each call. */
final class Place {
    final MessageBuffer buffer;
    long offset;
    long bytes;

    Place(MessageBuffer buffer, long offset, long bytes) {
        this.buffer = buffer;
        this.offset = offset;
        this.bytes = bytes;
    }

    MemorySegment segment() {
        return buffer.segment();
    }

    /** Where a position lies in the {@link #segment}. */
    long at(long position) {
        return buffer.base() + offset + position;
    }
}

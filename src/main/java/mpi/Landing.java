package mpi;

import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Heap memory where a message lands before it is unpacked, or waits as a copy to be sent. Arrays are used again until
 * the collector takes them, so a receive with much room for a short message does not pay for zeroing that room.
 */
final class Landing {
    /** More room than this would crowd a small heap, and the message may need little of it. */
    private static final int MOST_BYTES = 1 << 20;

    private static final int LEAST_COPY_BYTES = 1 << 10;
    private static final int MOST_SPARE = 64;
    private static final ArrayDeque<WeakReference<byte[]>> SPARE = new ArrayDeque<>();

    final MemorySegment memory;
    private final byte[] array;

    private Landing(int bytes) {
        byte[] spare = takeSpare(bytes);
        array = spare != null ? spare : new byte[bytes];
        memory = MemorySegment.ofArray(array).asSlice(0, bytes);
    }

    /** Room for all of the items; null if their size is unknown or too large. */
    static @Nullable Landing take(Data data) {
        return data.holdsObjects() || data.bytes() > MOST_BYTES ? null : new Landing((int) data.bytes());
    }

    /** Room for a copy of the items; null if they are objects, too many for an array, or cheaper in a new one. */
    static @Nullable Landing takeForCopy(Data data) {
        return data.holdsObjects() || data.bytes() < LEAST_COPY_BYTES || data.bytes() > Buffers.MOST_HEAP_BYTES
                ? null
                : new Landing((int) data.bytes());
    }

    /** Only once nothing writes or reads it any more. One that is never given back is ordinary garbage. */
    void give() {
        synchronized (SPARE) {
            if (SPARE.size() < MOST_SPARE) {
                SPARE.push(new WeakReference<>(array));
            }
        }
    }

    /** Drops the arrays that are too short on its way, so that those which are left fit every receive of a loop. */
    private static byte @Nullable [] takeSpare(int bytes) {
        synchronized (SPARE) {
            while (!SPARE.isEmpty()) {
                byte[] spare = SPARE.pop().get();
                if (spare != null && spare.length >= bytes) {
                    return spare;
                }
            }
            return null;
        }
    }
}

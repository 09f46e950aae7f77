package dev.reprise.internal.transport.tcp;

import dev.reprise.internal.memory.NativeBuffer;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/**
 * The memory of a rank's {@link SendBuffer}s. The chunk that came back last goes out first, since it is the likeliest
 * to be in the cache. The heartbeat thread takes chunks too.
 */
final class ChunkPool {
    /** It holds the longest frame that is staged, and a few short ones beside it. */
    static final int CHUNK_BYTES = Frames.SMALL_BYTES + (4 << 10);

    record Chunk(NativeBuffer memory, ByteBuffer view) {
        long address() {
            return memory.address();
        }
    }

    private final ArrayDeque<Chunk> spare = new ArrayDeque<>();

    synchronized Chunk take() {
        if (spare.isEmpty()) {
            NativeBuffer memory = new NativeBuffer(CHUNK_BYTES);
            return new Chunk(memory, Frames.view(memory));
        }
        return spare.pop();
    }

    synchronized void give(Chunk chunk) {
        spare.push(chunk);
    }
}

package dev.reprise.internal.transport.ucx;

import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Link;
import dev.reprise.internal.transport.limit.Fragment;
import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The native memory that one rank's active messages are sent from. It grows to the peak of demand, and is reused. */
final class SendBufferPool {
    /** One active message, from its posting until nothing more is to be heard of it. */
    static final class SendBuffer {
        final long header;
        long number;
        long bytes;

        /** The bounce buffer of its frame, or 0. */
        long bounce;

        long request;

        @Nullable
        Completion completion;

        /** In place of a completion, if the message holds a transfer slot. */
        @Nullable
        Fragment fragment;

        private SendBuffer(long header) {
            this.header = header;
        }
    }

    private final Arena arena = Arena.ofShared();
    private final ArrayDeque<SendBuffer> spare = new ArrayDeque<>();
    private final int bounceLimit;
    private long[] spareBounces = {};
    private int bouncesSpare;
    private int bouncesInUse;

    SendBufferPool(int bounceLimit) {
        this.bounceLimit = bounceLimit;
    }

    SendBuffer take() {
        return spare.isEmpty() ? allocate() : spare.pop();
    }

    private SendBuffer allocate() {
        return new SendBuffer(arena.allocate(Header.BYTES, Long.BYTES).address());
    }

    void give(SendBuffer buffer) {
        buffer.completion = null;
        buffer.fragment = null;
        spare.push(buffer);
    }

    /** Whether a peer that holds some bounce buffers may have another. A stopped one must leave some to the others. */
    boolean hasBounceFor(int held) {
        return bouncesInUse < bounceLimit && held < Math.max(1, bounceLimit / 4);
    }

    long takeBounce() {
        bouncesInUse++;
        return bouncesSpare > 0
                ? spareBounces[--bouncesSpare]
                : arena.allocate(Link.LEAST_FRAME_LIMIT).address();
    }

    void giveBounce(long bounce) {
        if (bouncesSpare == spareBounces.length) {
            spareBounces = Arrays.copyOf(spareBounces, bouncesSpare + bouncesInUse);
        }
        spareBounces[bouncesSpare++] = bounce;
        bouncesInUse--;
    }

    int bouncesInUse() {
        return bouncesInUse;
    }

    void close() {
        arena.close();
    }
}

package dev.reprise.internal.msg;

import dev.reprise.internal.memory.NativeBuffer;
import dev.reprise.internal.transport.Link;

/** The link from a rank to itself. It holds a single frame, which the next poll delivers. */
final class LoopbackLink implements Link {
    private final NativeBuffer frame = new NativeBuffer(LEAST_FRAME_LIMIT);
    private final Runnable onCommit;
    private int length;
    private boolean full;

    LoopbackLink(Runnable onCommit) {
        this.onCommit = onCommit;
    }

    @Override
    public int frameLimit() {
        return LEAST_FRAME_LIMIT;
    }

    @Override
    public long claim(int bytes) {
        if (full) {
            return 0;
        }
        length = bytes;
        return frame.address();
    }

    @Override
    public void commit() {
        full = true;
        onCommit.run();
    }

    boolean isEmpty() {
        return !full;
    }

    int poll(Channel channel) {
        if (!full) {
            return 0;
        }
        channel.onFrame(frame.address(), length);
        full = false;
        return 1;
    }
}

package dev.reprise.internal.transport.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.MessageHandler;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;

/** Delivers one peer's frames in their order, which UCX does not promise to keep. They are numbered from 1. */
final class FrameSequencer {
    private final int peer;
    private final MessageHandler handler;
    private final Map<Long, byte[]> early = new HashMap<>();
    private long delivered;

    FrameSequencer(int peer, MessageHandler handler) {
        this.peer = peer;
        this.handler = handler;
    }

    void arrived(long number, long address, int length) {
        if (number != delivered + 1) {
            early.put(number, NativeAccess.ALL.asSlice(address, length).toArray(JAVA_BYTE));
            return;
        }
        delivered++;
        handler.onMessage(peer, address, length);
        while (!early.isEmpty() && early.containsKey(delivered + 1)) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment frame = arena.allocateFrom(JAVA_BYTE, requireNonNull(early.remove(++delivered)));
                handler.onMessage(peer, frame.address(), (int) frame.byteSize());
            }
        }
    }
}

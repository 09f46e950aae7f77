package dev.reprise.internal.transport.ucx;

import static java.util.Objects.requireNonNull;

import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.MessageHandler;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.HashMap;
import java.util.Map;

/** Delivers one peer's frames in their order, which UCX does not promise to keep. They are numbered from 1. */
final class FrameSequencer {
    private final int peer;
    private final MessageHandler handler;
    private final Map<Long, MemorySegment> early = new HashMap<>();
    private long delivered;

    FrameSequencer(int peer, MessageHandler handler) {
        this.peer = peer;
        this.handler = handler;
    }

    void arrived(long number, long address, int length) {
        if (number != delivered + 1) {
            early.put(number, Arena.ofAuto().allocate(length).copyFrom(NativeAccess.ALL.asSlice(address, length)));
            return;
        }
        delivered++;
        handler.onMessage(peer, address, length);
        while (!early.isEmpty() && early.containsKey(delivered + 1)) {
            MemorySegment frame = requireNonNull(early.remove(++delivered));
            try {
                handler.onMessage(peer, frame.address(), (int) frame.byteSize());
            } finally {
                Reference.reachabilityFence(frame);
            }
        }
    }
}

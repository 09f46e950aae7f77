package dev.reprise.internal.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.reprise.internal.memory.NativeAccess;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Queue;

/** The sending end of a {@link Ring}. What does not fit waits here, in order. */
final class RingWriter {
    private record Message(int kind, byte[] bytes) {}

    private final Ring ring;
    private final Queue<Message> backlog = new ArrayDeque<>();
    private long tail;
    private long knownHead;
    private int written;

    RingWriter(Ring ring) {
        this.ring = ring;
    }

    void send(int kind, byte[] message) {
        if (!backlog.isEmpty() || !tryFinish(kind, message)) {
            backlog.add(new Message(kind, message));
        }
    }

    boolean isFlushed() {
        return backlog.isEmpty();
    }

    int flush() {
        long before = tail;
        for (Message next = backlog.peek(); next != null && tryFinish(next.kind, next.bytes); next = backlog.peek()) {
            backlog.remove();
        }
        return tail == before ? 0 : 1;
    }

    private boolean tryFinish(int kind, byte[] message) {
        do {
            if (tail - knownHead == Ring.CAPACITY) {
                // Acquire: pairs with the release of the head in RingReader.poll, which follows its zeroing.
                knownHead = NativeAccess.getAcquire(ring.head());
            }
            long free = Ring.CAPACITY - (tail - knownHead);
            if (free == 0) {
                return false;
            }
            long room = Math.min(free, Ring.CAPACITY - (tail & (Ring.CAPACITY - 1)));
            int part = (int) Math.min(message.length - written, room - Ring.HEADER);
            long at = ring.recordAt(tail);
            MemorySegment.copy(message, written, NativeAccess.ALL, JAVA_BYTE, at + Ring.HEADER, part);
            // Release: pairs with the acquire of the header in RingReader.poll.
            NativeAccess.setRelease(at, Ring.header(message.length, part, kind));
            tail += Ring.recordBytes(part);
            written += part;
        } while (written < message.length);
        written = 0;
        return true;
    }
}

package dev.reprise.internal.transport.shm;

import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.MessageHandler;

/** The receiving end of a {@link Ring}. */
final class RingReader {
    private final Ring ring;
    private final Doorbell writer;
    private final int sender;
    private final MessageHandler handler;
    private long head;

    RingReader(Ring ring, Doorbell writer, int sender, MessageHandler handler) {
        this.writer = writer;
        this.ring = ring;
        this.sender = sender;
        this.handler = handler;
    }

    /** Takes one record at most: the next is often for a receive that the caller is about to post, and is best left. */
    int poll() {
        long at = ring.recordAt(head);
        // Acquire: pairs with the release of the header in RingWriter.publish.
        long header = NativeAccess.getAcquire(at);
        if (!Ring.isWritten(header, head)) {
            return 0;
        }
        int length = (int) header;
        long before = head;
        if (length == Ring.PADDING) {
            head += ring.restOfLap(head);
        } else {
            handler.onMessage(sender, at + Ring.HEADER, length);
            head += Ring.recordBytes(length);
        }
        // Release: pairs with the acquire of the head in RingWriter.hasRoom.
        NativeAccess.setRelease(ring.head(), head);
        if ((before ^ head) >= ring.capacity() / 4) {
            writer.ring(); // It may be waiting for room, and another quarter is free.
        }

        return 1;
    }
}

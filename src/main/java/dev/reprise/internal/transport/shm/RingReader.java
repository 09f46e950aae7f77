package dev.reprise.internal.transport.shm;

import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.MessageHandler;

/** The receiving end of a {@link Ring}. */
final class RingReader {
    private final Ring ring;
    private final int sender;
    private final MessageHandler handler;
    private long head;

    RingReader(Ring ring, int sender, MessageHandler handler) {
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
        if (length == Ring.PADDING) {
            head += ring.restOfLap(head);
        } else {
            handler.onMessage(sender, at + Ring.HEADER, length);
            head += Ring.recordBytes(length);
        }
        // Release: pairs with the acquire of the head in RingWriter.hasRoom.
        NativeAccess.setRelease(ring.head(), head);
        return 1;
    }
}

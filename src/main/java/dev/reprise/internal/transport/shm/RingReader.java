package dev.reprise.internal.transport.shm;

import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.Inbox;
import dev.reprise.internal.transport.MessageHandler;

/** The receiving end of a {@link Ring}. */
final class RingReader implements Inbox {
    private final Ring ring;
    private final SharedSlots slots;
    private final Doorbell writer;
    private final int sender;
    private final MessageHandler handler;
    private long head;
    private int length;
    private boolean inSlot;

    RingReader(Ring ring, SharedSlots slots, Doorbell writer, int sender, MessageHandler handler) {
        this.slots = slots;
        this.writer = writer;
        this.ring = ring;
        this.sender = sender;
        this.handler = handler;
    }

    /**
     * Delivers at most one frame. The next one is often for a receive that the caller is about to post, and delivering
     * it now would mean stashing it.
     */
    @Boundary
    int poll() {
        long frame = peek();
        if (frame == 0) {
            return 0;
        }
        handler.onMessage(sender, frame, length);
        consume();
        return 1;
    }

    @Override
    public long peek() {
        while (true) {
            long at = ring.recordAt(head);
            // Acquire: pairs with the release of the header in RingWriter.publish.
            long header = NativeAccess.getAcquire(at);
            // The slot is read after the ring, so if a record is visible, so is any earlier frame in a slot.
            long frame = slots.peek(head);
            inSlot = frame != 0;
            if (inSlot) {
                length = slots.length();
                return frame;
            }
            if (!Ring.isWritten(header, head)) {
                return 0;
            }
            length = (int) header;
            if (length != Ring.PADDING) {
                return at + Ring.HEADER;
            }
            advance(ring.restOfLap(head));
        }
    }

    @Override
    public int length() {
        return length;
    }

    @Override
    public void consume() {
        if (inSlot) {
            slots.consume();
        } else {
            advance(Ring.recordBytes(length));
        }
    }

    @Boundary
    private void advance(long bytes) {
        long before = head;
        head += bytes;
        // Release: pairs with the acquire of the head in RingWriter.hasRoom.
        NativeAccess.setRelease(ring.head(), head);
        if ((before ^ head) >= ring.capacity() / 4) {
            writer.ring(); // Another quarter of the ring is free, and the writer may be waiting for room.
        }
    }
}

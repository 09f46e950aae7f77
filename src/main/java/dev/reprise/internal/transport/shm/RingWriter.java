package dev.reprise.internal.transport.shm;

import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.Link;

/** The sending end of a {@link Ring}. */
final class RingWriter implements Link {
    private final Ring ring;
    private final SharedSlots slots;
    private final Doorbell reader;
    private long tail;
    private long knownHead;
    private int claimed;
    private boolean inSlot;

    /** Up to this position, a cache line may begin with old data that the reader could mistake for a header. */
    private long dirtyUntil;

    RingWriter(Ring ring, SharedSlots slots, Doorbell reader) {
        this.slots = slots;
        this.reader = reader;
        this.ring = ring;
    }

    @Override
    public int frameLimit() {
        return ring.frameLimit();
    }

    @Override
    public long claim(int bytes) {
        long frame = slots.claim();
        claimed = bytes;
        inSlot = frame != 0;
        return inSlot ? frame : claimRecord(bytes);
    }

    @Boundary
    private long claimRecord(int bytes) {
        long record = Ring.recordBytes(bytes);
        long rest = ring.restOfLap(tail);
        if (record > rest) {
            if (!hasRoom(rest)) {
                return 0;
            }
            publish(Ring.PADDING, rest);
        }
        return hasRoom(record) ? ring.recordAt(tail) + Ring.HEADER : 0;
    }

    @Override
    public boolean favoursAnswer() {
        return slots.claim() == 0;
    }

    @Override
    public void commit() {
        if (inSlot) {
            slots.commit(tail, claimed);
            reader.ring();
        } else {
            publish(claimed, Ring.recordBytes(claimed));
        }
    }

    /** Whether the ring has room for these bytes and one more cache line, which {@link #publish} may clear. */
    private boolean hasRoom(long bytes) {
        long neededHead = tail + bytes + Ring.LINE - ring.capacity();
        if (knownHead < neededHead) {
            // Acquire: pairs with the release of the head in RingReader.advance.
            knownHead = NativeAccess.getAcquire(ring.head());
        }
        return knownHead >= neededHead;
    }

    @Boundary
    private void publish(int length, long recordBytes) {
        long next = tail + recordBytes;
        if (next < dirtyUntil) {
            NativeAccess.set(ring.recordAt(next), 0);
        }
        if (recordBytes > Ring.LINE) {
            dirtyUntil = next + ring.capacity();
        }
        // Release: pairs with the acquire of the header in RingReader.peek.
        NativeAccess.setRelease(ring.recordAt(tail), Ring.header(tail, length));
        tail = next;
        reader.ring();
    }
}

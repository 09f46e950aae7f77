package dev.reprise.internal.transport.shm;

import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.Link;

/** The sending end of a {@link Ring}. */
final class RingWriter implements Link {
    private static final int OWNED_AHEAD_BYTES = 1 << 10;

    private final Ring ring;
    private final SharedSlots slots;
    private final Doorbell reader;
    private long tail;
    private long knownHead;
    private int claimed;
    private boolean inSlot;

    /** Before this position a line may begin with old data, which could pass for a header. */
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

    /** With one line more, which {@link #publish} may clear. */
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
        if ((tail ^ next) >= OWNED_AHEAD_BYTES) {
            ownAhead(next);
        }
        tail = next;
        reader.ring();
    }

    /**
     * Each line must be taken back from the reader's cache before it can be written, and the next lock waits for that.
     * Taking several together costs a stream of small frames one wait in place of one for each.
     */
    private void ownAhead(long from) {
        long end = Math.min(from + 2 * OWNED_AHEAD_BYTES, knownHead + ring.capacity());
        for (long line = from + OWNED_AHEAD_BYTES; line < end; line += Ring.LINE) {
            NativeAccess.set(ring.recordAt(line), 0);
        }
    }
}

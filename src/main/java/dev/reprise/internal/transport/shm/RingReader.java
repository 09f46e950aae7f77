package dev.reprise.internal.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.MessageHandler;
import java.lang.foreign.MemorySegment;

/** The receiving end of a {@link Ring}. */
final class RingReader {
    private static final byte[] NONE = {};

    private final Ring ring;
    private final int sender;
    private final MessageHandler handler;
    private long head;
    private byte[] message = NONE;
    private int filled;

    RingReader(Ring ring, int sender, MessageHandler handler) {
        this.ring = ring;
        this.sender = sender;
        this.handler = handler;
    }

    /** Delivers all that the ring holds, and so at most its capacity. */
    int poll() {
        int records = 0;
        while (true) {
            long at = ring.recordAt(head);
            // Acquire: pairs with the release of the header in RingWriter.tryFinish.
            long header = NativeAccess.getAcquire(at);
            if (header == 0) {
                break;
            }
            consume(at, header);
            records++;
        }
        if (records > 0) {
            // Release: pairs with the acquire of the head in RingWriter.tryFinish.
            NativeAccess.setRelease(ring.head(), head);
        }
        return records;
    }

    private void consume(long at, long header) {
        int part = Ring.partLength(header);
        if (filled == 0) {
            message = new byte[Ring.messageLength(header)];
        }
        MemorySegment.copy(NativeAccess.ALL, JAVA_BYTE, at + Ring.HEADER, message, filled, part);
        filled += part;
        long recordBytes = Ring.recordBytes(part);
        for (long line = 0; line < recordBytes; line += Ring.LINE) {
            NativeAccess.set(at + line, 0);
        }
        head += recordBytes;
        if (filled == message.length) {
            if (Ring.kind(header) == Ring.CONTROL) {
                handler.onControl(sender, message);
            } else {
                handler.onActiveMessage(sender, message);
            }
            message = NONE;
            filled = 0;
        }
    }
}

package dev.reprise.internal.transport.tcp;

import dev.reprise.internal.memory.NativeBuffer;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The format of an authenticated stream, little-endian. Each frame opens with a header, which words and a payload of
 * {@code length} bytes may follow. A stream may pass from one channel to the next at any byte; see {@link Greeting}.
 *
 * <pre>
 * header   type:1 flags:1 zero:2 length:4
 *
 * type     flags            words (8 bytes each)                     length
 * BEAT     ACKED                                                     0
 * PUT      ACKED SIGNALLED  region offset [region counter value]     of the payload, at most FRAGMENT_BYTES
 * SIGNAL   ACKED            region counter value                     0
 * GET                       region offset                            wanted, at most FRAGMENT_BYTES
 * REPLY    ACKED                                                     of the payload, for the oldest open GET
 * GONE                                                               0: that GET's region has been closed
 * ACK                       bytes read of the other stream           how many more ACKED frames have landed
 * MESSAGE  LENT                                                      of the payload, at most MESSAGE_BYTES
 * END                                                                0: the sender hangs up, so do not dial again
 * </pre>
 */
final class Frames {
    static final int BEAT = 1;
    static final int PUT = 2;
    static final int SIGNAL = 3;
    static final int GET = 4;
    static final int REPLY = 5;
    static final int GONE = 6;
    static final int ACK = 7;
    static final int MESSAGE = 8;
    static final int END = 9;

    /** The sender waits to hear that this frame has landed. */
    static final int ACKED = 1;

    /** A signal follows the put's data. */
    static final int SIGNALLED = 2;

    /** The sender keeps little of this frame unless its socket is full, so the acknowledgement is less urgent. */
    static final int LENT = 4;

    static final int HEADER_BYTES = 8;
    static final int ACK_BYTES = HEADER_BYTES + Long.BYTES;
    static final int LONGEST_HEAD_BYTES = HEADER_BYTES + 5 * Long.BYTES;

    /** Up to here a copy is cheaper than a second write and an acknowledgement, and no limit applies. */
    static final int SMALL_BYTES = 64 << 10;

    /**
     * So much of a larger payload is written with its head. The kernel cuts a write into packets of just under 64 KiB,
     * so a whole power of two would end in a tiny one, which costs as much as a small replay.
     */
    static final int LEAD_BYTES = 4 << 10;

    static final int FRAGMENT_BYTES = 512 << 10;
    static final int MESSAGE_BYTES = SMALL_BYTES + 128;

    /** The most gets that one peer may have open. */
    static final int MAX_GETS = 1024;

    private static final int PUT_FLAGS = ACKED | SIGNALLED;

    private Frames() {}

    /** Frames lie in buffers, not segments, whose accessors cost the JIT far more, and run slowly until it is done. */
    static ByteBuffer view(NativeBuffer memory) {
        return memory.segment().asByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    }

    static long header(int type, int flags, int length) {
        return type | (long) flags << 8 | (long) length << 32;
    }

    static int type(long header) {
        return (int) header & 0xff;
    }

    /** With the two bytes that must be zero. */
    static int flags(long header) {
        return (int) header >>> 8;
    }

    static int length(long header) {
        return (int) (header >>> 32);
    }

    /** Checks a header, and gives the bytes that must be at hand to act on it: all but a PUT's or REPLY's payload. */
    static int check(long header) throws ProtocolException {
        return HEADER_BYTES
                + switch (type(header)) {
                    case BEAT -> within(header, ACKED, 0, 0);
                    case PUT -> within(header, PUT_FLAGS, FRAGMENT_BYTES, (flags(header) & SIGNALLED) == 0 ? 16 : 40);
                    case SIGNAL -> within(header, ACKED, 0, 24);
                    case GET -> within(header, 0, FRAGMENT_BYTES, 16);
                    case REPLY -> within(header, ACKED, FRAGMENT_BYTES, 0);
                    case GONE, END -> within(header, 0, 0, 0);
                    case ACK -> within(header, 0, Integer.MAX_VALUE, 8);
                    case MESSAGE -> within(header, LENT, MESSAGE_BYTES, length(header));

                    default -> throw new ProtocolException("a frame of unknown type " + type(header));
                };
    }

    private static int within(long header, int flags, int longest, int bodyBytes) throws ProtocolException {
        if ((flags(header) & ~flags) != 0) {
            throw new ProtocolException("a frame of type " + type(header) + " with unknown flags " + flags(header));
        }
        if (length(header) < 0 || length(header) > longest) {
            throw new ProtocolException("a frame of type " + type(header) + " with length "
                    + Integer.toUnsignedString(length(header)) + ", and the limit is " + longest);
        }
        return bodyBytes;
    }
}

package dev.reprise.internal.msg;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import com.google.common.base.Ascii;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.wire.Failure;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;

/**
 * The frames of a link. Each begins with one word, and its type says what follows. An {@code id} is the sender's name
 * for a message that it has announced.
 *
 * <pre>
 *   word      | type: 8 | detail: 24 | argument: 32 |
 *
 *   type      detail          argument   then
 *   CONTROL   MORE                       part of a control message
 *   REQUEST                              context, window; its request or answer; the data
 *   EAGER     kind, datatype  source     context, tag, hash, balance; the data
 *   ANNOUNCE  kind, datatype  source     context, tag, hash, balance; bytes, export and id, offset
 *   CLEAR                     id         up to which byte to stream, and in multiples of what
 *   DATA                      id         padding; the next bytes
 *   DONE                      id
 *   REFUSE                    id         the cause; empty in answer to REVOKE
 *   REVOKE                    id
 *   ABORT                     id         the cause
 *   CREDIT                    bytes
 *   EXPORT                    export     the key of a slab
 *   FORGET                    export
 * </pre>
 *
 * Each ANNOUNCE gets exactly one DONE or REFUSE, and only that frees its id.
 */
final class Frame {
    /** Marks a claimed frame whose data could not be read. The receiver skips it. */
    static final int VOID = 0;

    static final int CONTROL = 1;
    static final int REQUEST = 2;
    static final int EAGER = 3;
    static final int ANNOUNCE = 4;
    static final int CLEAR = 5;
    static final int DATA = 6;
    static final int DONE = 7;
    static final int REFUSE = 8;
    static final int REVOKE = 9;
    static final int ABORT = 10;
    static final int CREDIT = 11;
    static final int EXPORT = 12;
    static final int FORGET = 13;

    /** As a frame's detail, says that the message continues in the next frame of the same type. */
    static final int MORE = 1;

    static final int WORD = Long.BYTES;
    static final int HEADER_WORDS = 5;
    static final int HEADER_BYTES = HEADER_WORDS * WORD;
    static final int ANNOUNCE_BYTES = HEADER_BYTES + 3 * WORD;

    /** Padded, so that in a ring the data begins on a cache line. */
    static final int DATA_HEADER_BYTES = 7 * WORD;

    /** The largest payload that fits beside a header in the frame of any link. */
    static final int PART_BYTES = 16 << 10;

    private Frame() {}

    static long word(int type, int detail, int argument) {
        return type | detail << 8 | (long) argument << 32;
    }

    static int type(long word) {
        return (int) word & 0xff;
    }

    static int detail(long word) {
        return (int) word >>> 8;
    }

    static int argument(long word) {
        return (int) (word >>> 32);
    }

    /** Reads one word of a frame. If inlined, each access would cost the JIT as much as the rest of its caller. */
    @Boundary
    static long get(long frame, int index) {
        return NativeAccess.get(frame + (long) index * WORD);
    }

    @Boundary
    static void set(long frame, int index, long value) {
        NativeAccess.set(frame + (long) index * WORD, value);
    }

    /** Copies out the bytes that follow a frame's first word. */
    static byte[] content(long address, int length) {
        return NativeAccess.ALL.asSlice(address + WORD, length - WORD).toArray(JAVA_BYTE);
    }

    /** Serialises a failure, with its message truncated so that it fits one frame. */
    static byte[] encode(Failure cause) {
        String message = Ascii.truncate(cause.message(), PART_BYTES / 4, "...");
        return new Failure(cause.kind(), cause.rank(), message, null)
                .write(new WireWriter())
                .toBytes();
    }

    static Failure decode(long address, int length) {
        return Failure.read(new WireReader(content(address, length)));
    }
}

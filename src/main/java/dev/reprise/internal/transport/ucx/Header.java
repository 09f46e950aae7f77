package dev.reprise.internal.transport.ucx;

import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.memory.NativeAccess;

/**
 * The header of an active message. The data of a put, or a link's frame, follows as its payload.
 *
 * <pre>
 *  0        4       8        16        24       32       40         48        56      64
 *  | sender | flags | number | receipt | region | offset | counters | counter | value |
 *                                      └───── a put ─────┴───────── a signal ─────────┘
 * </pre>
 *
 * The receipt is the number up to which the opposite messages have had their effect. A region is named by its {@link
 * UcxRegions} id, or is {@link #NONE}. Both ends are x86-64, so the order is native.
 *
 * <p>An instance is a copy on the heap, since each access to native memory costs the JIT as much as the rest of its
 * caller.
 */
final class Header {
    static final int BYTES = 64;
    static final long NONE = 0;

    /** In place of a number, in a message that is only its receipt. */
    static final long UNNUMBERED = 0;

    /** The payload is a link's frame, and the value is its place among those. */
    static final int FRAME = 1;

    /** The sender wants to hear that this message, and all before it, have had their effect. */
    static final int WANTS_RECEIPT = 2;

    private static final int SENDER_AND_FLAGS = 0;
    private static final int NUMBER = 1;
    private static final int RECEIPT = 2;
    private static final int REGION = 3;
    private static final int OFFSET = 4;
    private static final int COUNTERS = 5;
    private static final int COUNTER = 6;
    private static final int VALUE = 7;

    private final long[] words = new long[BYTES / Long.BYTES];

    @Boundary
    void read(long address) {
        for (int i = 0; i < words.length; i++) {
            words[i] = NativeAccess.get(address + (long) i * Long.BYTES);
        }
    }

    @Boundary
    void write(long address) {
        for (int i = 0; i < words.length; i++) {
            NativeAccess.set(address + (long) i * Long.BYTES, words[i]);
        }
    }

    void setSender(int sender, int flags, long number, long receipt) {
        words[SENDER_AND_FLAGS] = sender | (long) flags << Integer.SIZE;
        words[NUMBER] = number;
        words[RECEIPT] = receipt;
    }

    void setPut(long region, long offset) {
        words[REGION] = region;
        words[OFFSET] = offset;
    }

    void setSignal(long counters, long counter, long value) {
        words[COUNTERS] = counters;
        words[COUNTER] = counter;
        words[VALUE] = value;
    }

    int sender() {
        return (int) words[SENDER_AND_FLAGS];
    }

    boolean has(int flag) {
        return (words[SENDER_AND_FLAGS] >>> Integer.SIZE & flag) != 0;
    }

    long number() {
        return words[NUMBER];
    }

    long receipt() {
        return words[RECEIPT];
    }

    long region() {
        return words[REGION];
    }

    long offset() {
        return words[OFFSET];
    }

    long counters() {
        return words[COUNTERS];
    }

    long counter() {
        return words[COUNTER];
    }

    long value() {
        return words[VALUE];
    }
}

package dev.reprise.internal.transport.ucx;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.reprise.internal.memory.NativeAccess;

/**
 * The header of an active message. The data of a put, or a link's frame, follows as its payload.
 *
 * <pre>
 *  0        4       8        16       24       32         40        48      56
 *  | sender | flags | number | region | offset | counters | counter | value |
 *                            └───── a put ─────┴───────── a signal ─────────┘
 * </pre>
 *
 * A region is named by its {@link UcxRegions} id, or is {@link #NONE}. Both ends are x86-64, so the order is native.
 */
final class Header {
    static final int BYTES = 56;
    static final long NONE = 0;

    /** The payload is a link's frame, and the value is its place among those. */
    static final int FRAME = 1;

    /** The sender waits to hear that this message, and all before it, have had their effect. */
    static final int WANTS_RECEIPT = 2;

    /** That answer. It has no number of its own: the field holds the last one that it covers. */
    static final int RECEIPT = 4;

    private static final int FLAGS = 4;
    private static final int NUMBER = 8;
    private static final int REGION = 16;
    private static final int OFFSET = 24;
    private static final int COUNTERS = 32;
    private static final int COUNTER = 40;
    private static final int VALUE = 48;

    private Header() {}

    static void setSender(long header, int sender, int flags, long number) {
        NativeAccess.ALL.set(JAVA_INT_UNALIGNED, header, sender);
        NativeAccess.ALL.set(JAVA_INT_UNALIGNED, header + FLAGS, flags);
        NativeAccess.set(header + NUMBER, number);
    }

    static void setPut(long header, long region, long offset) {
        NativeAccess.set(header + REGION, region);
        NativeAccess.set(header + OFFSET, offset);
    }

    static void setSignal(long header, long counters, long counter, long value) {
        NativeAccess.set(header + COUNTERS, counters);
        NativeAccess.set(header + COUNTER, counter);
        NativeAccess.set(header + VALUE, value);
    }

    static int sender(long header) {
        return NativeAccess.ALL.get(JAVA_INT_UNALIGNED, header);
    }

    static boolean has(long header, int flag) {
        return (NativeAccess.ALL.get(JAVA_INT_UNALIGNED, header + FLAGS) & flag) != 0;
    }

    static long number(long header) {
        return NativeAccess.get(header + NUMBER);
    }

    static long region(long header) {
        return NativeAccess.get(header + REGION);
    }

    static long offset(long header) {
        return NativeAccess.get(header + OFFSET);
    }

    static long counters(long header) {
        return NativeAccess.get(header + COUNTERS);
    }

    static long counter(long header) {
        return NativeAccess.get(header + COUNTER);
    }

    static long value(long header) {
        return NativeAccess.get(header + VALUE);
    }
}

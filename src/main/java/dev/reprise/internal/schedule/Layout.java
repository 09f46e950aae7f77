package dev.reprise.internal.schedule;

/**
 * Lays out one port, or the slots that two ranks share. A port's counters all have the same writer, so they share cache
 * lines. Each slot begins a pair of lines, which processors fetch together, and has its flag right before its data:
 *
 * <pre>
 * small   | flag | data ...                    one line carries both
 * large   | 56 bytes unused | flag | data ...  the data begins a line
 * </pre>
 */
final class Layout {
    static final long LINE = 64;
    static final long LINE_PAIR = 2 * LINE;

    private static final long PREFETCHED_BYTES = 2 << 10;

    private final Area area;
    private long bytes;
    private long nextCounter;

    Layout(Area area) {
        this.area = area;
    }

    static long align(long offset, long boundary) {
        return (offset + boundary - 1) & -boundary;
    }

    /** The flags of slots that {@link #slots} has laid out. */
    static Place flagsOf(Place slots) {
        return new Place(
                slots.area(), slots.offset() - Long.BYTES, false, slots.slots(), slots.slotBytes(), slots.lead());
    }

    Place counter() {
        if (nextCounter % LINE_PAIR == 0) {
            nextCounter = take(LINE_PAIR);
        }
        Place counter = Place.fixed(area, nextCounter);
        nextCounter += Long.BYTES;
        return counter;
    }

    Place slots(int count, long dataBytes) {
        return slots(count, dataBytes, dataBytes);
    }

    /**
     * Slots that lie apart, as far as {@code mostBytes} for each allows. A core that reads to the end of one prefetches
     * beyond it, and would take the next slot's lines from the peer that is about to write them.
     */
    Place spacedSlots(int count, long dataBytes, long mostBytes) {
        return slots(count, dataBytes, Math.min(mostBytes, dataBytes + Math.min(dataBytes, PREFETCHED_BYTES)));
    }

    private Place slots(int count, long dataBytes, long roomBytes) {
        long header = Long.BYTES + dataBytes <= LINE_PAIR ? Long.BYTES : LINE;
        long slotBytes = align(header + roomBytes, LINE_PAIR);
        return Place.slots(area, take(count * slotBytes) + header, count, slotBytes);
    }

    long bytes() {
        return bytes;
    }

    private long take(long length) {
        long offset = bytes;
        bytes += length;
        return offset;
    }
}

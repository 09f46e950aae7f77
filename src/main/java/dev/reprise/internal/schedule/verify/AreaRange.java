package dev.reprise.internal.schedule.verify;

import dev.reprise.internal.schedule.Area;

/** Consecutive bytes of an area. */
record AreaRange(Area area, long offset, long bytes) {
    long end() {
        return offset + bytes;
    }

    @Override
    public String toString() {
        return "bytes [" + offset + ", " + end() + ") of " + Names.area(area);
    }
}

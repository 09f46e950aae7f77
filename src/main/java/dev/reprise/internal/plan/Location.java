package dev.reprise.internal.plan;

import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.schedule.Place;
import java.lang.foreign.MemorySegment;

/**
 * A {@link Place} whose area has been given a base.
 *
 * @param segment a buffer of the user's that needs checked access, or {@link NativeAccess#ALL}
 * @param streamMask all ones if it moves on with each fragment, else 0
 */
record Location(
        MemorySegment segment, long base, long streamMask, long slotMask, long lead, long slotBytes, long sliceMask) {
    static Location of(Place place, MemorySegment segment, long areaBase) {
        return new Location(
                segment,
                areaBase + place.offset(),
                place.streams() ? -1 : 0,
                place.slots() - 1L,
                place.lead(),
                place.slotBytes(),
                place.area().isUsers() ? -1 : 0);
    }

    static Location streaming(MemorySegment segment, long base) {
        return new Location(segment, base, -1, 0, 0, 0, 0);
    }

    long at(Cursor lane) {
        return base
                + (lane.offset & streamMask)
                + ((lane.tick + lead) & slotMask) * slotBytes
                + (lane.sliceOffset & sliceMask);
    }

    @SuppressWarnings("ReferenceEquality")
    boolean isRaw() {
        return segment == NativeAccess.ALL;
    }
}

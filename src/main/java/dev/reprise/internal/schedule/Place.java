package dev.reprise.internal.schedule;

/**
 * Where a step reads or writes, as its lane goes through its fragments. The offset in the area is
 *
 * <pre>
 * offset + (streams ? fragment * lane.fragmentBytes : 0) + ((tick + lead) % slots) * slotBytes
 *        + (area.isUsers() ? slice * phase.strideBytes : 0)
 * </pre>
 *
 * @param slots a power of two
 */
public record Place(Area area, long offset, boolean streams, int slots, long slotBytes, int lead) {
    /** A range that is gone through fragment by fragment. */
    public static Place stream(Area area, long offset) {
        return new Place(area, offset, true, 1, 0, 0);
    }

    /** A counter, or room for one fragment. */
    public static Place fixed(Area area, long offset) {
        return new Place(area, offset, false, 1, 0, 0);
    }

    /** Counters or rooms that are used in turn. */
    public static Place slots(Area area, long offset, int slots, long slotBytes) {
        return new Place(area, offset, false, slots, slotBytes, 0);
    }

    /** The same slots, half a cycle ahead. */
    Place opposite() {
        return new Place(area, offset, streams, slots, slotBytes, lead ^ (slots / 2));
    }
}

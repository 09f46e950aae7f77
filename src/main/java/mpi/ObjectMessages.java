package mpi;

/**
 * The length of a message of objects, which also tells their number, since a probe sees only the length. Zeros follow
 * the serialised objects: at most 32 for each, and 32 more.
 *
 * <pre>
 *   length:  | what the size needs | the count plus 1, without its highest bit | how many bits that leaves (5 bits) |
 * </pre>
 */
final class ObjectMessages {
    private static final int WIDTH_BITS = 5;

    private ObjectMessages() {}

    static long paddedLength(long bytes, long objects) {
        int width = Long.SIZE - 1 - Long.numberOfLeadingZeros(objects + 1);
        long lowBits = (objects + 1 - (1L << width)) << WIDTH_BITS | width;
        return bytes + Math.floorMod(lowBits - bytes, 1L << (width + WIDTH_BITS));
    }

    static long objectsIn(long length) {
        long highestBit = 1L << (length % (1 << WIDTH_BITS));
        return highestBit + (length >> WIDTH_BITS) % highestBit - 1;
    }
}

package dev.reprise.internal.schedule;

/** Lays out the private area: counters first, which last, and then rooms for fragments, which each round uses anew. */
final class PrivateMemory {
    private final Area area;
    private final long roomsOffset;
    private long nextCounter;
    private long nextRoom;
    private long bytes;

    PrivateMemory(int rank, int countersAtMost) {
        this.area = Area.of(Area.Kind.PRIVATE, rank);
        this.roomsOffset = Layout.align((long) countersAtMost * Long.BYTES, Layout.LINE);
        this.nextRoom = roomsOffset;
    }

    Place counter() {
        Place counter = Place.fixed(area, nextCounter);
        nextCounter += Long.BYTES;
        bytes = Math.max(bytes, nextCounter);
        return counter;
    }

    /** Rooms that a lane's fragments use in turn. */
    Place rooms(int count, long length) {
        long roomBytes = Layout.align(length, Layout.LINE);
        Place rooms = count == 1 ? Place.fixed(area, nextRoom) : Place.slots(area, nextRoom, count, roomBytes);
        nextRoom += count * roomBytes;
        bytes = Math.max(bytes, nextRoom);
        return rooms;
    }

    void endRound() {
        nextRoom = roomsOffset;
    }

    long bytes() {
        return bytes;
    }
}

/** What is timed. README.md describes each. */
enum Pattern {
    BARRIER,
    ALLREDUCE,
    REDUCE,
    SCAN,
    REDUCE_SCATTER,
    BROADCAST,
    ALLGATHER,
    GATHER,
    SCATTER,
    ALLTOALLV,
    SHUFFLE,
    PINGPONG,
    EXCHANGE,
    BURST,
    PUT,
    GET,
    ACCUMULATE,
    HALO_SLOW,
    HALO_FAST;

    static final int BURST_LENGTH = 32;

    boolean isHalo() {
        return this == HALO_SLOW || this == HALO_FAST;
    }

    /** Whether one rank only sends, and could run ahead of the other. */
    boolean isOneWay() {
        return this == REDUCE || this == SCAN || this == BROADCAST || this == GATHER || this == SCATTER;
    }

    boolean needsWindow() {
        return this == PUT || this == GET || this == ACCUMULATE;
    }

    /** Doubles in the send buffer. A halo's is its whole cube. */
    int sent(int count) {
        return switch (this) {
            case ALLTOALLV, SHUFFLE, REDUCE_SCATTER, SCATTER -> 2 * count;
            case HALO_SLOW, HALO_FAST -> Math.powExact((int) Math.sqrt(count) + 2, 3);
            default -> count;
        };
    }

    int received(int count) {
        return switch (this) {
            case ALLTOALLV, SHUFFLE, ALLGATHER, GATHER -> 2 * count;
            case BURST -> BURST_LENGTH * count;
            default -> count;
        };
    }
}

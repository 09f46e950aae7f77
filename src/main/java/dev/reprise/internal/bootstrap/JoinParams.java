package dev.reprise.internal.bootstrap;

/** What a process needs to take its place at a {@link RendezvousServer}, and by when. */
record JoinParams(int rank, int size, String token, Deadline deadline) {
    /** Leaves out the token. */
    @Override
    public String toString() {
        return "rank " + rank + " of " + size;
    }
}

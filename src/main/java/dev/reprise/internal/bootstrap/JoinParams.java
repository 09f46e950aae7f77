package dev.reprise.internal.bootstrap;

import dev.reprise.internal.net.Encryption;

/** What a process needs to take its place at a {@link RendezvousServer}, and by when. */
record JoinParams(int rank, int size, String token, Encryption encryption, Deadline deadline) {
    /** Leaves out the token. */
    @Override
    public String toString() {
        return "rank " + rank + " of " + size;
    }
}

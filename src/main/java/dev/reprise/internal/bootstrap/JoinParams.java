package dev.reprise.internal.bootstrap;

import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** What a process needs to take its place at a {@link RendezvousServer}, and by when. */
record JoinParams(
        int rank, int size, String token, @Nullable SSLContext tls, Deadline deadline) {
    /** Leaves out the token. */
    @Override
    public String toString() {
        return "rank " + rank + " of " + size;
    }
}

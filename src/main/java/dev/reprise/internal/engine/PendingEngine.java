package dev.reprise.internal.engine;

import java.util.List;

/** One rank's side of a join, in two halves, so that the entries can travel by any means between them. */
public interface PendingEngine extends AutoCloseable {
    /** What this rank tells all others. */
    byte[] entry();

    /** Takes every rank's entry. It waits for the ranks of this host to do the same, or to close. */
    Engine complete(List<byte[]> entries);

    /** Gives the join up, unless it is complete. */
    @Override
    void close();
}

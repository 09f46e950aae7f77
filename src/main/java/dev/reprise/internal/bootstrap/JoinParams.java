package dev.reprise.internal.bootstrap;

import dev.reprise.internal.net.Encryption;

/**
 * What a process needs to take its place at a {@link RendezvousServer}, and by when.
 *
 * @param state as in its {@link Hello}
 */
record JoinParams(int rank, int size, String token, Encryption encryption, Deadline deadline, String state) {
    /** The same process in another role. */
    JoinParams as(int otherRank, int otherSize, Deadline by) {
        return new JoinParams(otherRank, otherSize, token, encryption, by, state);
    }

    /** Leaves out the token. */
    @Override
    public String toString() {
        return switch (rank) {
            case Hello.NEWCOMER -> "this process, which has no rank,";
            case Hello.LEADER -> "the job";
            default -> "rank " + rank + " of " + size;
        };
    }
}

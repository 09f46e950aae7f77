package dev.reprise.internal.comm;

import dev.reprise.api.MismatchException;
import dev.reprise.internal.control.Group;

/** What one rank sends to each member and expects from each, where only the two ends of a transfer know its size. */
public interface PairCheck {
    /** Sums to 0 over all ranks if every pair agrees, so that no rank needs to know the others' sizes. */
    long balance(Group group);

    /** What this rank sends to a member. */
    byte[] describe(int destination);

    /** Throws {@link MismatchException} if a member sends what this rank does not expect. */
    void check(Group group, int source, byte[] described);
}

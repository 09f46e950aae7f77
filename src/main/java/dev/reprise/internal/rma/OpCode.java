package dev.reprise.internal.rma;

import java.util.List;

/** What an operation does at its target. */
enum OpCode {
    PUT,
    GET,
    ACCUMULATE,
    GET_ACCUMULATE,
    ATOMIC_GET,
    /** Its source holds the expected element, and then the new one. */
    COMPARE_AND_SWAP,
    /** Raises a counter, and nothing else. */
    SIGNAL,
    /** Raises a counter once all earlier operations have landed. */
    COMPLETE,
    LOCK,
    /** Also waits until all earlier operations have landed. */
    UNLOCK;

    static final List<OpCode> ALL = List.of(values());

    boolean isAtomic() {
        return this == ACCUMULATE || this == GET_ACCUMULATE || this == ATOMIC_GET || this == COMPARE_AND_SWAP;
    }

    boolean fetches() {
        return this == GET || this == GET_ACCUMULATE || this == ATOMIC_GET || this == COMPARE_AND_SWAP;
    }

    boolean endsEpoch() {
        return this == COMPLETE || this == UNLOCK;
    }

    /** How much of the source goes with so many bytes of the target. */
    int sourceBytes(int targetBytes) {
        return switch (this) {
            case PUT, ACCUMULATE, GET_ACCUMULATE -> targetBytes;
            case COMPARE_AND_SWAP -> 2 * targetBytes;
            case GET, ATOMIC_GET, SIGNAL, COMPLETE, LOCK, UNLOCK -> 0;
        };
    }
}

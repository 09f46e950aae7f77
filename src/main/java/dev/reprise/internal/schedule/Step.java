package dev.reprise.internal.schedule;

/** One action of a {@link Lane}, on its current fragment. A lane goes on only when the step is over. */
public sealed interface Step {
    /** What a wait or a signal means. It is for people and for the verifier: the replay treats all alike. */
    enum Role {
        /** PSCW: the target opens its memory to an origin. */
        POST,
        /** PSCW: the origin is through with it. */
        COMPLETE,
        /** Passive: a slot is full, or a push has landed. */
        DATA,
        /** Passive: a slot is free again. */
        CREDIT,
        /** Passive: user memory or scratch may be accessed. */
        READY,
        /** Passive: it has been read. */
        DONE,
        /** Another lane of this rank has read what this one overwrites. */
        HAZARD
    }

    /** Waits until a counter of this rank, or of slots that it shares, is at least {@code tick - lag}. */
    record Await(Place counter, long lag, Role role) implements Step {}

    /**
     * Raises a counter of this rank or of a peer to {@code tick}. It does not wait for earlier puts to land.
     *
     * @param period a power of two. The step does nothing unless the tick is a multiple of it
     */
    record Signal(Place counter, Role role, int period) implements Step {
        public Signal(Place counter, Role role) {
            this(counter, role, 1);
        }
    }

    /**
     * Writes to a peer, and raises that peer's counter to {@code tick} once the data is whole. The counter lies in a
     * port, or beside a shared slot. The step is over when the source is free, which may be before anything has landed.
     * See also {@link Lane#pipelines}.
     */
    record Put(Place from, Place to, Place counter, Role role) implements Step {}

    /** Copies into this rank's memory. The source is a peer's, which makes it a get, only if that peer is mapped. */
    record Copy(Place from, Place to) implements Step {}

    /** Combines into this rank's memory, which may be exactly an operand. Operands may be a mapped peer's. */
    record Reduce(Place left, Place right, Place out) implements Step {}
}

package dev.reprise.internal.schedule.verify;

/**
 * One execution of a step.
 *
 * @param past what happens before it, apart from the earlier events of its strand
 */
record Event(EventChain chain, long ordinal, Clock past) implements Access {
    int rank() {
        return chain.rank();
    }

    /** An event precedes itself, since a step has read its operands when it writes. */
    @Override
    public boolean precedes(Event event) {
        EventChain other = event.chain;
        boolean sameStrand =
                chain.rank() == other.rank() && chain.turn() == other.turn() && chain.index() == other.index();
        return sameStrand ? ordinal <= event.ordinal : event.past.covers(this);
    }

    @Override
    public String toString() {
        return chain.describe(ordinal);
    }
}

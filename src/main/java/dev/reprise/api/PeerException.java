package dev.reprise.api;

/**
 * A rank has stopped taking part in this work: it died, left, closed it or cancelled it. This one catch covers every
 * way of losing a member, and those who catch it may carry on with {@link Communicator#ishrink}.
 */
public abstract sealed class PeerException extends RepriseException permits CancelledException, PeerFailedException {
    private static final long serialVersionUID = 1;

    /** The rank that stopped, in the world. */
    private final int rank;

    PeerException(int rank, String message) {
        super(message);
        this.rank = rank;
    }

    /**
     * {@return the rank that stopped, in the world communicator} It may be this rank. It is {@link
     * Communicator#NO_RANK} if only a wait of this rank's was interrupted, and no work has ended.
     */
    public int rank() {
        return rank;
    }
}

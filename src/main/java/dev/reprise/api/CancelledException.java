package dev.reprise.api;

/** A rank cancelled or closed what this work needs, or was interrupted while it waited for it. */
public final class CancelledException extends PeerException {
    private static final long serialVersionUID = 2;

    /**
     * Creates the exception for a wait that ends no work.
     *
     * @param message what was interrupted
     */
    public CancelledException(String message) {
        this(Communicator.NO_RANK, message);
    }

    /**
     * Creates the exception.
     *
     * @param rank the rank that cancelled, in the world
     * @param message who cancelled what
     */
    public CancelledException(int rank, String message) {
        super(rank, message);
    }
}

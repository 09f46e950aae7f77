package dev.reprise.api;

/** A member of the communicator died, fell silent, or left the job while it was still needed. */
public final class PeerFailedException extends PeerException {
    private static final long serialVersionUID = 2;

    /**
     * Creates the exception.
     *
     * @param rank the failed rank, in the world
     * @param message how it failed
     */
    public PeerFailedException(int rank, String message) {
        super(rank, message);
    }
}

package dev.reprise.api;

/** Something went wrong that is not a misuse by the calling rank alone. The message names the work and the cause. */
public class RepriseException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /**
     * Creates the exception.
     *
     * @param message what went wrong
     */
    public RepriseException(String message) {
        super(message);
    }

    /**
     * Creates the exception.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public RepriseException(String message, Throwable cause) {
        super(message, cause);
    }
}

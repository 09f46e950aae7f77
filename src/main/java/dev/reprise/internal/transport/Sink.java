package dev.reprise.internal.transport;

/** Takes the data of a put straight from a transport's own buffer, which spares the copy to its target. */
public interface Sink {
    /** Takes nothing. */
    Sink NONE = (_, _, _) -> false;

    /**
     * Offers a put that has arrived whole, by addresses. The payload may be unaligned, and is gone on return. If it is
     * taken the target stays as it is, and the put's signal is raised all the same.
     */
    boolean tryTake(long target, long payload, long bytes);

    /**
     * Where the sink would copy this put to, or 0. A payload that comes in pieces may be gathered there, for as long
     * as this is the {@linkplain Endpoint#expect expected} sink. It is then sure to be taken, and is not copied.
     */
    default long destinationOf(long target, long bytes) {
        return 0;
    }
}

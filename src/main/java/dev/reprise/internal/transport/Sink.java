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
}

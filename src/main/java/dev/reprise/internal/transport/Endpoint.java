package dev.reprise.internal.transport;

import org.jspecify.annotations.Nullable;

/**
 * The way to one peer on one transport.
 *
 * <p>A {@code try} method either accepts its operation, of any size, or returns false for "not now" and changes
 * nothing. An accepted one is counted on its {@link Completion}, perhaps before the call returns. <b>Operations are not
 * ordered among themselves</b>, and a put may be seen torn until it is signalled or flushed. Offsets are relative to
 * the registered span, and the caller has checked them.
 */
public interface Endpoint {

    /** Roughly how long a small put takes. The lowest wins the peer. */
    int latencyNanos();

    /** Whether the peer's registered memory can be read and written by address. Operations then complete at once. */
    boolean maps();

    /** Opens the memory behind a {@link Registration#key} of this peer's. */
    RemoteMemory open(byte[] key);

    boolean tryPut(Registration source, long from, RemoteMemory target, long to, long bytes, Completion completion);

    /** A put, and then a {@linkplain #trySignal signal} that is seen only once the data is whole. */
    boolean tryPutSignal(
            Registration source,
            long from,
            RemoteMemory target,
            long to,
            long bytes,
            RemoteMemory counters,
            long counter,
            long value,
            Completion completion);

    /**
     * Raises the aligned 64-bit counter at an offset to a value, with release semantics. This rank is its only writer
     * and its values rise, so a signal that is overtaken by a later one must not lower it.
     */
    boolean trySignal(RemoteMemory counters, long counter, long value, Completion completion);

    /** Completes, locally and remotely at once, when the data is in the destination. */
    boolean tryGet(
            Registration destination, long to, RemoteMemory target, long from, long bytes, Completion completion);

    /**
     * Completes, locally and remotely at once, when every put and signal accepted before it has landed. Unless this is
     * a {@link ControlTransport}, that includes the frames of its link.
     */
    boolean tryFlush(Completion completion);

    /**
     * Whether a mapped peer has severed this rank. It may then have reused its memory, so what was read from there
     * before this call must be discarded.
     */
    default boolean isCutOff() {
        return false;
    }

    /**
     * Counts an access that the caller made by address, or data that it sent in a frame, as if it had been an
     * operation.
     */
    default void countDirect(long bytes) {}

    /** The caller has raised a counter of the peer's by address. Wakes the peer if it sleeps. */
    default void wake() {}

    /** Null unless the peer's frames lie in mapped memory, and it has sent one. */
    default @Nullable Inbox inbox() {
        return null;
    }
}

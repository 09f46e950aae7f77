package dev.reprise.api;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * What a receive or a probe found.
 *
 * @param source the sender's rank in the communicator
 * @param tag the tag that it gave
 * @param bytes the length of the message
 */
public record Status(int source, int tag, long bytes) {
    /**
     * {@return the length of the message in elements}
     *
     * @param type their type
     * @throws IllegalArgumentException if that is not a whole number
     */
    public long count(Datatype type) {
        checkArgument(bytes % type.byteSize() == 0, "%s bytes are not a whole number of %s elements", bytes, type);
        return bytes / type.byteSize();
    }
}

package dev.reprise.api;

import static java.util.Objects.requireNonNull;

/**
 * One send or one receive of an exchange.
 *
 * @param peer the rank at the other end, which may be this one; with {@link Communicator#NO_RANK} nothing moves
 * @param data what is sent, or where it is received
 */
public record Edge(int peer, View data) {
    /** Makes an edge. Its peer is checked when the exchange is given to a communicator. */
    public Edge {
        requireNonNull(data, "data");
    }
}

package dev.reprise.internal.transport;

/**
 * A transport that can tell when a peer has stopped or is lost, and whose frames never wait behind more than one
 * fragment of data. Its links carry the control messages.
 */
public interface ControlTransport extends Transport {
    /** Whether messages can be sent to another rank. Both ends answer alike. */
    boolean reaches(int peer);

    /**
     * Shows a sign of life to every peer that has exchanged a message with this rank. Called some times a second by the
     * heartbeat thread <em>without</em> the lock, which a slow operation of the user's may be holding.
     */
    void beat();

    /** A number that changes with each sign of life from the peer. */
    long pulse(int peer);

    /** Looks for lost peers in ways too slow for {@link #poll}. Called some times a second. */
    default void checkPeers() {}

    /**
     * Whether the process of a severed peer has exited. A lost connection is no proof, since the peer or the network
     * may have closed it. The first call may begin a check.
     */
    Liveness livenessOf(int peer);
}

package dev.reprise.internal.transport;

/**
 * Where transports deliver, from inside {@link Transport#poll} or {@link ControlTransport#checkPeers}. No method calls
 * back.
 */
public interface MessageHandler {
    /** A message from {@link ControlTransport#send}. */
    void onControl(int peer, byte[] message);

    /** A message from {@link Endpoint#trySend}. */
    void onActiveMessage(int peer, byte[] message);

    /**
     * The way to a peer has ended, and all that it sent has been delivered. That is normal after its goodbye.
     *
     * @param established false if the peer was never reached, so that it may have left in good order long ago
     * @param why for the user, to follow "rank 3 failed: "
     */
    void onLost(int peer, boolean established, String why);
}

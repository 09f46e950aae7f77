package dev.reprise.internal.transport;

/**
 * Where transports deliver, from inside {@link Transport#poll} or {@link ControlTransport#checkPeers}. A handler may
 * send and begin transfers, but neither polls nor severs.
 */
public interface MessageHandler {
    /** A frame from the peer's {@link Link}, whose memory is the transport's again when this returns. */
    void onMessage(int peer, long address, int length);

    /**
     * The way to a peer has ended, and all that it sent has been delivered. That is normal after its goodbye.
     *
     * @param established false if the peer was never reached, so that it may have left in good order long ago
     * @param why for the user, to follow "rank 3 failed: "
     */
    void onLost(int peer, boolean established, String why);
}

package dev.reprise.internal.transport.tcp;

import dev.reprise.internal.transport.RemoteMemory;

/** A peer's {@link TcpRegion}. It is only a number, which the peer checks at each access. */
record RemoteRegion(long id) implements RemoteMemory {
    /** The target of a push that answers a get: its origin knows where the data goes. */
    static final RemoteRegion REQUESTER = new RemoteRegion(0);

    static long idOf(RemoteMemory memory) {
        return ((RemoteRegion) memory).id;
    }

    @Override
    public void close() {}
}

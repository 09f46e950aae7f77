package dev.reprise.internal.bootstrap;

import dev.reprise.spi.Rendezvous;
import java.util.List;

/** The job of a process that no launcher started. */
final class SingletonRendezvous implements Rendezvous {
    @Override
    public int rank() {
        return 0;
    }

    @Override
    public int size() {
        return 1;
    }

    @Override
    public List<byte[]> allgather(byte[] mine) {
        return List.of(mine);
    }
}

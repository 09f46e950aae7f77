package dev.reprise.internal.bootstrap;

import dev.reprise.api.RepriseException;
import dev.reprise.spi.Rendezvous;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/** Gives a process manager's rendezvous a local address, by first asking whether the job spans hosts. */
record AddressResolvingRendezvous(Rendezvous manager, boolean spansHosts) implements Rendezvous {
    /** The manager must be able to gather more than once. */
    static AddressResolvingRendezvous of(Rendezvous manager) {
        try {
            byte[] mine = Addresses.networkIdentity().getBytes(StandardCharsets.UTF_8);
            return new AddressResolvingRendezvous(
                    manager, !manager.allgather(mine).stream().allMatch(other -> Arrays.equals(other, mine)));
        } catch (RuntimeException e) {
            manager.close();
            throw e;
        }
    }

    @Override
    public int rank() {
        return manager.rank();
    }

    @Override
    public int size() {
        return manager.size();
    }

    @Override
    public List<byte[]> allgather(byte[] mine) {
        return manager.allgather(mine);
    }

    @Override
    public InetAddress localAddress() {
        if (!spansHosts) {
            return InetAddress.getLoopbackAddress();
        }
        return Addresses.outward()
                .orElseThrow(() -> new RepriseException(
                        "the job spans hosts, but rank " + rank() + " has no address other than loopback"));
    }

    @Override
    public void close() {
        manager.close();
    }
}

package dev.reprise.spi;

import java.net.InetAddress;
import java.util.List;

/** How the ranks of a job find each other. {@code Reprise.join} calls {@link #allgather} once, and then closes it. */
public interface Rendezvous extends AutoCloseable {
    /** {@return this rank's number, from 0} */
    int rank();

    /** {@return the number of ranks} */
    int size();

    /**
     * {@return every rank's bytes, by rank} Waits for all ranks. The bytes vouch for the ranks' keys, so outsiders
     * must not be able to alter them. If the job has one host, or encryption is off, they must not be able to read them
     * either.
     *
     * @param mine this rank's bytes: some hundreds, or some thousands with UCX
     */
    List<byte[]> allgather(byte[] mine);

    /**
     * {@return the address on which this rank listens, unless the {@code interface} setting names another} A job that
     * spans hosts must override the default, which is loopback.
     */
    default InetAddress localAddress() {
        return InetAddress.getLoopbackAddress();
    }

    /** Releases what the exchange needed. */
    @Override
    default void close() {}
}

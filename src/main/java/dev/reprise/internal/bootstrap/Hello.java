package dev.reprise.internal.bootstrap;

import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.time.Duration;

/**
 * A rank's first message to the {@link RendezvousServer}. Its bytes follow, and then it reads an {@link Outcome}.
 *
 * @param patience how much longer this rank will wait for the others
 * @param process names the sender in errors
 */
record Hello(int rank, int size, Duration patience, String process) {
    static final int MOST_BYTES = 1024;

    byte[] toBytes() {
        return new WireWriter()
                .putInt(rank)
                .putInt(size)
                .putLong(patience.toMillis())
                .putString(process)
                .toBytes();
    }

    static Hello from(byte[] bytes) {
        WireReader in = new WireReader(bytes);
        return new Hello(in.getInt(), in.getInt(), Duration.ofMillis(in.getLong()), in.getString());
    }
}

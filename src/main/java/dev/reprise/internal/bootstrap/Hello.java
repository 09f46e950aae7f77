package dev.reprise.internal.bootstrap;

import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.time.Duration;

/**
 * A rank's first message to the {@link RendezvousServer}. Its bytes follow, and then it reads an {@link Outcome}.
 *
 * @param patience how much longer this rank will wait for the others
 * @param process names the sender in errors
 * @param state describes the checkpoint of an elastic rank, and is empty for any other
 */
record Hello(int rank, int size, Duration patience, String process, String state) {
    static final int MOST_BYTES = 1024;

    /** In place of a rank, for a process that wants to join a running job. The handshake takes no negative one. */
    static final int NEWCOMER = Integer.MAX_VALUE - 1;

    /** In place of a rank, for the member of an elastic job that lets newcomers in. */
    static final int LEADER = Integer.MAX_VALUE - 2;

    boolean isElastic() {
        return !state.isEmpty();
    }

    byte[] toBytes() {
        return new WireWriter()
                .putInt(rank)
                .putInt(size)
                .putLong(patience.toMillis())
                .putString(process)
                .putString(state)
                .toBytes();
    }

    static Hello from(byte[] bytes) {
        WireReader in = new WireReader(bytes);
        // Another release's may be shorter. It must get as far as the check of versions, which names the mistake.
        return new Hello(
                in.getInt(),
                in.getInt(),
                Duration.ofMillis(in.getLong()),
                in.getString(),
                in.remaining() > 0 ? in.getString() : "");
    }
}

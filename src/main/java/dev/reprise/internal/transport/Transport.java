package dev.reprise.internal.transport;

import dev.reprise.internal.memory.Span;
import dev.reprise.internal.net.Encryption;
import dev.reprise.internal.progress.EventSource;
import java.util.List;
import java.util.Optional;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One way to reach peers' memory. It is opened with a {@link TransportContext}, publishes its {@link #address}, and is
 * then {@linkplain #connect connected}. After that no call may block.
 */
public interface Transport {
    String name();

    /** What the peers need in order to reach this rank. */
    byte[] address();

    /**
     * Takes the rank's encryption, before {@link #connect}. A transport that leaves the host must use it, or be refused
     * at the join unless encryption is off.
     */
    default void protect(Encryption encryption) {}

    /**
     * Takes every rank's address (empty if the rank lacks this transport) and the job's secret. Called once, while
     * joining, and may wait.
     */
    void connect(List<byte[]> addresses, byte[] secret);

    /** The way to another rank, or null if this transport has none. Cheap, dials nobody, and both ends answer alike. */
    @Nullable
    Endpoint query(int peer);

    /** The link to a peer that this transport reaches. */
    Link link(int peer);

    /** Makes memory a source, a destination and, for those who are given its key, a target. */
    Registration register(Span memory);

    /**
     * Moves a bounded amount, and delivers messages to the {@link TransportContext}'s handler. Returns 0 if nothing
     * moved.
     */
    int poll();

    /** How it wakes this rank, if it can. Otherwise a sleeper finds its events at a tick. */
    default Optional<EventSource> events() {
        return Optional.empty();
    }

    /**
     * Gives up on a peer that failed or left: what is pending to it completes, and later operations are accepted and
     * complete at once, and need have no effect. May be called twice.
     *
     * @return whether the peer is now unable to write this rank's memory, even if its process lives
     */
    boolean sever(int peer);

    /** Whether all that was accepted has left this process, so that {@link #close} loses nothing. */
    boolean isFlushed();

    /** Gives {@code NAME.bytes}, {@code NAME.messages} (for data sent or read, not control) and any other counts. */
    void report(ObjLongConsumer<String> counters);

    /**
     * Frees everything. It may wait until the deadline, a {@link System#nanoTime}, for peers to read what was sent, but
     * a peer's progress thread is enough to end that wait.
     */
    void close(long deadlineNanos);
}

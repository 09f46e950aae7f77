package dev.reprise.internal.exposure;

import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Tags;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.RemoteMemory;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A partner of a window: which of its memory this rank has opened, and which operations are in flight to it. */
public final class PeerState {
    private final CallContext channel;
    private final int rank;
    private final Endpoint endpoint;
    private final List<RemoteMemory> remotes = new ArrayList<>();
    private final List<Completion> completions = new ArrayList<>();
    private @Nullable Completion lastFlush;
    private boolean toldQuiet;
    private boolean toldReleased;

    PeerState(CallContext channel, int rank, Endpoint endpoint) {
        this.channel = channel;
        this.rank = rank;
        this.endpoint = endpoint;
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    /** Opens the partner's memory until the window has retired. */
    public RemoteMemory open(byte[] key) {
        RemoteMemory remote = endpoint.open(key);
        remotes.add(remote);
        return remote;
    }

    /** Closes the partner's memory before the window retires. This rank's operations on it must be complete. */
    public void close(RemoteMemory remote) {
        remotes.remove(remote);
        remote.close();
    }

    /** Registers a completion, so that the teardown withdraws it and waits for it. */
    public Completion track(Completion completion) {
        completions.add(completion);
        return completion;
    }

    /**
     * If the partner has ended, tells it that this rank will no longer write its buffers. The caller must know that the
     * partner had completed every replay that this rank has yet to finish.
     */
    public void confirmQuiet() {
        if (!toldQuiet && !endpoint.maps() && channel.hasEnded(rank)) {
            toldQuiet = true;
            channel.send(rank, channel.message(Tags.QUIET));
        }
    }

    void withdraw() {

        completions.forEach(Completion::withdraw);
    }

    /** Whether no operation of this rank's still reads or writes this rank's memory. */
    boolean isLocallyDone() {
        for (Completion completion : completions) {
            if (!completion.isLocallyDone()) {
                return false;
            }
        }
        return true;
    }

    /**
     * Once everything sent to the partner has landed, tells it that it may reuse its memory. Returns whether it has
     * been told.
     */
    boolean tryRelease() {

        if (lastFlush == null && isLocallyDone()) {
            Completion flush = Completion.remote();
            lastFlush = completions.isEmpty() || endpoint.tryFlush(flush) ? flush : null;
        }
        if (!toldReleased && lastFlush != null && lastFlush.isDone()) {
            toldReleased = true;
            channel.send(rank, channel.message(Tags.RELEASED));
        }
        return toldReleased;
    }

    /** Whether the partner can no longer touch this rank's memory. A silent one could still wake in mid-copy. */
    boolean hasLetGo() {
        return channel.hasReceived(rank, Tags.RELEASED) || channel.hasLostAccess(rank);
    }

    /** Whether the partner will push nothing more into this rank's buffers, or has been cut off. */
    boolean hasStoppedPushing() {
        return channel.hasReceived(rank, Tags.QUIET) || hasStopped();
    }

    /** Whether the partner will never touch this rank's memory again, or has been cut off. */
    boolean hasStopped() {
        return channel.absenceOf(rank) != null || hasLetGo();
    }

    int rank() {
        return rank;
    }

    void closeRemotes() {
        remotes.forEach(RemoteMemory::close);
    }
}

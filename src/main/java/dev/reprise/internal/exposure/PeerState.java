package dev.reprise.internal.exposure;

import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Tags;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.RemoteMemory;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One member that a window exchanges data with: what is open there, and what is in flight to it. */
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

    /** Closes it sooner. This rank's operations on it are complete. */
    public void close(RemoteMemory remote) {
        remotes.remove(remote);
        remote.close();
    }

    /** Has a completion withdrawn, and waited for, when the window retires. */
    public Completion track(Completion completion) {
        completions.add(completion);
        return completion;
    }

    /**
     * If the partner has ended, tells it that this rank will write its buffers no more. The caller knows that what it
     * still has to do, the partner had completed.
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
     * Tells the partner, once all that was sent to it has landed, that its memory is its own. Returns whether it has.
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

    /** A partner that fell silent has not let go: it may wake in the middle of a copy. */
    boolean hasLetGo() {
        return channel.hasReceived(rank, Tags.RELEASED) || channel.hasLostAccess(rank);
    }

    /** Whether it will push no more into this rank's buffers, or has been cut off. */
    boolean hasStoppedPushing() {
        return channel.hasReceived(rank, Tags.QUIET) || hasStopped();
    }

    /** Whether it will touch none of this rank's memory again, or has been cut off. */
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

package dev.reprise.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.PeerFailedException;
import dev.reprise.internal.comm.Idup;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Stall;
import dev.reprise.internal.exposure.DynamicWindow;
import dev.reprise.internal.exposure.Teardown;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.profile.Probe;
import dev.reprise.internal.progress.Task;
import dev.reprise.internal.wire.Failure;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A plan as the progress engine sees it. All of it runs under the lock.
 *
 * <pre>
 * setting up ─► idle ◄──► replaying
 *      └─────────┴───────────┴─► ended ─► retired
 * </pre>
 *
 * Closing, cancelling and failing are all the same end: the channel gets a limit, the number of replays that this rank
 * has completed. Up to the lowest limit, replays still finish on every rank; the first one beyond it fails with the
 * cause.
 */
final class Lifecycle extends Task implements CallContext.Owner {
    /** With larger blocks a poll takes so long that the transports should have a turn in each. */
    private static final long SLOW_POLL_BYTES = 256 << 10;

    private final Services services;
    private final CallContext channel;
    private final CollectiveArgs call;
    private final Setup setup;
    private final Observer observer;
    private final boolean confined;

    private @Nullable Compiled compiled;
    private @Nullable Replay replay;
    private boolean needsTransports = true;
    private long started;
    private long completed;
    private boolean replaying;

    private @Nullable Failure failure;
    private @Nullable Teardown teardown;
    private boolean endedInReplay;

    /** Setup met a peer whose memory has gone. Its notice or its failure follows, and that is the first cause. */
    private boolean stranded;

    private @Nullable Probe probe;

    /** Who turns the plan's progress into the results of requests. */
    interface Observer {
        /** Setup has finished, the plan has ended, or its retirement has advanced. */
        void onChange();

        /** A replay has finished. */
        default void onReplayed() {}

        /** The communicator is closing, and has ended the plan. */
        default void onScopeClosed() {}

        /** Whether the program starts the replays. Otherwise there is only one. */
        default boolean isStartedByProgram() {
            return false;
        }
    }

    Lifecycle(Services services, CallContext channel, CollectiveArgs call, Idup idup, Observer observer) {
        this.services = services;
        this.channel = channel;
        this.call = call;
        this.observer = observer;
        probe = services.profiler().isOn()
                ? services.profiler().probe(call.collective().toString())
                : null;
        setup = new Setup(services, channel, call, idup, probe);
        confined = call.isConfined();
    }

    /** Takes over the channel, and goes as far as the messages that are there allow. */
    void launch() {
        channel.setOwner(this);
        onEvent();
    }

    /** Only on a plan that has not ended and is not replaying. */
    void start(boolean pollNow) {
        started++;
        replaying = true;
        if (replay != null) {
            beginReplay(replay);
            if (pollNow) {
                poll();
            } else {
                services.progress().wakeSleepers(); // The progress thread leaves the work to a caller that waits.
            }
        }
    }

    @Override
    protected boolean isActive() {
        return replaying ? replay != null : teardown != null && !teardown.isDrained();
    }

    @Override
    @Boundary
    protected int poll() {
        Replay current = replay;
        if (!replaying || current == null) {
            advanceRetirement();
            return 0;
        }
        if (confined && !call.isAccessible()) {
            return 0;
        }
        int work;
        try {
            work = current.poll();
        } catch (RuntimeException | Error e) {
            // The user's operation threw, or the arena of a buffer was closed.
            end(Failure.error(channel.group().ownWorldRank(), e));
            return 1;
        }
        if (current.isDone()) {
            replaying = false;
            completed++;
            if (probe != null) {
                probe.endReplay("replay");
            }
            observer.onReplayed();
            if (completed >= channel.limit()) {
                end(channel.cause());
            }
        }
        return work;
    }

    @Override
    public void onEvent() {
        if (failure != null) {
            advanceRetirement();
            return;
        }
        if (compiled == null && !stranded && !channel.isAborted()) {
            advanceSetup();
        }
        if (replaying && replay != null && channel.limit() < started) {
            // What it needs may have arrived just before the bad news.
            poll();
        }
        if (channel.limit() <= completedOrAborted()) {
            end(channel.cause());
        } else if (channel.limit() != Long.MAX_VALUE && compiled != null) {
            for (int peer : compiled.window().partnerRanks()) {
                compiled.window().partner(peer).confirmQuiet();
            }
        }
    }

    /** Ends the plan here and, through the channel, everywhere. Only the first call counts. */
    void end(Failure cause) {
        if (failure != null) {
            return;
        }
        channel.limitTo(completedOrAborted(), cause);
        failure = channel.cause();
        endedInReplay = replaying && replay != null;
        profileEnd(failure);
        replaying = false;
        if (replay != null) {
            replay.revoke();
        }
        DynamicWindow window = setup.createdWindow();
        if (window == null) {
            channel.announceEnd();
            channel.close();
        } else {
            teardown = window.retire();
            services.progress().activate(this);
        }
        call.release();
        services.progress().wakeSleepers();
        advanceRetirement();
    }

    /** Whether the last start has been replayed to its end. */
    boolean hasCompleted() {
        return completed == started;
    }

    boolean wasEverStarted() {
        return started > 0;
    }

    /**
     * Whether the last start has come to an end, good or bad. After a bad one, this rank's puts must have stopped
     * reading the buffers, and its peers' must have stopped writing them, since the user may now refill them.
     */
    @Override
    public boolean isQuiet() {
        if (completed == started) {
            return true;
        }
        return failure != null
                && (teardown == null
                        || (teardown.isLocallyDone() && (!endedInReplay || teardown.pushers().length == 0)));
    }

    @Override
    public boolean isDrained() {
        return teardown == null || teardown.isDrained();
    }

    @Override
    public void onScopeClosed(Failure cause) {
        end(cause);
        observer.onScopeClosed();
    }

    @Override
    public void dispose() {
        requireNonNull(teardown).dispose();
        observer.onChange();
    }

    boolean needsTransports() {
        return needsTransports;
    }

    @Nullable
    Compiled compiled() {
        return compiled;
    }

    /** Why the plan has ended, if it has. */
    @Nullable
    Failure failure() {
        return failure;
    }

    CallContext channel() {
        return channel;
    }

    Stall stall() {
        if (teardown != null) {
            return Stall.draining(channel, started, teardown.pushers());
        }
        if (replay == null || replay.isDone()) {
            return Stall.forMessage(channel, "its setup (" + setup.stageName() + ")");
        }
        String where = "replay " + started + ", " + replay.position();
        return new Stall(channel, started, where, replay.awaited(), replay.awaitsOnlySignals());
    }

    @Override
    public String status(long asked) {
        String plan = call.collective().toString();
        if (failure != null) {
            return "has ended " + plan + " (" + failure.message() + ")";
        }
        if (replay == null) {
            return "is in the setup of " + plan + " (" + setup.stageName() + ")" + waitingFor(channel.awaited());
        }
        if (asked > started && !replaying) {
            return "has not started replay " + (started + 1) + " of " + plan;
        }
        if (!replaying || replay.isDone()) {
            return "has finished " + (completed == 0 ? "the setup" : "replay " + completed) + " of " + plan;
        }
        return "is in replay " + started + " of " + plan + ", " + replay.position() + waitingFor(replay.awaited());
    }

    @Override
    public boolean lacksCall(long asked) {
        return failure == null && !replaying && asked > started && observer.isStartedByProgram();
    }

    private String waitingFor(int[] members) {
        List<Integer> ranks =
                Arrays.stream(members).mapToObj(channel.group()::worldRank).toList();
        return ranks.isEmpty() ? "" : ", waiting for ranks " + ranks;
    }

    private void beginReplay(Replay ready) {
        if (services.profiler().isOn()) {
            probe = probe == null ? services.profiler().probe(call.collective().toString()) : probe;
            probe.beginReplay(started);
            probe.addBytes(call.collective());
        }
        ready.begin();
        services.progress().activate(this);
    }

    /** Closing an idle plan is no failure. */
    private void profileEnd(Failure cause) {
        if (probe != null && endedInReplay) {
            probe.endReplay("failed replay");
        }
        if (replaying || compiled == null) {
            services.profiler().onFailure(call.collective().toString(), cause.message());
        }
    }

    private long completedOrAborted() {
        return compiled == null ? CallContext.ABORTED : completed;
    }

    private void advanceSetup() {
        try {
            compiled = setup.poll();
        } catch (PeerFailedException consequence) {
            stranded = true;
        } catch (RuntimeException | Error e) {
            end(Failure.inSetup(channel.group().ownWorldRank(), e));
        }
        if (compiled != null) {
            replay = compiled.replay();
            needsTransports = !compiled.window().mapsAllPartners() || call.blockBytes() > SLOW_POLL_BYTES;
            if (replaying) {
                beginReplay(replay);
            }
            observer.onChange();
        }
    }

    private void advanceRetirement() {
        if (teardown != null) {
            teardown.advance();
        }
        observer.onChange();
    }
}

package dev.reprise.internal.rma;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.Request;
import dev.reprise.api.Window;
import dev.reprise.internal.comm.RequestImpl;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Context;
import dev.reprise.internal.control.Deadlocks;
import dev.reprise.internal.control.Stall;
import dev.reprise.internal.exposure.DynamicWindow;
import dev.reprise.internal.exposure.Teardown;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.progress.Task;
import dev.reprise.internal.wire.Failure;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A window as the progress engine sees it. All of it runs under the lock.
 *
 * <pre>
 * creating ─► open ─► departing ─► ended ─► retired
 *     └─────────┴─────────┴─ cancel, failure ─┘
 * </pre>
 *
 * A member that {@linkplain CloseProtocol departs} in good order ends the window for itself alone. Any other end aborts
 * the channel, and so ends it everywhere: that is why nobody waits for a lock whose holder is dead.
 */
public final class WindowLifecycle extends Task implements CallContext.Owner, RequestImpl.Work {

    private static final String CREATION = "window creation";
    private static final String CLOSE = "window close";

    private final Services services;

    private final CallContext channel;
    private final WindowSetup setup;
    private final EpochRules rules;
    private final Waits waits;
    private final RequestImpl<Window> creation;
    private final RequestImpl<Void> quiet;
    private @Nullable WindowState members;
    private boolean closed;

    /** What the peers are told of this rank's departure, once that has begun. */
    private @Nullable Failure departure;

    private boolean leaving;
    private @Nullable RequestImpl<Void> closing;
    private Deadlocks.@Nullable Watch watch;
    private boolean ended;
    private @Nullable Failure failure;
    private boolean failureReported;

    /** Thrown inside a transport's poll, where the window cannot end. Its own next poll ends it. */
    private @Nullable Throwable requestError;

    private @Nullable Teardown teardown;
    private boolean buffersFreed;

    private WindowLifecycle(Services services, CallContext channel) {
        this.services = services;

        this.channel = channel;
        setup = new WindowSetup(services, channel);
        rules = new EpochRules(channel.group());
        waits = new Waits(services, this, channel.group().ownWorldRank());
        creation = new RequestImpl<>(services.waiter(), this);
        quiet = new RequestImpl<>(services.waiter(), this);
    }

    public static Request<Window> icreate(Services services, Context context) {
        return services.progress().lockedGet(() -> {
            WindowLifecycle life = new WindowLifecycle(services, context.open());
            services.profiler().count(CREATION);
            life.channel.setOwner(life);
            life.onEvent();
            return life.creation;
        });
    }

    boolean isUsable() {
        return !closed && failure == null;
    }

    /** Throws unless the window can be used. */
    void checkUsable() {
        checkState(!closed, "the window is closed");
        if (failure != null) {
            failureReported = true;
            throw failure.toException(label());
        }
    }

    /** Begins a call that may wait. After a failure its request fails, but not before the buffers are free. */
    @Boundary
    <T> Request<T> request(Supplier<Wait<T>> call) {
        checkState(!closed, "the window is closed");
        Request<T> request = failure == null ? waits.add(call.get()) : waits.addDoomed();
        if (!waits.isEmpty()) {
            poll();
        }
        wake();
        return request;
    }

    /** Has the window polled if it needs that. */
    void wake() {
        if (isActive()) {
            services.progress().activate(this);
        }
    }

    /** Ends the window here and, through the channel, everywhere. Only the first end counts. */
    void fail(Failure cause) {
        if (!ended) {
            channel.limitTo(CallContext.ABORTED, cause);
            failure = channel.cause();
            if (services.profiler().isOn()) {
                services.profiler().onFailure(label(), failure.message());
            }
            end();
        }
    }

    /** The first access to a region maps it, and so may find its owner dead before the control plane does. */
    void fail(Throwable thrown) {
        fail(
                thrown instanceof PeerFailedException lost
                        ? new Failure(Failure.Kind.PEER_FAILED, lost.rank(), String.valueOf(lost.getMessage()), null)
                        : Failure.error(channel.group().ownWorldRank(), thrown));
    }

    Request<Void> close() {
        if (closed) {
            return closing == null || closing.isReached() ? quiet : closing;
        }
        closed = true;
        if (isBusy()) {
            return withdraw("closed the window " + business());
        }
        RequestImpl<Void> request = new RequestImpl<>(services.waiter(), this);
        closing = request;
        services.profiler().count(CLOSE);
        departure = services.control().causeOfClosing("closed the window");
        onEvent();
        return request;
    }

    /**
     * As {@link #close}, for a caller that waits at once. An exception may be taking it out of a {@code try} block,
     * past a call that its peers wait for, so it watches for that deadlock.
     */
    Request<Void> closeAndWatch() {
        Request<Void> request = close();
        if (closing != null
                && !leaving
                && !ended
                && services.progress().callers().areOneThread()) {
            watch = services.control().deadlocks().watch(channel);
            wake();
        }
        return request;
    }

    @Override
    public void onScopeClosed(Failure cause) {
        closed = true;
        boolean programThrew = cause.kind() == Failure.Kind.PEER_FAILED
                && cause.rank() == channel.group().ownWorldRank();
        if (members == null || isBusy() || programThrew) {
            fail(cause);
        } else {
            if (closing != null && !ended) {
                closing.fail(cause);
            }
            departure = cause;
            leaving = true;
            onEvent();
        }
    }

    @Override
    public Request<Void> withdraw(String deed) {
        failureReported |= closing == null;
        fail(services.control().causeOfClosing(deed));
        return quiet;
    }

    @Override
    public void onEvent() {
        if (members == null && !ended && !channel.isAborted()) {
            advanceSetup();
        }
        if (channel.isAborted()) {
            fail(channel.cause());
        }
        if (members != null && !ended) {
            members.takeNotices();
            Failure stranded = members.closeProtocol.whyStranded();
            if (stranded != null) {
                fail(stranded);
            }
        }
        poll();
        wake();
    }

    @Override
    @Boundary
    public void onRequest(long frame) {
        if (!ended && requestError == null) {
            try {
                requireNonNull(setup.membership()).onRequest(frame);
            } catch (RuntimeException | Error e) {
                requestError = e;
            }
            wake();
        }
    }

    @Override
    protected boolean isActive() {
        if (ended) {
            return !isDrained();
        }
        return requestError != null || (members != null && !(members.isIdle() && waits.isEmpty() && watch == null));
    }

    @Override
    @CanIgnoreReturnValue
    protected int poll() {
        if (ended) {
            advanceRetirement();
            return 0;
        }
        if (requestError != null) {
            fail(requestError);
            return 1;
        }
        try {
            return members == null ? 0 : advance(members);
        } catch (RuntimeException | Error e) {
            // The arena of a buffer was closed.
            fail(e);
            return 1;
        }
    }

    @Override
    public boolean isQuiet() {
        return buffersFreed && (failure == null || teardown == null || teardown.holdouts().length == 0);
    }

    @Override
    public boolean isDrained() {
        return ended && (teardown == null || teardown.isDrained());
    }

    /** A departure that is still waiting ends without a word: nothing can be sent any more. */
    @Override
    public void dispose() {
        if (teardown != null) {
            teardown.dispose();
        } else if (!ended) {
            ended = true;
            failure = requireNonNull(departure);
            requireNonNull(setup.window()).dispose();
        }
        settle();
    }

    @Override
    public String label() {
        return "window " + channel.number();
    }

    @Override
    public String activity() {
        return members == null ? CREATION : CLOSE;
    }

    /** While the window is open, this gives only what a request adds to its own place. */
    @Override
    public Stall stall() {
        if (teardown != null) {
            return Stall.draining(channel, 0, teardown.holdouts());
        }
        if (members == null) {
            return Stall.forMessage(channel, "its creation (" + setup.stageName() + ")");
        }
        if (departure == null) {
            return new Stall(channel, 0, lockNote(), new int[0], false);
        }
        int[] busy = members.busyTargets();
        return new Stall(
                channel, 0, "close", busy.length > 0 ? busy : members.closeProtocol.remaining(), busy.length == 0);
    }

    @Override
    public String status(long replay) {
        if (failure != null) {
            return "has ended " + label() + " (" + failure.message() + ")";
        }
        if (members == null) {
            return "is in the creation of " + label() + " (" + setup.stageName() + ")";
        }
        return departure == null
                ? "is " + rules.describe() + " of " + label() + pendingNote() + lockNote()
                : "has closed " + label() + lockNote();
    }

    @Override
    public boolean lacksCall(long replay) {
        return members != null && !ended && departure == null && members.isIdle() && !waits.hasExchange();
    }

    private boolean isBusy() {
        return rules.isAnyOpen() || !waits.isEmpty();
    }

    private String business() {
        return "while it was " + rules.describe() + pendingNote();
    }

    private String pendingNote() {
        return waits.isEmpty() || ended ? "" : ", with " + waits.oldest() + " pending";
    }

    private String lockNote() {
        OptionalInt holder =
                ended ? OptionalInt.empty() : requireNonNull(members).syncBlock.lastHolder();
        return holder.isEmpty()
                ? ""
                : " (the lock on rank %d was last taken by rank %d)"
                        .formatted(
                                channel.group().ownWorldRank(), channel.group().worldRank(holder.getAsInt()));
    }

    private void advanceSetup() {
        try {
            if (setup.poll()) {
                members = requireNonNull(setup.membership());
                creation.complete(new UserWindow(services, this, members, rules));
            }
        } catch (RuntimeException | Error e) {
            fail(Failure.inSetup(channel.group().ownWorldRank(), e));
        }
    }

    @Boundary
    private int advance(WindowState open) {
        int work = open.poll() + waits.poll();
        Failure obstacle = channel.isAborted() ? channel.cause() : waits.obstacle();
        if (obstacle != null) {
            fail(obstacle);
        } else if (departure != null && open.tryDepart(leaving, departure)) {
            channel.limitTo(CloseProtocol.DEPARTED, departure);
            end();
        } else if (channel.isAborted()) {
            fail(channel.cause());
        } else if (watch != null) {
            breakDeadlock(watch.poll(open.closeProtocol::remaining));
        }
        return work;
    }

    private void breakDeadlock(@Nullable String awaited) {
        if (awaited != null && services.progress().callers().areOneThread()) {
            int self = channel.group().ownWorldRank();
            String deadlock = "deadlock: rank " + self + " closes the window and waits for " + awaited;
            fail(new Failure(Failure.Kind.MISMATCH, self, deadlock, null));
        }
    }

    private void end() {
        ended = true;
        DynamicWindow window = setup.window();
        if (window == null) {
            channel.announceEnd();
            channel.close();
        } else {
            teardown =
                    members != null && members.closeProtocol.isAgreed() ? window.retireByAgreement() : window.retire();
        }
        advanceRetirement();
        wake();
    }

    private void advanceRetirement() {
        if (teardown != null) {
            teardown.advance();
        }
        settle();
    }

    /** Waits, without the lock, until a window that has failed is left alone by this rank and its peers. */
    void awaitQuiet() {
        if (services.progress().lockedGet(() -> ended)) {
            services.waiter().awaitUninterruptibly(quiet);
        }
    }

    /** No request fails while a transport or a peer may touch the user's memory, which a catch block may refill. */
    private void settle() {
        if (!buffersFreed && (teardown == null || teardown.isLocallyDone())) {
            buffersFreed = true;
            Optional.ofNullable(setup.membership()).ifPresent(WindowState::abandon);
        }
        if (failure != null && isQuiet()) {
            failureReported |= !waits.isEmpty();
            creation.fail(failure);
            waits.failAll(failure);
        }
        if (isQuiet()) {
            quiet.complete(null);
            if (closing != null && failure != null && !failureReported) {
                closing.fail(failure);
            } else if (closing != null) {
                closing.complete(null);
            }
        }
    }
}

package dev.reprise.internal.coll;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.Collective;
import dev.reprise.api.MismatchException;
import dev.reprise.internal.comm.Idup;
import dev.reprise.internal.comm.PairCheck;
import dev.reprise.internal.comm.ReusableCall;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Context;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.control.Stall;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.msg.Envelope;
import dev.reprise.internal.plan.BufferLayout;
import dev.reprise.internal.profile.Probe;
import dev.reprise.internal.wire.Failure;
import org.jspecify.annotations.Nullable;

/**
 * One call of a collective that runs over messages.
 *
 * <pre>
 *   queued ─► running ─► over
 *     └──────────┴─► stopping ─► over
 * </pre>
 *
 * It needs no context while all goes well. When it halts or stalls, or a peer names it, it opens one and joins the
 * agreement that a plan begins with. That finds any difference between the ranks' calls, and tells them all.
 */
final class OneShot extends ReusableCall<@Nullable Void> implements CallContext.Owner {
    private final OneShots owner;
    private final Context context;
    private final CallBuffers buffers;
    private final ScheduleRunner runner;

    private final CompiledCall compiled;
    private @Nullable Collective call;

    private long number;
    private boolean running;
    private boolean confined;

    /** Whether a poll may find something to do. Thousands of calls may be waiting, and must cost a poll nothing. */
    private boolean due;

    private boolean ticked;
    private @Nullable CallContext channel;
    private @Nullable Idup idup;
    private @Nullable Failure failure;
    private @Nullable Probe probe;

    OneShot(OneShots owner, Services services, Context context, CompiledCall compiled) {
        super(services);
        this.owner = owner;
        this.context = context;
        this.compiled = compiled;
        buffers = compiled.newBuffers(services.pool());
        runner = new ScheduleRunner(services, context, compiled, buffers, this::wake);
    }

    void prepare(Collective collective, long callNumber) {
        call = collective;
        number = callNumber;
        ticked = false;
        failure = null;
        confined = buffers.set(collective);
    }

    long number() {
        return number;
    }

    void pin() {
        buffers.pin();
    }

    /** Its turn has come. It then needs a {@link #wake}, or a first {@link #advance}. */
    void launch() {
        running = true;
        probe = owner.beginProbe(compiled, number);
        if (probe != null) {
            probe.addBytes(requireNonNull(call));
        }
        runner.begin(number, confined);
    }

    void wake() {
        due = true;
        services.progress().activate(this);
    }

    void onEnvelope(Envelope message) {
        runner.onEnvelope(message);
    }

    @Override
    protected boolean isActive() {
        return running && due;
    }

    @Override
    protected int poll() {
        return advance(0);
    }

    /** Takes the spins of {@link ScheduleRunner#poll}. */
    @CanIgnoreReturnValue
    @Boundary
    int advance(int spins) {
        due = false;
        int work = runner.isAccessible() ? runner.poll(spins) : 0;
        if (runner.isDone()) {
            context.confirm(number);
            end();
            return 1;
        }
        if (runner.isHalted()) {
            onHalted();
        } else if (!runner.isBlocked()) {
            wake();
        }
        return work;
    }

    private void onHalted() {
        Failure own = runner.failure();
        if (own != null) {
            stop(own);
        }
        check();
        if (failure != null && running && runner.isQuiet()) {
            end();
        }
    }

    /** A call that has lasted from one tick to the next may be waiting for a rank that made a different one. */
    void onTick() {
        if (ticked) {
            check();
            stopIfStranded();
        }
        ticked = true;
    }

    /** A member that could never be reached has told nobody why, so no notice will come. */
    private void stopIfStranded() {
        int[] needed = !running ? new int[0] : runner.isHalted() ? compiled.schedule.partners() : runner.unheard();
        for (int member : needed) {
            context.greet(context.group().worldRank(member));
            Failure departure = context.departureOf(context.group().worldRank(member));
            if (departure != null) {
                stop(departure);
            }
        }
    }

    /** Joins the agreement, unless it has, or is over. */
    void check() {
        if (channel == null && failure == null && !isReached()) {
            CallContext opened = context.openLate(number);
            channel = opened;
            opened.setOptional(true);
            opened.setOwner(this);
            Group group = context.group();
            PairCheck counts = BufferLayout.of(requireNonNull(call), group.rank(), group.size())
                    .pairCheck();
            idup = new Idup(opened, compiled.signature, counts);
            onEvent();
        }
    }

    @Override
    public void onEvent() {
        CallContext opened = requireNonNull(channel);
        try {
            if (!opened.isAborted()) {
                requireNonNull(idup).poll();
            }
        } catch (MismatchException e) {
            stop(Failure.inSetup(context.group().ownWorldRank(), e));
        }
        if (opened.isAborted()) {
            stop(opened.cause());
        }
    }

    @Override
    protected void stop(Failure cause) {
        if (failure != null || isReached()) {
            return;
        }
        CallContext ending = channel != null ? channel : context.openLate(number);
        ending.limitTo(CallContext.ABORTED, cause);
        failure = ending.cause();
        ending.announceEnd(compiled.schedule.partners());
        ending.close();
        channel = null;
        services.profiler().onFailure(label(), failure.message());
        if (running) {
            runner.stop(failure);
        }
        if (runner.isQuiet()) {
            end();
        }
    }

    private void end() {
        if (channel != null) {
            channel.close();
            channel = null;
        }
        if (probe != null) {
            probe.endReplay(failure == null ? "run" : "failed run");
        }
        probe = null;
        running = false;
        idup = null;
        call = null;

        buffers.release();
        settle(null, failure);
        owner.onOver(this);
    }

    @Override
    public void onScopeClosed(Failure cause) {
        stop(cause);
    }

    @Override
    public String status(long replay) {
        return "has called " + label();
    }

    @Override
    public Stall stall() {
        int[] awaited = running ? runner.awaited() : new int[0];
        if (awaited.length == 0 && channel != null) {
            return Stall.forMessage(channel, "the agreement");
        }
        String where = running ? runner.position() : "the queue, behind earlier calls";
        return new Stall(context, number, 0, where, awaited, failure == null);
    }

    @Override
    public String label() {
        return compiled.label;
    }

    @Override
    public boolean isConfined() {
        return confined;
    }

    @Override
    public void checkThread() {
        if (confined) {
            buffers.checkThread(label());
        }
    }
}

package dev.reprise.internal.coll;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Suppliers;
import dev.reprise.api.Collective;
import dev.reprise.api.Request;
import dev.reprise.internal.comm.RejectedCall;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.control.Context;
import dev.reprise.internal.control.Participant;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.msg.Envelope;
import dev.reprise.internal.msg.Send;
import dev.reprise.internal.plan.CollectiveArgs;
import dev.reprise.internal.plan.PlanFactory;
import dev.reprise.internal.profile.Probe;
import dev.reprise.internal.progress.Progress;
import dev.reprise.internal.schedule.MessageSchedule;
import dev.reprise.internal.wire.Failure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One communicator's {@code run} and {@code irun}. Each call takes the next creation number, which addresses its
 * messages. Only so many run at a time, and none ends before every rank has made it, which bounds what a slow rank has
 * to keep.
 */
public final class OneShots implements Participant.Calls {
    private static final int MOST_RUNNING = 64;
    private static final int MOST_QUEUED = 1 << 20;

    private static final int MOST_PROBES = 256;

    private final PlanFactory plans;
    private final Services services;
    private final Progress progress;
    private final Context context;
    private final Supplier<RunCompiler> compiler;

    /** Used without the lock. */
    private final CallCache cache = new CallCache();

    /** By number, modulo its length. */
    private final @Nullable OneShot[] running = new OneShot[MOST_RUNNING];

    private final LinkedHashMap<Long, OneShot> queued = new LinkedHashMap<>();
    private final EarlyMessages early = new EarlyMessages();
    private final Map<String, Probe> probes = new HashMap<>();

    private int runningCount;

    public OneShots(PlanFactory plans, Context context) {
        this.plans = plans;
        this.services = plans.services();
        this.progress = services.progress();
        this.context = context;
        compiler = Suppliers.memoize(() -> new RunCompiler(
                plans.catalog(), context.group(), services.layout().topologyOf(context.group())));
    }

    @Boundary
    public void run(Collective collective) {
        CompiledCall compiled = lookUp(collective);
        if (compiled == null) {
            compileAndRun(collective).await();
            return;
        }
        OneShot call;
        boolean over;
        progress.lock();
        try {
            call = prepare(collective, compiled);
            submit(call, briefSpins(collective));
            over = call.isReached();
        } finally {
            progress.unlock();
        }
        if (!over) {
            call.await();
        }
        call.conclude();
    }

    public Request<Void> irun(Collective collective) {
        CompiledCall compiled = lookUp(collective);
        return compiled == null ? compileAndRun(collective) : start(collective, compiled);
    }

    @Boundary
    private @Nullable CompiledCall lookUp(Collective collective) {
        try {
            CompiledCall compiled = cache.find(collective);
            return compiled != null && compiled.accepts(collective) ? compiled : null;
        } catch (RuntimeException refusal) {
            throw RejectedCall.of(services, context, refusal);
        }
    }

    private Request<Void> compileAndRun(Collective collective) {
        CollectiveArgs args = plans.check(context, collective, true);
        MessageSchedule schedule = compiler.get().compile(args);
        if (schedule == null) {
            return plans.irun(context, args);
        }
        try {
            CompiledCall compiled = new CompiledCall(
                    args, schedule, context.group(), made -> new OneShot(this, services, context, made));
            cache.add(collective, compiled);
            return start(collective, compiled);
        } finally {
            args.release();
        }
    }

    @SuppressWarnings("NullAway") // A Request<Void> yields null.
    private Request<Void> start(Collective collective, CompiledCall compiled) {
        progress.lock();
        try {
            OneShot call = prepare(collective, compiled);
            call.pin();
            submit(call, ScheduleRunner.NO_SHORT_PATH);
            return call.toRequest();
        } finally {
            progress.unlock();
        }
    }

    private OneShot prepare(Collective collective, CompiledCall compiled) {
        long number = takeNumber();
        OneShot call = compiled.calls.take();
        call.prepare(collective, number);
        return call;
    }

    /** A blocking call may spin for its messages, unless other work is waiting for polls. */
    private int briefSpins(Collective collective) {
        return services.control().messenger().isIdle()
                        && progress.maySkipPolls(Math.min(collective.send().byteSize(), Send.EAGER_BYTES))
                ? progress.briefSpins()
                : ScheduleRunner.NO_SHORT_PATH;
    }

    private long takeNumber() {
        checkState(
                queued.size() < MOST_QUEUED,
                "%s calls are pending on this communicator, which is the limit",
                MOST_QUEUED);
        return context.takeNumber();
    }

    private void submit(OneShot call, int spins) {
        boolean launches = queued.isEmpty() && running[indexOf(call.number())] == null;
        if (launches) {
            launch(call);
        } else {
            queued.put(call.number(), call);
        }
        if (context.hasNewsFor(call.number())) {
            call.check();
        }
        if (launches && !call.isReached()) {
            call.advance(spins);
        }
    }

    private void launch(OneShot call) {
        running[indexOf(call.number())] = call;
        runningCount++;
        call.launch();
        early.deliver(call);
    }

    void onOver(OneShot call) {
        if (call.equals(running[indexOf(call.number())])) {
            running[indexOf(call.number())] = null;
            runningCount--;
        } else {
            queued.remove(call.number());
        }
        while (!queued.isEmpty()
                && !context.isClosed()
                && running[indexOf(queued.firstEntry().getKey())] == null) {
            OneShot next = queued.pollFirstEntry().getValue();
            launch(next);
            next.wake();
        }
    }

    /** Begins to time a call, if that is wanted. */
    @Nullable
    Probe beginProbe(CompiledCall compiled, long number) {
        Probe probe = services.profiler().isOn() ? probeFor(compiled.label) : null;
        if (probe != null) {
            probe.beginReplay(number + 1);
        }
        return probe;
    }

    /** Calls with one label share a track of the trace. */
    private Probe probeFor(String label) {
        Probe known = probes.get(label);
        if (known != null) {
            return known;
        }
        if (probes.size() == MOST_PROBES) {
            probes.clear();
        }
        return probes.computeIfAbsent(label, services.profiler()::probe);
    }

    @Override
    public void onEnvelope(Envelope message) {
        OneShot call = running[indexOf(message.tag)];
        if (call != null && call.number() == message.tag) {
            call.onEnvelope(message);
        } else {
            early.add(message);
        }
    }

    @Override
    public void onNamed(long number) {
        OneShot call = running[indexOf(number)];
        call = call != null && call.number() == number ? call : queued.get(number);
        if (call != null) {
            call.check();
        }
    }

    @Override
    public void onMemberChanged(int worldRank) {
        (context.failure() == null ? runningCalls() : allCalls()).forEach(OneShot::check);
    }

    @Override
    public void onTick() {
        runningCalls().forEach(OneShot::onTick);
        if (!early.isEmpty()) {
            early.refuseIf(
                    number -> context.isReached(number) ? !queued.containsKey(number) : context.isAborted(number),
                    Failure.cancelled(context.group().ownWorldRank(), "has ended the call"));
        }
    }

    @Override
    public void onScopeClosed(Failure cause) {
        allCalls().forEach(call -> call.onScopeClosed(cause));
        early.refuseIf(_ -> true, cause);
    }

    @Override
    public boolean isQuiet() {
        return runningCount == 0;
    }

    /** Not a stream, which an idle rank's ticks would interpret and then have compiled. */
    private List<OneShot> runningCalls() {
        if (runningCount == 0) {
            return List.of();
        }
        List<OneShot> found = new ArrayList<>();
        for (OneShot call : running) {
            if (call != null) {
                found.add(call);
            }
        }
        return found;
    }

    /** The queued come first, or ending the others would launch them. */
    private List<OneShot> allCalls() {
        return Stream.concat(queued.values().stream(), runningCalls().stream()).toList();
    }

    private static int indexOf(long number) {
        return (int) number & (MOST_RUNNING - 1);
    }
}

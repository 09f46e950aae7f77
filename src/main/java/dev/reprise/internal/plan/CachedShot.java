package dev.reprise.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Collective;
import dev.reprise.internal.comm.Idup;
import dev.reprise.internal.comm.Rider;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.comm.Signature;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Failure;
import dev.reprise.internal.control.Stall;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.Block;
import dev.reprise.internal.memory.NativeAccess;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A run of moderate size, copied through the buffers of a cached plan. Each rank votes, in the opening agreement, for
 * the plan that it has. Only if all name the same is it a hit; otherwise this call's channel goes on to set up a new
 * one.
 */
final class CachedShot extends VotingShot implements Lifecycle.Observer {
    /** Above this, two extra copies cost more than a setup. */
    private static final long MOST_BYTES = 256 << 10;

    private static final long[] NO_PLAN = {};

    private final PlanCache cache;

    private final long inputBytes;
    private final long outputBytes;
    private final long outputOffset;

    private @Nullable Block buffers;
    private PlanCache.@Nullable Entry entry;

    CachedShot(Services services, CallContext channel, CollectiveArgs call, Signature signature, PlanCache cache) {
        super(services, channel, call, signature);
        this.cache = cache;

        inputBytes = call.input().memory().byteSize();
        outputBytes = call.output().memory().byteSize();
        outputOffset = call.collective().kind() == Collective.Kind.BROADCAST
                ? 0
                : NativeAccess.align(inputBytes, NativeAccess.LINE_PAIR);
    }

    /**
     * Depends on the signature alone, so ranks that agree go the same way. A vector collective's counts are not in it.
     */
    static boolean suits(CollectiveArgs call, int ranks) {
        long blocks = switch (call.collective().kind()) {
            case BARRIER, ALLREDUCE, BROADCAST, REDUCE, SCAN, EXCLUSIVE_SCAN -> 1;
            default -> ranks;
        };
        return call.layout().countCheck() == null && call.layout().blockBytes() <= MOST_BYTES / blocks;
    }

    @Override
    Rider prepare() {
        entry = cache.take(signature, call.collective().op());
        if (entry == null) {
            buffers = services.pool().allocate(outputOffset + outputBytes);
        } else {
            buffers = entry.buffers;
            buffers.retain();
        }
        Copies.copy(call.input().reachable(), 0, NativeAccess.ALL, buffers.address(), inputBytes);
        return new Rider(entry == null ? NO_PLAN : new long[] {entry.id}, CachedShot::ifSame);
    }

    private static long[] ifSame(long[] lower, long[] higher) {
        return Arrays.equals(lower, higher) ? lower : NO_PLAN;
    }

    @Override
    void decide(Idup complete, long[] plan) {
        if (plan.length > 0) {
            hit(requireNonNull(entry));
        } else {
            miss(complete);
        }
    }

    private void hit(PlanCache.Entry kept) {
        channel.close();
        kept.lendTo(this);
        if (kept.isAlive()) {
            kept.life.start();
        }
        onChange();
    }

    private void miss(Idup complete) {
        if (entry != null) {
            entry.discard();
        }
        Block block = requireNonNull(buffers);
        CollectiveArgs staged = call.through(
                channel.group().size(),
                block.span().slice(0, inputBytes),
                block.span().slice(outputOffset, outputBytes));
        PlanCache.Entry fresh = new PlanCache.Entry(services, channel, staged, complete, block);
        entry = fresh;
        fresh.lendTo(this);
        fresh.life.start();
        fresh.life.launch();
    }

    @Override
    public void onReplayed() {
        long result = requireNonNull(buffers).address() + outputOffset;
        long bytes = call.isBroadcastRoot() ? 0 : outputBytes;
        deliver(() -> Copies.copy(NativeAccess.ALL, result, call.output().reachable(), 0, bytes));
    }

    @Override
    public void onChange() {
        Failure failure = entry == null || isActive() ? null : entry.life.failure();
        if (failure != null) {
            fail(failure);
        }
    }

    @Override
    void release() {
        PlanCache.Entry used = entry;
        entry = null;
        if (used != null && hasRunOn(used)) {
            cache.giveBack(signature, used, channel.number());
        } else if (used != null) {
            // Peers may have had this rank's vote and started the plan.
            used.life.end(
                    channel.isAborted() ? channel.cause() : services.control().causeOfClosing("cancelled it"));
        }
        if (buffers != null) {
            buffers.release();
        }
        super.release();
    }

    private boolean hasRunOn(PlanCache.Entry used) {
        return !channel.isAborted() && used.isAlive() && used.life.hasCompleted();
    }

    @Override
    public Stall stall() {
        return isVoting() || entry == null ? super.stall() : entry.life.stall();
    }
}

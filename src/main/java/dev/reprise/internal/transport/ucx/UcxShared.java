package dev.reprise.internal.transport.ucx;

import dev.reprise.internal.config.Setting;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.internal.transport.limit.FragmentSender;
import dev.reprise.internal.transport.limit.Limiter;
import java.util.ArrayDeque;
import java.util.function.ObjLongConsumer;

/** What the peers of one rank share: the worker, the limits, the counts, and the list of those with work to do. */
final class UcxShared {
    final TransportContext context;
    final Worker worker;
    final Limiter limiter;
    final SendBufferPool sendBuffers;
    final Tuning.Sizes sizes;

    private final ArrayDeque<UcxEndpoint> busy = new ArrayDeque<>();
    private final int dialLimit;
    private int dials;
    private int peakDials;
    private long bytes;
    private long messages;

    UcxShared(TransportContext context, Worker worker, Tuning.Sizes sizes, FragmentSender sender) {
        this.sizes = sizes;
        this.context = context;
        this.worker = worker;
        limiter = new Limiter(context.config(), context.size(), sizes.fragmentBytes(), sender);
        sendBuffers = new SendBufferPool(context.config().number(Setting.BOUNCE_BUFFERS));
        dialLimit = context.config().number(Setting.DIALS);
    }

    /** Has a peer polled until it is idle. */
    void enlist(UcxEndpoint peer) {
        busy.add(peer);
    }

    int poll() {
        int moved = limiter.hasQueued() ? limiter.poll() : 0;
        for (int i = busy.size(); i > 0; i--) {
            moved += busy.remove().poll();
        }
        return moved;
    }

    boolean isSent() {
        return limiter.isIdle() && busy.stream().allMatch(UcxEndpoint::isSent);
    }

    boolean tryBeginDial() {
        if (dials == dialLimit) {
            return false;
        }
        peakDials = Math.max(peakDials, ++dials);
        return true;
    }

    void endDial() {
        dials--;
    }

    void count(long messageBytes) {
        bytes += messageBytes;
        messages++;
    }

    void report(ObjLongConsumer<String> counters) {
        counters.accept("ucx.bytes", bytes);
        counters.accept("ucx.messages", messages);
        counters.accept("ucx.dials.peak", peakDials);
        counters.accept("ucx.bounce.buffers", sendBuffers.bouncesInUse());
        limiter.report((name, count) -> counters.accept("ucx." + name, count));
    }
}

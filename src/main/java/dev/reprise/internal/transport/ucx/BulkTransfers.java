package dev.reprise.internal.transport.ucx;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.transport.limit.BulkTransfer;
import dev.reprise.internal.transport.limit.Fragment;
import dev.reprise.internal.transport.limit.Limiter;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.ucp.UcpRequest;

/**
 * The admitted fragments of one peer, as UCX puts and gets. Those of an eager put are active messages.
 *
 * <pre>
 * eager put   waiting ─► the send queue, until its receipt
 * put         waiting ─► leaving ─► flushing ─► landed
 * get         waiting ────────────► fetching ─► landed
 * </pre>
 *
 * <p>One put leaves at a time, so that in UCX's queue a signal has at most one before it, and the rest can be
 * withdrawn.
 */
final class BulkTransfers {
    private static final class Load {
        @Nullable
        Fragment fragment;

        @Nullable
        UcpRequest move;

        @Nullable
        UcpRequest flush;
    }

    private final UcxConnection connection;
    private final UcxSendQueue sendQueue;
    private final Limiter limiter;
    private final Tuning.Sizes sizes;
    private final ArrayDeque<Fragment> waiting = new ArrayDeque<>();
    private final ArrayDeque<Load> posted = new ArrayDeque<>();
    private final ArrayDeque<Load> spare = new ArrayDeque<>();
    private @Nullable UcpRequest leaving;

    BulkTransfers(UcxConnection connection, UcxSendQueue sendQueue, Limiter limiter, Tuning.Sizes sizes) {
        this.connection = connection;
        this.sendQueue = sendQueue;
        this.limiter = limiter;
        this.sizes = sizes;
    }

    void add(Fragment fragment) {
        waiting.add(fragment);
    }

    /** If so, its signal goes with it. UCX keeps no order among several messages. */
    boolean isOneMessage(BulkTransfer transfer) {
        return transfer.isPush() && transfer.bytes() <= Math.min(sizes.eagerBytes(), sizes.fragmentBytes());
    }

    private boolean isEager(BulkTransfer transfer) {
        return transfer.isPush() && Math.min(transfer.bytes(), sizes.fragmentBytes()) <= sizes.eagerBytes();
    }

    boolean isIdle() {
        return waiting.isEmpty() && posted.isEmpty();
    }

    /** Gives back what has landed, and posts what may leave, if anything may. Returns how many fragments moved on. */
    @CanIgnoreReturnValue
    int advance(boolean mayPost) {
        int moved = 0;
        for (int i = posted.size(); i > 0; i--) {
            Load load = posted.remove();
            if (connection.isOver(load.move) && connection.isOver(load.flush)) {
                giveBack(load);
                moved++;
            } else {
                posted.add(load);
            }
        }
        for (int i = waiting.size(); i > 0; i--) {
            Fragment fragment = waiting.remove();
            if (connection.isSevered() || fragment.transfer().completion().isWithdrawn()) {
                limiter.dropped(fragment);
                moved++;
            } else if (mayPost && hasRoom(fragment)) {
                post(fragment);
                moved++;
            } else {
                waiting.add(fragment);
            }
        }
        return moved;
    }

    private boolean hasRoom(Fragment fragment) {
        if (isEager(fragment.transfer())) {
            // Leaves room for a small put, which a long backlog would otherwise keep out.
            return sendQueue.hasRoomForData((long) fragment.bytes() + Tuning.SMALL_BYTES);
        }
        return !fragment.transfer().isPush() || connection.isOver(leaving);
    }

    private void post(Fragment fragment) {
        if (isEager(fragment.transfer())) {
            sendQueue.put(fragment);
            return;
        }
        Load load = spare.isEmpty() ? new Load() : spare.pop();
        load.fragment = fragment;
        load.move = connection.move(fragment);
        load.flush = null;
        if (fragment.transfer().isPush()) {
            leaving = load.move;
            load.flush = connection.flush();
        }
        posted.add(load);
    }

    private void giveBack(Load load) {
        Fragment fragment = requireNonNull(load.fragment);
        spare.push(load);
        if (connection.isSevered()) {
            limiter.dropped(fragment);
        } else {
            limiter.landed(fragment);
        }
    }
}

package dev.reprise.internal.transport.ucx;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.limit.Limiter;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The flushes of one peer. Each waits for the large puts before it to land, which sends their signals, and then for the
 * receipt of every active message so far.
 */
final class Flushes {
    private static final class Flush {
        @Nullable
        Completion completion;

        /** The limiter's ticket, and later the number of the message whose receipt is due. */
        long mark;
    }

    private final int peer;
    private final Limiter limiter;
    private final UcxSendQueue sendQueue;
    private final ArrayDeque<Flush> behindPuts = new ArrayDeque<>();
    private final ArrayDeque<Flush> behindMessages = new ArrayDeque<>();
    private final ArrayDeque<Flush> spare = new ArrayDeque<>();

    Flushes(int peer, Limiter limiter, UcxSendQueue sendQueue) {
        this.peer = peer;
        this.limiter = limiter;
        this.sendQueue = sendQueue;
    }

    void add(Completion completion) {
        Flush flush = spare.isEmpty() ? new Flush() : spare.pop();
        flush.completion = completion;
        flush.mark = limiter.ticket();
        completion.begin();
        behindPuts.add(flush);
        advance();
    }

    boolean isIdle() {
        return behindPuts.isEmpty() && behindMessages.isEmpty();
    }

    /** Returns how many moved on. */
    @CanIgnoreReturnValue
    int advance() {
        int moved = 0;
        for (; !behindPuts.isEmpty() && limiter.hasPushed(peer, behindPuts.element().mark); moved++) {
            Flush flush = behindPuts.remove();
            flush.mark = sendQueue.askForReceipt();
            behindMessages.add(flush);
        }
        for (; !behindMessages.isEmpty() && sendQueue.isConfirmed(behindMessages.element().mark); moved++) {
            Flush flush = behindMessages.remove();
            Completion completion = requireNonNull(flush.completion);
            completion.localDone();
            completion.remoteDone();
            spare.push(flush);
        }
        return moved;
    }
}

package dev.reprise.internal.coll;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.msg.Envelope;
import dev.reprise.internal.msg.MessageHeader;
import dev.reprise.internal.msg.Receive;
import dev.reprise.internal.msg.ShortPath;
import dev.reprise.internal.schedule.MessageSchedule.Move;
import dev.reprise.internal.wire.Failure;
import org.jspecify.annotations.Nullable;

/**
 * Takes one message straight into its copy or reduction. It first looks for the frame in the sender's ring. If that is
 * not there, the step stays posted, and the poll that brings the message does the work.
 */
final class ReceiveStep extends Receive implements Step, Envelope.Holder {
    final Sender sender;
    private final ScheduleRunner runner;
    final Mover mover;
    private final int sequence;
    private final boolean counted;
    private @Nullable Envelope waiting;
    private boolean posted;

    /** The messages that a call expects from one member, which arrive in order. */
    static final class Sender {
        final int member;
        final int worldRank;
        final MessageHeader header = new MessageHeader();
        final ReceiveStep[] steps;
        private int arrived;

        Sender(int member, int worldRank, int messages) {
            this.member = member;
            this.worldRank = worldRank;
            steps = new ReceiveStep[messages];
        }

        /** How many have arrived in a call. The count begins anew at its first use, so a call resets nothing. */
        int arrivedIn(long call) {
            if (header.tag != call) {
                header.tag = call;
                arrived = 0;
            }
            return arrived;
        }

        /** Returns the message's place in the order. */
        @CanIgnoreReturnValue
        int noteArrival() {
            return arrived++;
        }
    }

    ReceiveStep(ScheduleRunner runner, Sender sender, Move move, Mover mover) {
        super(mover.result.buffer);
        this.runner = runner;
        this.sender = sender;
        this.mover = mover;
        sequence = move.sequence();
        counted = move.counted();
    }

    @Override
    public boolean perform() {
        Envelope message = waiting;
        if (message != null || !tryShortPath()) {
            waiting = null;
            posted = true;
            runner.onPosted();
            if (message != null) {
                take(message);
            }
        }
        return true;
    }

    private boolean tryShortPath() {
        long bytes = mover.result.bytes;
        ShortPath path = sender.arrivedIn(runner.number()) == sequence ? runner.awaitFrame(sender, bytes) : null;
        if (path == null) {
            return false;
        }
        sender.noteArrival();
        runner.hear(counted ? path.balance() : 0);
        runner.move(mover, 0, path.data(), bytes);
        path.consume(sender.header);
        return true;
    }

    void onArrival(Envelope message) {
        if (posted) {
            take(message);
        } else {
            waiting = message;
            message.keep(this);
        }
    }

    @Boundary
    private void take(Envelope message) {
        if (message.bytes == mover.result.bytes) {
            offset = mover.result.offset;
            runner.hear(counted ? message.balance : 0);
            runner.onBegun();
            accept(message);
        } else {
            runner.reject(message);
        }
    }

    /** Whether the call has come to it, and its message has not been taken in yet. */
    boolean isPosted() {
        return posted;
    }

    boolean hasArrived() {
        return sender.arrivedIn(runner.number()) > sequence;
    }

    @Override
    protected void write(long position, long address, long bytes) {
        mover.move(position, address, bytes);
    }

    @Override
    protected boolean isCopy() {
        return mover.isDelivery();
    }

    @Override
    protected int grain() {
        return mover.grain;
    }

    @Override
    protected boolean isAccessible() {
        return runner.isAccessible();
    }

    @Override
    protected boolean isConfined() {
        return runner.isConfined();
    }

    @Override
    protected void onEnd(@Nullable Failure failure) {
        posted = false;
        runner.onReceived(failure);
    }

    @Override
    public void onWithdrawn(Envelope message) {
        waiting = null;
        runner.halt(null);
    }

    @Override
    public void stop(Failure cause) {
        if (waiting != null) {
            waiting.refuse(cause);
            waiting = null;
        }
        abort(cause);
        posted = false;
    }
}

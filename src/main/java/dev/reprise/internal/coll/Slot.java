package dev.reprise.internal.coll;

import static java.util.Objects.requireNonNull;

import dev.reprise.internal.msg.Envelope;
import dev.reprise.internal.msg.MessageBuffer;
import dev.reprise.internal.msg.Receive;
import dev.reprise.internal.schedule.MessageSchedule.Move;
import dev.reprise.internal.wire.Failure;
import org.jspecify.annotations.Nullable;

/**
 * One message that a schedule expects. It is taken, straight into its copy or reduction, once it and its lane are
 * there.
 */
final class Slot extends Receive implements Envelope.Holder {
    private final ScheduleRunner runner;
    private final CallBuffers buffers;
    private @Nullable Envelope waiting;
    private @Nullable Move move;
    private boolean reduces;
    private boolean arrived;
    private boolean done;

    Slot(ScheduleRunner runner, CallBuffers buffers, MessageBuffer any) {
        super(any);
        this.runner = runner;
        this.buffers = buffers;
    }

    void reset() {
        move = null;
        arrived = false;
        done = false;
    }

    boolean hasArrived() {
        return arrived;
    }

    void onArrival(Envelope message) {
        arrived = true;
        if (move == null) {
            waiting = message;
            message.keep(this);
        } else {
            take(message, move);
        }
    }

    /** Its lane has come to it. Returns whether it is done. */
    boolean poll(Move wanted) {
        if (move == null) {
            move = wanted;
            Envelope message = waiting;
            waiting = null;
            if (message != null) {
                take(message, wanted);
            }
        }
        return done;
    }

    private void take(Envelope message, Move wanted) {
        if (message.bytes == buffers.layout.bytesOf(wanted.result())) {
            buffer = buffers.bufferOf(wanted.result());
            offset = buffers.layout.offsetOf(wanted.result());
            reduces = wanted.reduces() && !message.reduced;
            runner.onBegun(message.balance);
            accept(message);
        } else {
            runner.reject(message);
        }
    }

    void stop(Failure cause) {
        if (waiting != null) {
            waiting.refuse(cause);
            waiting = null;
        }
        abort(cause);
    }

    @Override
    public void onWithdrawn(Envelope message) {
        waiting = null;
        runner.halt();
    }

    @Override
    protected void write(long position, long address, long bytes) {
        if (reduces) {
            runner.reduce(requireNonNull(move), position, address, bytes);
        } else {
            super.write(position, address, bytes);
        }
    }

    @Override
    protected boolean isCopy() {
        return !reduces;
    }

    @Override
    protected int grain() {
        return isCopy() ? 1 : runner.unitBytes();
    }

    @Override
    protected boolean isAccessible() {
        return buffers.isAccessible();
    }

    @Override
    protected boolean isConfined() {
        return buffers.isConfined();
    }

    @Override
    protected void onEnd(@Nullable Failure failure) {
        done = failure == null;
        runner.onReceived(failure);
    }
}

package dev.reprise.internal.msg;

import dev.reprise.internal.wire.Failure;
import org.jspecify.annotations.Nullable;

/**
 * One outgoing message. It may be reused once it has {@linkplain #onEnd ended}. Every method runs under the progress
 * lock.
 */
public abstract class Send extends MessageHeader {
    /** Up to this size a message can be made {@link #eager} on any link. */
    public static final int EAGER_BYTES = Frame.PART_BYTES;

    static final int UNANNOUNCED = -1;

    public MessageBuffer buffer;
    public long offset;
    /** Whether the send ends only when a receive has taken it. Otherwise it ends as soon as its buffer is free. */
    public boolean synchronous;

    /**
     * Whether to copy the data when it is posted, so that it is never pulled. This is only for a collective's message,
     * and has no effect above {@link #EAGER_BYTES}.
     */
    public boolean eager;

    /** The queue that holds this send while it is under way, and otherwise null. */
    @Nullable
    Outbound outbound;

    int id = UNANNOUNCED;
    Exports.@Nullable Export export;
    long streamed;
    long cleared;
    int grain;
    boolean streaming;

    /** The latest loan of its buffer to the link. */
    long loan;

    /** Why the send was withdrawn, while it waits for the peer to confirm that it no longer reads the buffer. */
    @Nullable
    Failure withdrawal;

    boolean aborted;

    protected Send(MessageBuffer buffer) {
        this.buffer = buffer;
    }

    public final boolean isUnderWay() {
        return outbound != null;
    }

    /** Withdraws the message, unless a receive has matched it. The send ends either way, but perhaps later. */
    public final void revoke(Failure cause) {
        if (outbound != null) {
            outbound.revoke(this, cause);
        }
    }

    /** Stops the send, and fails a receive that has matched it. It ends once the peer cannot be reading its buffer. */
    public final void abort(Failure cause) {
        if (outbound != null) {
            outbound.abort(this, cause);
        }
    }

    /** Called when the send has ended and its buffer is free again. The failure is null on success. */
    protected abstract void onEnd(@Nullable Failure failure);
}

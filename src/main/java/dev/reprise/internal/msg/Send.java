package dev.reprise.internal.msg;

import dev.reprise.internal.wire.Failure;
import org.jspecify.annotations.Nullable;

/** One message on its way out. It may be reused once it has {@linkplain #onEnd ended}. All runs under the lock. */
public abstract class Send extends MessageHeader {
    /** Up to this size a message can be made {@link #eager} on any link. */
    public static final int EAGER_BYTES = Frame.PART_BYTES;

    static final int UNANNOUNCED = -1;

    public MessageBuffer buffer;
    public long offset;
    /** It ends only once a receive has taken it. Otherwise it ends when its buffer is free. */
    public boolean synchronous;

    /** If it is a collective's and has at most {@link #EAGER_BYTES}, it is copied as it is posted, and never pulled. */
    public boolean eager;

    /** Null unless it is under way. */
    @Nullable
    Outbound outbound;

    int id = UNANNOUNCED;
    Exports.@Nullable Export export;
    long streamed;
    long cleared;
    int grain;
    boolean streaming;

    /** Set while it waits to hear that the peer reads no more. */
    @Nullable
    Failure withdrawal;

    boolean aborted;

    protected Send(MessageBuffer buffer) {
        this.buffer = buffer;
    }

    public final boolean isUnderWay() {
        return outbound != null;
    }

    /** Calls it back, unless a receive has matched it. It ends either way, perhaps later. */
    public final void revoke(Failure cause) {
        if (outbound != null) {
            outbound.revoke(this, cause);
        }
    }

    /** Stops it, and fails a receive that has matched it. It ends once the peer cannot be reading its buffer. */
    public final void abort(Failure cause) {
        if (outbound != null) {
            outbound.abort(this, cause);
        }
    }

    /** The buffer is free again. */
    protected abstract void onEnd(@Nullable Failure failure);
}

package dev.reprise.internal.msg;

import dev.reprise.internal.wire.Failure;
import org.jspecify.annotations.Nullable;

/** One message on its way out. It may be reused once it has {@linkplain #onEnd ended}. All runs under the lock. */
public abstract class Send extends MessageHeader {
    /** Up to this size a collective's message can always be {@link Mode#AT_ONCE}. */
    public static final int AT_ONCE_BYTES = Frame.PART_BYTES;

    static final int UNANNOUNCED = -1;

    /** When a send ends. */
    public enum Mode {
        /** When its buffer is free, which may or may not wait for the receive. */
        STANDARD,
        /** When a receive has taken it. */
        SYNCHRONOUS,
        /** Before it has been posted: the data is copied. */
        AT_ONCE
    }

    public MessageBuffer buffer;
    public long offset;
    public Mode mode = Mode.STANDARD;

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

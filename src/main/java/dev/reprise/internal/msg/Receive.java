package dev.reprise.internal.msg;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.memory.Block;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.RemoteMemory;
import dev.reprise.internal.wire.Failure;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Takes in the data of one message that has been matched. It may be reused once it has {@linkplain #onEnd ended}. It
 * runs under the progress lock. The data comes in one of four ways:
 *
 * <pre>
 *   eager      the data came with the envelope
 *   pulled     it is read from the sender's mapped memory
 *   fetched    a get brings it, straight into allocated memory
 *   streamed   the sender is cleared to send it in frames
 * </pre>
 */
public abstract class Receive {
    /** Small enough that no poll holds the lock for long, and large enough for the copy to bypass the cache. */
    private static final long PULL_BYTES_PER_POLL = 8 << 20;

    /** How far a stream may run ahead when the buffer is confined, since its thread may be outside Reprise. */
    private static final long CONFINED_WINDOW_BYTES = 1 << 20;

    public MessageBuffer buffer;
    public long offset;

    /** Whether its {@link Inbound} polls it. */
    boolean listed;

    private @Nullable Envelope envelope;
    private Way way = Way.EAGER;
    private long written;
    private long arrived;
    private long cleared;
    private @Nullable ArrayDeque<Stash.Piece> unwritten;
    private @Nullable RemoteMemory remote;
    private Exports.@Nullable Export destination;
    private @Nullable Completion get;
    private boolean issued;
    private @Nullable Failure failure;

    private enum Way {
        EAGER,
        PULLED,
        FETCHED,
        STREAMED
    }

    protected Receive(MessageBuffer buffer) {
        this.buffer = buffer;
    }

    /** Consumes part of the data. The address is valid only during this call. */
    protected void write(long position, long address, long bytes) {
        buffer.write(offset + position, address, bytes);
    }

    /** Whether {@link #write} only copies, so that a transport may do it instead. */
    protected boolean isCopy() {
        return true;
    }

    /** The data is cut only at multiples of this, which is at most {@link Send#EAGER_BYTES}. */
    protected int grain() {
        return 1;
    }

    protected boolean isAccessible() {
        return buffer.isAccessible();
    }

    protected boolean isConfined() {
        return buffer.isConfined();
    }

    /** Called when the receive has ended and nothing writes its buffer any more. The failure is null on success. */
    protected abstract void onEnd(@Nullable Failure failure);

    /** Begins to receive a message, which must fit the buffer. The receive may end before this returns. */
    public final void accept(Envelope message) {
        message.holder = null;
        if (message.id == Send.UNANNOUNCED && isAccessible()) {
            Failure fault = tryWrite(message.inbound, 0, message.address, message.bytes);
            message.inbound.dispose(message, null);
            onEnd(fault);
        } else {
            begin(message);
        }
    }

    /** Stops the receive, and fails its send. The receive ends once nothing can write the buffer. */
    public final void abort(Failure cause) {
        if (envelope != null && failure == null) {
            failure = cause;
            if (get != null) {
                get.withdraw();
            }
            advance();
        }
    }

    @Boundary
    private void begin(Envelope message) {
        envelope = message;
        message.receive = this;
        written = 0;
        arrived = 0;
        cleared = 0;
        failure = null;
        try {
            way = choose(message);
        } catch (RepriseException unreachable) {
            failure = Failure.inSetup(message.inbound.self(), unreachable);
        }
        advance();
    }

    private Way choose(Envelope message) {
        Inbound inbound = message.inbound;
        if (message.id == Send.UNANNOUNCED) {
            inbound.stash(message);
            return Way.EAGER;
        }
        Block block = buffer.pinContiguous();
        if (message.export == Exports.NONE) {
            return Way.STREAMED;
        }
        if (inbound.endpoint().maps()) {
            remote = inbound.open(message.export);
            return Way.PULLED;
        }
        if (block == null || !isCopy()) {
            return Way.STREAMED;
        }
        remote = inbound.open(message.export);
        destination = inbound.exports().acquire(block);
        get = get == null || get.isWithdrawn() ? Completion.local() : get;
        issued = false;
        return Way.FETCHED;
    }

    /** Moves as much data as one poll may, and ends the receive if it is over. Returns 0 if nothing moved. */
    @CanIgnoreReturnValue
    @Boundary
    final int advance() {
        Envelope message = requireNonNull(envelope);
        long before = written;
        if (failure == null && isAccessible()) {
            switch (way) {
                case EAGER -> take(message, message.address, message.bytes);
                case PULLED -> pull(message);
                case FETCHED -> fetch(message);
                case STREAMED -> drain(message);
            }
        }
        boolean over =
                failure == null ? written == message.bytes && isAccessible() : get == null || get.isLocallyDone();
        if (over) {
            end(message);
        } else {
            // A stream into memory that any thread may write needs no polls: its frames drive it.
            message.inbound.setPolled(this, way != Way.STREAMED || isConfined());
        }
        return over || written > before ? 1 : 0;
    }

    final boolean expectsMoreThan(int length) {
        return arrived + length < cleared;
    }

    final void onData(long address, int length) {
        Envelope message = requireNonNull(envelope);
        arrived += length;
        if (isAccessible() && (unwritten == null || unwritten.isEmpty())) {
            take(message, address, length);
        } else {
            unwritten = unwritten == null ? new ArrayDeque<>() : unwritten;
            unwritten.add(message.inbound.stash().copyOf(address, length));
        }
        advance();
    }

    /** Handles the loss of the sender. The receive fails unless all of its data has already arrived. */
    final void onSevered(Failure cause) {
        if (way != Way.EAGER && (way != Way.STREAMED || arrived < requireNonNull(envelope).bytes)) {
            abort(cause);
        }
    }

    private void pull(Envelope message) {
        long left = message.bytes - written;
        long bytes = left <= PULL_BYTES_PER_POLL ? left : PULL_BYTES_PER_POLL / grain() * grain();
        take(message, requireNonNull(remote).mappedAddress() + message.address + written, bytes);
        Endpoint endpoint = message.inbound.endpoint();
        endpoint.countDirect(bytes);
        if (endpoint.isCutOff() && failure == null) {
            failure = Failure.peerFailed(message.peer(), "it cut this rank off in the middle of a message");
        }
    }

    private void fetch(Envelope message) {
        Completion completion = requireNonNull(get);
        Exports.Export local = requireNonNull(destination);
        issued = issued
                || message.inbound
                        .endpoint()
                        .tryGet(
                                local.registration(),
                                local.offsetOf(buffer.base() + offset),
                                requireNonNull(remote),
                                message.address,
                                message.bytes,
                                completion);
        // A get from a lost peer also completes, but has brought no data.
        if (issued && completion.isLocallyDone() && !message.inbound.isLost()) {
            written = message.bytes;
        }
    }

    private void drain(Envelope message) {
        while (unwritten != null && !unwritten.isEmpty() && failure == null) {
            Stash.Piece piece = unwritten.remove();
            take(message, piece.address, piece.length);
            message.inbound.stash().give(piece);
        }
        if (cleared < message.bytes && cleared - written < CONFINED_WINDOW_BYTES / 2 && failure == null) {
            long window = CONFINED_WINDOW_BYTES / grain() * grain();
            cleared = isConfined() ? Math.min(message.bytes, written + window) : message.bytes;
            message.inbound.clear(message.id, cleared, grain());
        }
    }

    private void take(Envelope message, long address, long bytes) {
        failure = tryWrite(message.inbound, written, address, bytes);
        written += bytes;
    }

    @Boundary
    private @Nullable Failure tryWrite(Inbound inbound, long position, long address, long bytes) {
        try {
            if (bytes > 0) {
                write(position, address, bytes);
            }
            return null;
        } catch (RuntimeException | Error e) {
            // The buffer's arena was closed, or the user's operation threw.
            return Failure.error(inbound.self(), e);
        }
    }

    private void end(Envelope message) {
        Failure outcome = failure;
        if (destination != null) {
            destination.release();
        }
        if (unwritten != null) {
            message.inbound.stash().giveAll(unwritten);
        }
        envelope = null;
        failure = null;
        remote = null;
        destination = null;
        unwritten = null;
        message.inbound.setPolled(this, false);
        message.inbound.dispose(message, outcome);
        onEnd(outcome);
    }
}

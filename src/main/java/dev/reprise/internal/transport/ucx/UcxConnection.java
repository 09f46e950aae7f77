package dev.reprise.internal.transport.ucx;

import static java.util.Objects.requireNonNull;

import dev.reprise.internal.transport.limit.Fragment;
import dev.reprise.internal.transport.ucx.SendBufferPool.SendBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpRemoteKey;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucs.UcsConstants;

/**
 * The UCX endpoint to one peer.
 *
 * <pre>
 * unopened ─► open ─► broken ─► severed
 * </pre>
 *
 * <p>While it is broken no request {@linkplain #isOver is over}: a get that brought nothing must not look complete
 * before the engine knows that the peer has failed. Unless it is open, posting does nothing and returns null.
 *
 * <p>Requests are polled. A jucx callback would cost an upcall, and print an error for each request of a dead peer.
 */
final class UcxConnection {
    /**
     * UCX cancels within a few turns of progress, except on a shared-memory lane whose dead reader has left its queue
     * full: there it never does.
     */
    private static final long CANCELLING_NANOS = Duration.ofSeconds(1).toNanos();

    private final Worker worker;
    private final byte[] address;
    private final Runnable onBroken;

    private @Nullable UcpEndpoint endpoint;

    private long nativeEndpoint;
    private @Nullable String fault;
    private long brokenAtNanos;
    private boolean severed;
    private long severedAtNanos;

    UcxConnection(Worker worker, byte[] address, Runnable onBroken) {
        this.worker = worker;
        this.address = address;
        this.onBroken = onBroken;
    }

    boolean isUnopened() {
        return endpoint == null && fault == null && !severed;
    }

    boolean isOpen() {
        return endpoint != null && fault == null && !severed;
    }

    boolean isBroken() {
        return fault != null && !severed;
    }

    boolean isSevered() {
        return severed;
    }

    String fault() {
        return requireNonNull(fault);
    }

    long brokenAtNanos() {
        return brokenAtNanos;
    }

    void open() {
        try {
            endpoint = worker.dial(address, this::fail);
            nativeEndpoint = endpoint.getNativeId();
        } catch (UcxException e) {
            fail(e);
        }
    }

    /** Both of the message's buffers are UCX's until it {@link #isSent}. */
    void send(SendBuffer message, long payload, long memoryHandle) {
        message.request = isOpen()
                ? worker.messages().send(nativeEndpoint, message.header, payload, message.bytes, memoryHandle)
                : ActiveMessages.OK;
    }

    /** As {@link #isOver}. */
    boolean isSent(SendBuffer message) {
        int status = ActiveMessages.status(message.request);
        if (status == ActiveMessages.IN_PROGRESS && !hasGivenUp()) {
            return false;
        }
        ActiveMessages.free(message.request);
        message.request = ActiveMessages.OK;
        if (status < 0) {
            fail("a message ended with status " + status);
        }
        return !isBroken();
    }

    /** A get is over when it has landed, but a put as soon as its source is free. */
    @Nullable
    UcpRequest move(Fragment fragment) {
        if (!isOpen()) {
            return null;
        }
        UcxRegions.Region local = (UcxRegions.Region) fragment.transfer().local();
        Keys.Remote remote = (Keys.Remote) fragment.transfer().remote();
        long here = local.address() + fragment.localOffset();
        long there = remote.address() + fragment.remoteOffset();
        try {
            UcpRemoteKey key = remote.key(endpoint());
            return fragment.transfer().isPush()
                    ? endpoint().putNonBlocking(here, fragment.bytes(), there, key, null, local.hints())
                    : endpoint().getNonBlocking(there, key, here, fragment.bytes(), null, local.hints());
        } catch (UcxException e) {
            fail(e);
            return null;
        }
    }

    /** Over when the puts posted before it have landed. A worker's flush would wait for every peer, and hide errors. */
    @Nullable
    UcpRequest flush() {
        try {
            return isOpen() ? endpoint().flushNonBlocking(null) : null;
        } catch (UcxException e) {
            fail(e);
            return null;
        }
    }

    /** Whether UCX has let go of a request's memory, and the request either succeeded or no longer matters. */
    boolean isOver(@Nullable UcpRequest request) {
        if (request != null && !request.isCompleted()) {
            return hasGivenUp();
        }
        if (request != null && request.getStatus() != UcsConstants.STATUS.UCS_OK) {
            fail("a request ended with status " + request.getStatus());
        }
        // A flush can report success for a dead peer, so the error handler has a say too.
        return !isBroken();
    }

    /** Closes without waiting for the peer, and cancels the requests. */
    void sever() {
        if (severed) {
            return;
        }
        severed = true;
        severedAtNanos = System.nanoTime();
        if (endpoint != null) {
            endpoint.closeNonBlockingForce();
        }
    }

    private boolean hasGivenUp() {
        return severed && System.nanoTime() - severedAtNanos > CANCELLING_NANOS;
    }

    private UcpEndpoint endpoint() {
        return requireNonNull(endpoint);
    }

    private void fail(UcxException e) {
        fail(String.valueOf(e.getMessage()));
    }

    private void fail(String why) {
        if (fault == null && !severed) {
            fault = why;
            brokenAtNanos = System.nanoTime();
            onBroken.run();
        }
    }
}

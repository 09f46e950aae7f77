package dev.reprise.internal.transport.ucx;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.api.RepriseException;
import dev.reprise.internal.progress.EventSource;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;

/** One rank's UCX context and worker. Ranks in one process share neither. */
final class Worker {

    /** Takes an active message, whose memory is UCX's again when it returns. */
    interface Receiver {
        void receive(long header, long payload, long payloadBytes);
    }

    private final ResumeThrottle throttle;
    private final Receiver receiver;
    private final UcpContext context;
    private final UcpWorker worker;
    private final Slabs slabs;
    private final ActiveMessages messages;
    private final Dialler dialler;
    private final List<Consumer<String>> errorHandlers = new ArrayList<>();
    private @Nullable Throwable thrownInCallback;

    Worker(Map<String, String> settings, ResumeThrottle throttle, Receiver receiver) {
        this.throttle = throttle;
        this.receiver = receiver;
        // Shared, because slabs are deregistered on any thread.
        UcpParams params = new UcpParams()
                .requestRmaFeature()
                .requestAmFeature()
                .requestWakeupFeature()
                .setMtWorkersShared(true);
        settings.forEach(params::setConfig);
        try {
            context = new UcpContext(params);
        } catch (UcxException e) {
            throw cannotStart(e);
        }
        try {
            // The progress lock serialises the calls, but jucx offers no mode between one thread and many.
            worker = context.newWorker(new UcpWorkerParams().requestThreadSafety());
        } catch (UcxException e) {
            context.close();
            throw cannotStart(e);
        }
        slabs = new Slabs(context);
        try {
            messages = new ActiveMessages(worker.getNativeId(), this::onMessage);
            dialler = new Dialler(worker.getNativeId(), this::onError);
        } catch (RuntimeException | LinkageError refused) {
            worker.close();
            context.close();
            throw refused;
        }
    }

    EventSource events() {
        return new WorkerEvents(worker);
    }

    ActiveMessages messages() {
        return messages;
    }

    Slabs slabs() {
        return slabs;
    }

    byte[] address() {
        ByteBuffer address = worker.getAddress();
        byte[] bytes = new byte[address.remaining()];
        address.get(bytes);
        return bytes;
    }

    /** Begins to connect. An error may be reported during any later call into UCX. */
    UcpEndpoint dial(byte[] address, Consumer<String> onError) {
        errorHandlers.add(onError);
        return dialler.dial(address, errorHandlers.size() - 1L);
    }

    /** Runs the receiver and the endpoints' error handlers. Returns 0 if nothing happened. */
    int progress() {
        if (!throttle.admits(System.nanoTime())) {
            return 0;
        }
        int events;
        try {
            events = worker.progress();
        } catch (Exception e) {
            throw new RepriseException("UCX failed: " + e.getMessage(), e);
        }
        Throwable thrown = thrownInCallback;
        if (thrown != null) {
            thrownInCallback = null;
            throw new RepriseException("what UCX delivered could not be taken: " + thrown, thrown);
        }
        return events;
    }

    /** After its endpoints and their keys. */
    void close() {
        worker.close();
        messages.close();
        dialler.close();
        slabs.close();
        context.close();
    }

    private void onMessage(long header, long headerBytes, long payload, long bytes) {
        try {
            checkArgument(headerBytes == Header.BYTES, "its header has %s bytes", headerBytes);
            receiver.receive(header, payload, bytes);
        } catch (Throwable e) {
            // Anything that escaped from an upcall would end the JVM.
            thrownInCallback = e;
        }
    }

    private void onError(long index, byte status) {
        try {
            errorHandlers.get((int) index).accept(Dialler.describe(status));
        } catch (Throwable e) {
            thrownInCallback = e;
        }
    }

    private static RepriseException cannotStart(UcxException e) {
        return new RepriseException(
                "UCX did not start: " + e.getMessage() + ". Check UCX_NET_DEVICES, UCX_TLS and what UCX has logged", e);
    }
}

package dev.reprise.internal.transport.tcp;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.transport.RemoteMemory;
import dev.reprise.internal.transport.limit.Limiter;
import dev.reprise.internal.wire.WireReader;
import org.jspecify.annotations.Nullable;

/** Small operations are copied and written at once. Large ones, and all gets, go through the {@link Limiter}. */
final class TcpEndpoint implements Endpoint {
    private static final int LATENCY_NANOS = 10_000;

    private final int peer;
    private final TcpTransport transport;
    private final Limiter limiter;

    TcpEndpoint(int peer, TcpTransport transport, Limiter limiter) {
        this.peer = peer;
        this.transport = transport;
        this.limiter = limiter;
    }

    @Override
    public int latencyNanos() {
        return LATENCY_NANOS;
    }

    @Override
    public boolean maps() {
        return false;
    }

    @Override
    public RemoteMemory open(byte[] key) {
        checkArgument(key.length == Long.BYTES, "a tcp key has %s bytes, not %s", Long.BYTES, key.length);
        return new RemoteRegion(new WireReader(key).getLong());
    }

    @Override
    public boolean tryPut(
            Registration source, long from, RemoteMemory target, long to, long bytes, Completion completion) {
        return tryPutSignal(source, from, target, to, bytes, null, 0, 0, completion);
    }

    @Override
    public boolean tryPutSignal(
            Registration source,
            long from,
            RemoteMemory target,
            long to,
            long bytes,
            @Nullable RemoteMemory counters,
            long counter,
            long value,
            Completion completion) {
        Connection connection = transport.use(peer);
        if (connection == null) {
            return true;
        }
        if (bytes > Frames.SMALL_BYTES) {
            limiter.push(peer, source, from, target, to, bytes, counters, counter, value, completion);
            limiter.poll();
            return send(connection, true, bytes);
        }
        TcpSendQueue sendQueue = connection.sendQueue();
        boolean accepted = sendQueue.tryPut(
                (TcpRegion) source, from, target, to, (int) bytes, counters, counter, value, completion);
        return send(connection, accepted, bytes);
    }

    @Override
    public boolean trySignal(RemoteMemory counters, long counter, long value, Completion completion) {
        Connection connection = transport.use(peer);
        return connection == null
                || send(connection, connection.sendQueue().trySignal(counters, counter, value, completion), 0);
    }

    @Override
    public boolean tryGet(
            Registration destination, long to, RemoteMemory target, long from, long bytes, Completion completion) {
        Connection connection = transport.use(peer);
        if (connection == null) {
            return true;
        }
        limiter.pull(peer, destination, to, target, from, bytes, completion);
        limiter.poll();
        return send(connection, true, bytes);
    }

    @Override
    public boolean tryFlush(Completion completion) {
        Connection connection = transport.find(peer);
        if (connection != null) {
            connection.sendQueue().flush(completion);
            transport.pump(connection);
        }
        return true;
    }

    @Override
    public void countDirect(long bytes) {
        transport.count(bytes);
    }

    private boolean send(Connection connection, boolean accepted, long bytes) {
        if (accepted) {
            transport.count(bytes);
            transport.pump(connection);
        }

        return accepted;
    }
}

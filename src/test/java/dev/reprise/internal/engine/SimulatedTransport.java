package dev.reprise.internal.engine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.google.common.primitives.Longs;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.NativeBuffer;
import dev.reprise.internal.memory.Span;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.ControlTransport;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Link;
import dev.reprise.internal.transport.Liveness;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.transport.RemoteMemory;
import dev.reprise.internal.transport.TransportContext;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;

/** One rank's port on the network of a {@link Simulation}. It maps nothing, and carries control and data alike. */
final class SimulatedTransport implements ControlTransport {
    private static final int FRAME_LIMIT = (64 << 10) + 128;

    private final Simulation simulation;
    private final TransportContext context;
    private final Map<Integer, Way> ways = new HashMap<>();
    private final Map<Long, Span> registered = new HashMap<>();
    private final Queue<Runnable> deliveries = new ArrayDeque<>();
    private final BitSet severed = new BitSet();
    private final NativeBuffer outgoing = new NativeBuffer(FRAME_LIMIT);
    private final NativeBuffer incoming = new NativeBuffer(FRAME_LIMIT);
    private long nextKey;
    private long sendingUntil;
    private long receivingUntil;
    private long sent;
    private long diesAt = Long.MAX_VALUE;
    private boolean silent;
    private boolean far;
    private boolean cutResets;
    private boolean alive = true;

    private record Local(Map<Long, Span> table, long id, long address) implements Registration {
        @Override
        public byte[] key() {
            return Longs.toByteArray(id);
        }

        @Override
        public void close() {
            table.remove(id);
        }
    }

    private record Remote(long id) implements RemoteMemory {
        @Override
        public void close() {}
    }

    SimulatedTransport(Simulation simulation, TransportContext context) {
        this.simulation = simulation;
        this.context = context;
    }

    @Override
    public String name() {
        return "tcp";
    }

    @Override
    public byte[] address() {
        return new byte[1];
    }

    @Override
    public void connect(List<byte[]> addresses, byte[] secret) {}

    @Override
    public boolean reaches(int peer) {
        return peer != context.rank();
    }

    @Override
    public Endpoint query(int peer) {
        return way(peer);
    }

    @Override
    public Link link(int peer) {
        return way(peer);
    }

    @Override
    public Registration register(Span memory) {
        registered.put(++nextKey, memory);
        return new Local(registered, nextKey, memory.address());
    }

    @Override
    public int poll() {
        Runnable delivery = deliveries.poll();
        if (delivery != null) {
            delivery.run();
        }
        return delivery == null ? 0 : 1;
    }

    @Override
    public void beat() {}

    @Override
    public long pulse(int peer) {
        return simulation.transportOf(peer).alive && !isCutFrom(peer) ? simulation.now() : 0;
    }

    @Override
    public Liveness livenessOf(int peer) {
        SimulatedTransport there = simulation.transportOf(peer);
        return there.alive || there.silent || isCutFrom(peer) ? Liveness.UNKNOWN : Liveness.EXITED;
    }

    void moveTo(boolean farSide, boolean resets) {
        far = farSide;
        cutResets = resets;
    }

    private boolean isCutFrom(int peer) {
        return simulation.transportOf(peer).far != far;
    }

    @Override
    public boolean sever(int peer) {
        if (!severed.get(peer) && ways.containsKey(peer)) {
            ways.get(peer).hangUp(true);
        }
        severed.set(peer);
        return true;
    }

    @Override
    public boolean isFlushed() {
        return true;
    }

    @Override
    public void report(ObjLongConsumer<String> counters) {
        counters.accept("tcp.messages", sent);
    }

    @Override
    public void close(long deadlineNanos) {
        die(true);
        deliveries.clear();
    }

    boolean isAlive() {
        return alive;
    }

    long sent() {
        return sent;
    }

    void dieAfter(long messages, boolean silently) {
        diesAt = sent + messages;
        silent = silently;
        if (messages == 0) {
            die(silently);
        }
    }

    void die(boolean silently) {
        if (alive) {
            ways.values().forEach(way -> way.hangUp(!silently));
            silent = silently;
            alive = false;
        }
    }

    private Way way(int peer) {
        return ways.computeIfAbsent(peer, Way::new);
    }

    private long durationOf(long bytes) {
        return simulation.network.overheadNanos() + (long) (bytes / simulation.network.bytesPerNano());
    }

    /** Null if the region has been closed. */
    private MemorySegment find(RemoteMemory memory, long offset, long bytes) {
        Span span = registered.get(((Remote) memory).id);
        return span == null
                ? null
                : NativeAccess.ALL.asSlice(span.slice(offset, bytes).address(), bytes);
    }

    private static MemorySegment slice(Registration memory, long offset, long bytes) {
        return NativeAccess.ALL.asSlice(((Local) memory).address + offset, bytes);
    }

    /** An operation that its {@link Completion} still counts. */
    private static final class Pending {
        final Completion completion;
        boolean locallyDone;
        boolean done;

        Pending(Completion completion) {
            this.completion = completion;
            completion.begin();
        }

        void finishLocally() {
            if (!locallyDone) {
                locallyDone = true;
                completion.localDone();
            }
        }

        void finish() {
            finishLocally();
            if (!done) {
                done = true;
                completion.remoteDone();
            }
        }
    }

    private final class Way implements Endpoint, Link {
        private final int peer;
        private final List<Pending> pending = new ArrayList<>(0);
        private boolean connected;
        private boolean lost;
        private int claimed;
        private long lastFrameAt;
        private long lastAt;

        Way(int peer) {
            this.peer = peer;
        }

        @Override
        public int latencyNanos() {
            return (int) simulation.network.latencyNanos();
        }

        @Override
        public boolean maps() {
            return false;
        }

        @Override
        public RemoteMemory open(byte[] key) {
            return new Remote(Longs.fromByteArray(key));
        }

        @Override
        public int frameLimit() {
            return FRAME_LIMIT;
        }

        @Override
        public long claim(int bytes) {
            claimed = bytes;
            return outgoing.address();
        }

        @Override
        public void commit() {
            byte[] frame = outgoing.segment().asSlice(0, claimed).toArray(JAVA_BYTE);
            lastFrameAt = send(
                    frame.length,
                    lastFrameAt,
                    target -> target.deliveries.add(() -> {
                        target.incoming.segment().copyFrom(MemorySegment.ofArray(frame));
                        target.context.handler().onMessage(context.rank(), target.incoming.address(), frame.length);
                    }));
        }

        @Override
        public boolean tryPut(
                Registration source, long from, RemoteMemory target, long to, long bytes, Completion completion) {
            return tryPutSignal(source, from, target, to, bytes, null, 0, 0, completion);
        }

        @Override
        public boolean trySignal(RemoteMemory counters, long counter, long value, Completion completion) {
            return tryPutSignal(null, 0, null, 0, 0, counters, counter, value, completion);
        }

        @Override
        public boolean tryPutSignal(
                Registration source,
                long from,
                RemoteMemory target,
                long to,
                long bytes,
                RemoteMemory counters,
                long counter,
                long value,
                Completion completion) {
            byte[] data = bytes == 0 ? null : slice(source, from, bytes).toArray(JAVA_BYTE);
            Pending put = begin(completion);
            send(bytes, 0, there -> {
                MemorySegment destination = data == null ? null : there.find(target, to, bytes);
                MemorySegment flag = counters == null ? null : there.find(counters, counter, Long.BYTES);
                if (destination != null) {
                    destination.copyFrom(MemorySegment.ofArray(data));
                }
                if (flag != null && (data == null || destination != null)) {
                    flag.set(JAVA_LONG, 0, Math.max(value, flag.get(JAVA_LONG, 0)));
                }
                if (completion.wantsRemote()) {
                    acknowledge(put);
                }
            });
            // A socket takes a small put at once.
            if (bytes <= FRAME_LIMIT) {
                left(put);
            } else {
                simulation.at(sendingUntil, context.rank(), () -> left(put));
            }
            return true;
        }

        @Override
        public boolean tryGet(
                Registration destination, long to, RemoteMemory target, long from, long bytes, Completion completion) {
            Pending get = begin(completion);
            send(0, 0, there -> {
                MemorySegment source = there.find(target, from, bytes);
                byte[] data = source == null ? new byte[0] : source.toArray(JAVA_BYTE);
                there.way(context.rank()).send(bytes, 0, _ -> {
                    if (!get.done) {
                        slice(destination, to, bytes).copyFrom(MemorySegment.ofArray(data));
                    }
                    get.finish();
                });
            });
            return true;
        }

        @Override
        public boolean tryFlush(Completion completion) {
            if (connected) {
                Pending flush = begin(completion);
                send(0, lastAt, _ -> acknowledge(flush));
            }
            return true;
        }

        private void left(Pending put) {
            if (put.completion.wantsRemote()) {
                put.finishLocally();
            } else {
                put.finish();
            }
        }

        private Pending begin(Completion completion) {
            Pending operation = new Pending(completion);
            pending.removeIf(earlier -> earlier.done);
            pending.add(operation);
            if (severed.get(peer) || !alive) {
                operation.finish();
            }
            return operation;
        }

        private void acknowledge(Pending operation) {
            simulation.at(simulation.now() + latencyNanos(), context.rank(), operation::finish);
        }

        /** Returns when its first byte reaches the peer, which is not before {@code earliest}. */
        private long send(long bytes, long earliest, Consumer<SimulatedTransport> landing) {
            if (!alive || severed.get(peer)) {
                return earliest;
            }
            connected = true;
            if (isCutFrom(peer)) {
                if (cutResets) {
                    simulation.transportOf(peer).way(context.rank()).connected = true;
                    simulation.transportOf(peer).way(context.rank()).tellLoss();
                }
                return earliest;
            }
            long leaves = Math.max(simulation.now(), sendingUntil);
            sendingUntil = leaves + durationOf(bytes);
            long arrives = Math.max(
                    earliest,
                    leaves + latencyNanos() + simulation.random.nextLong(simulation.network.jitterNanos() + 1));
            lastAt = Math.max(lastAt, arrives);
            travel(arrives, bytes, there -> {
                if (there.alive && !there.severed.get(context.rank())) {
                    there.way(context.rank()).connected = true;
                    landing.accept(there);
                } else if (there.alive || !there.silent) {
                    there.way(context.rank()).tellLoss();
                }
            });
            if (++sent == diesAt) {
                die(silent);
            }
            return arrives;
        }

        private void travel(long arrives, long bytes, Consumer<SimulatedTransport> landing) {
            SimulatedTransport there = simulation.transportOf(peer);
            simulation.at(arrives, peer, () -> {
                there.receivingUntil = Math.max(simulation.now(), there.receivingUntil) + durationOf(bytes);
                simulation.at(there.receivingUntil, peer, () -> landing.accept(there));
            });
        }

        void hangUp(boolean noticeably) {
            pending.forEach(Pending::finish);
            if (noticeably && connected && (cutResets || !isCutFrom(peer))) {
                tellLoss();
            }
        }

        /** It comes after all that was sent. */
        private void tellLoss() {
            if (!lost) {
                lost = true;
                travel(
                        Math.max(lastAt, simulation.now() + latencyNanos()),
                        0,
                        there -> there.deliveries.add(() -> {
                            there.context
                                    .handler()
                                    .onLost(
                                            context.rank(),
                                            connected,
                                            connected ? "its connection closed" : "it cannot be reached");
                            there.sever(context.rank());
                        }));
            }
        }
    }
}

package dev.reprise.testing;

import static com.google.common.base.Preconditions.checkArgument;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.reprise.internal.memory.Slab;
import dev.reprise.internal.memory.Span;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.transport.RemoteMemory;
import dev.reprise.internal.transport.Transport;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.testing.ChaosMemory.Part;
import dev.reprise.testing.ChaosNetwork.Kind;
import dev.reprise.testing.ChaosNetwork.Stage;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.ObjLongConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One rank's end of a {@link ChaosNetwork}. It carries data only, and maps nothing. */
public final class ChaosTransport implements Transport {
    private static final int REFUSE_ONE_IN = 8;
    private static final int MOST_PENDING_PER_PEER = 256;

    private record Received(int sender, byte[] message) {}

    private final ChaosNetwork network;
    private final TransportContext context;
    private final SplittableRandom random;
    private final Map<Integer, Way> ways = new LinkedHashMap<>();
    private final Map<Long, Local> registered = new HashMap<>();
    private final Set<Slab> liveSlabs = new HashSet<>();
    private final BitSet reachable = new BitSet();
    private final BitSet severed = new BitSet();
    private final List<ChaosOperation> incoming = new ArrayList<>();
    private final List<Received> received = new ArrayList<>();
    private long nextKey;
    private long queries;
    private long bytes;
    private long messages;
    private boolean closed;

    ChaosTransport(ChaosNetwork network, TransportContext context, SplittableRandom random) {
        this.network = network;
        this.context = context;
        this.random = random;
    }

    @Override
    public String name() {
        return "chaos";
    }

    @Override
    public byte[] address() {
        return new byte[] {1};
    }

    @Override
    public void connect(List<byte[]> addresses, byte[] secret) {
        synchronized (network) {
            for (int peer = 0; peer < addresses.size(); peer++) {
                reachable.set(peer, peer != rank() && addresses.get(peer).length > 0);
            }
        }
    }

    @Override
    public Endpoint query(int peer) {
        synchronized (network) {
            queries++;
            return reachable.get(peer) ? ways.computeIfAbsent(peer, _ -> new Way(network.transportOf(peer))) : null;
        }
    }

    @Override
    public dev.reprise.internal.transport.Link link(int peer) {
        synchronized (network) {
            return ways.computeIfAbsent(peer, _ -> new Way(network.transportOf(peer)));
        }
    }

    @Override
    public Registration register(Span memory) {
        synchronized (network) {
            Slab slab = memory.block().slab();
            if (liveSlabs.add(slab)) {
                slab.beforeClose(() -> {
                    synchronized (network) {
                        liveSlabs.remove(slab);
                    }
                });
            }
            Local local = new Local(nextKey++, memory);
            registered.put(local.id, local);
            return local;
        }
    }

    @Override
    public int poll() {
        int moved = 0;
        List<Received> arrived;
        synchronized (network) {
            for (Way way : ways.values()) {
                moved += way.step();
            }
            for (ChaosOperation operation : incoming) {
                moved += operation.fly() ? 1 : 0;
            }
            incoming.removeIf(operation -> operation.stage() == null);
            arrived = List.copyOf(received);
            received.clear();
        }
        arrived.forEach(message -> {
            try (Arena arena = Arena.ofConfined()) {
                context.handler()
                        .onMessage(
                                message.sender,
                                arena.allocateFrom(JAVA_BYTE, message.message).address(),
                                message.message.length);
            }
        });
        return moved + arrived.size();
    }

    @Override
    public boolean sever(int peer) {
        synchronized (network) {
            severed.set(peer);
            received.removeIf(message -> message.sender == peer);
            if (ways.containsKey(peer)) {
                ways.get(peer).abandon();
            }
            return true;
        }
    }

    @Override
    public boolean isFlushed() {
        synchronized (network) {
            return outgoing().allMatch(op -> op.stage() == null || op.target().hasShutOut(rank()));
        }
    }

    @Override
    public void report(ObjLongConsumer<String> counters) {
        synchronized (network) {
            counters.accept("chaos.bytes", bytes);
            counters.accept("chaos.messages", messages);
            counters.accept("chaos.registrations", registered.size());
        }
    }

    @Override
    public void close(long deadlineNanos) {
        synchronized (network) {
            closed = true;
            ways.values().forEach(Way::abandon);
        }
    }

    ChaosNetwork network() {
        return network;
    }

    SplittableRandom random() {
        return random;
    }

    int rank() {
        return context.rank();
    }

    long queries() {
        return queries;
    }

    long registrations() {
        return registered.size();
    }

    long pending(Stage stage) {
        return outgoing().filter(operation -> operation.stage() == stage).count();
    }

    boolean hasShutOut(int peer) {
        return closed || severed.get(peer);
    }

    void receive(int sender, byte[] message) {
        received.add(new Received(sender, message));
    }

    private Stream<ChaosOperation> outgoing() {
        return ways.values().stream().flatMap(way -> way.pending.stream());
    }

    private final class Local implements Registration, ChaosMemory {
        private final long id;
        private final Span span;

        Local(long id, Span span) {
            this.id = id;
            this.span = span;
        }

        @Override
        public byte[] key() {
            return ByteBuffer.allocate(12).putInt(rank()).putLong(id).array();
        }

        @Override
        public void close() {
            synchronized (network) {
                registered.remove(id);
                if (outgoing().anyMatch(operation -> operation.isUsing(this))) {
                    network.violate("rank " + rank() + " closed a registration that its own operation was using");
                }
            }
        }

        @Override
        public String fault(long offset, long length) {
            if (!registered.containsKey(id)) {
                return "registration " + id + " of rank " + rank() + " is closed";
            }
            if (!liveSlabs.contains(span.block().slab())) {
                return "the memory of registration " + id + " of rank " + rank() + " has been freed";
            }
            boolean inside = offset >= 0 && length >= 0 && length <= span.bytes() - offset;
            return inside ? null : length + " bytes at " + offset + " are out of bounds of " + span.bytes();
        }

        @Override
        public long address() {
            return span.address();
        }
    }

    private final class Remote implements RemoteMemory, ChaosMemory {
        private final Way way;

        /** Null if its owner had closed it already. */
        private final Local local;

        private boolean open = true;

        Remote(Way way, Local local) {
            this.way = way;
            this.local = local;
        }

        @Override
        public void close() {
            synchronized (network) {
                open = false;
                if (way.pending.stream().anyMatch(operation -> operation.isUsing(this))) {
                    network.violate("rank " + rank() + " closed remote memory that its own operation was using");
                }
            }
        }

        @Override
        public String fault(long offset, long length) {
            return local == null ? "the registration was closed before it was opened" : local.fault(offset, length);
        }

        @Override
        public long address() {
            return local == null ? 0 : local.address();
        }
    }

    private final class Way implements Endpoint, dev.reprise.internal.transport.Link {
        private final MemorySegment frame = Arena.ofAuto().allocate(LEAST_FRAME_LIMIT);
        private int claimed;
        private ChaosOperation lastFrame;

        private final ChaosTransport peer;
        private final List<ChaosOperation> pending = new ArrayList<>();

        Way(ChaosTransport peer) {
            this.peer = peer;
        }

        /** Less than any real transport's, so that it wins every peer. */
        @Override
        public int latencyNanos() {
            return 1;
        }

        @Override
        public boolean maps() {
            return false;
        }

        @Override
        public RemoteMemory open(byte[] key) {
            ByteBuffer fields = ByteBuffer.wrap(key);
            int owner = fields.getInt();
            checkArgument(owner == peer.rank(), "a key of rank %s was opened on rank %s", owner, peer.rank());
            synchronized (network) {
                return new Remote(this, peer.registered.get(fields.getLong()));
            }
        }

        @Override
        public boolean tryPut(
                Registration source, long from, RemoteMemory target, long to, long length, Completion completion) {
            return offer(Kind.PUT, completion, op -> op.copying(part(source, from, length), part(target, to, length)));
        }

        @Override
        public boolean tryPutSignal(
                Registration source,
                long from,
                RemoteMemory target,
                long to,
                long length,
                RemoteMemory counters,
                long counter,
                long value,
                Completion completion) {
            return offer(
                    Kind.PUT_SIGNAL,
                    completion,
                    op -> op.copying(part(source, from, length), part(target, to, length))
                            .signalling(part(counters, counter, Long.BYTES), value));
        }

        @Override
        public boolean trySignal(RemoteMemory counters, long counter, long value, Completion completion) {
            return offer(Kind.SIGNAL, completion, op -> op.signalling(part(counters, counter, Long.BYTES), value));
        }

        @Override
        public boolean tryGet(
                Registration destination, long to, RemoteMemory target, long from, long length, Completion completion) {
            return offer(
                    Kind.GET, completion, op -> op.copying(part(target, from, length), part(destination, to, length)));
        }

        @Override
        public boolean tryFlush(Completion completion) {
            return offer(
                    Kind.FLUSH,
                    completion,
                    op -> op.after(pending.stream()
                            .filter(earlier -> earlier.writesTarget() || earlier.kind() == Kind.MESSAGE)
                            .toList()));
        }

        @Override
        public int frameLimit() {
            return LEAST_FRAME_LIMIT;
        }

        @Override
        public long claim(int length) {
            synchronized (network) {
                claimed = length;
                return refuses() ? 0 : frame.address();
            }
        }

        /** Frames are delayed like all else, but keep their order. */
        @Override
        public void commit() {
            byte[] message = frame.asSlice(0, claimed).toArray(JAVA_BYTE);
            accept(Kind.MESSAGE, Completion.local(), op -> {
                op.carrying(message).after(lastFrame == null ? List.of() : List.of(lastFrame));
                lastFrame = op;
                return op;
            });
        }

        private boolean refuses() {
            return !hasShutOut(peer.rank())
                    && (pending.size() >= MOST_PENDING_PER_PEER || random.nextInt(REFUSE_ONE_IN) == 0);
        }

        private boolean offer(Kind kind, Completion completion, UnaryOperator<ChaosOperation> details) {
            synchronized (network) {
                if (refuses()) {
                    return false;
                }
                accept(kind, completion, details);
                return true;
            }
        }

        private void accept(Kind kind, Completion completion, UnaryOperator<ChaosOperation> details) {
            synchronized (network) {
                if (hasShutOut(peer.rank())) {
                    return;
                }
                ChaosOperation operation =
                        details.apply(new ChaosOperation(ChaosTransport.this, peer, kind, completion));
                network.count(kind);
                bytes += operation.bytes();
                messages += kind == Kind.FLUSH ? 0 : 1;
                operation.begin();
                // With luck it is over before the call returns.
                operation.stepAtOrigin();
                if (!operation.isFinished()) {
                    pending.add(operation);
                    peer.incoming.add(operation);
                }
            }
        }

        private int step() {
            int moved = 0;
            for (ChaosOperation operation : random.nextBoolean() ? pending : pending.reversed()) {
                moved += operation.stepAtOrigin() ? 1 : 0;
            }
            pending.removeIf(ChaosOperation::isFinished);
            return moved;
        }

        private void abandon() {
            pending.forEach(ChaosOperation::abandon);
            pending.clear();
        }

        private Part part(Registration memory, long offset, long length) {
            return new Part((Local) memory, offset, length);
        }

        private Part part(RemoteMemory memory, long offset, long length) {
            Remote remote = (Remote) memory;
            if (!remote.open || remote.way != this) {
                network.violate("rank " + rank() + " used remote memory that is closed, or is another endpoint's");
            }
            return new Part(remote, offset, length);
        }
    }
}
